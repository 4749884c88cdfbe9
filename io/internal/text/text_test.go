package text_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
	"github.com/walkbeam/walkbeam/io/table"
)

// scan reads the first field of each row.
func scan(t *testing.T, content string, yield func(*table.Batch) error) error {
	t.Helper()
	newParser := func() text.Parser {
		s := text.Splitter{Separator: ','}
		return func(b *text.Block, rows *text.Rows) error {
			for len(b.Text) > 0 {
				if err := s.Split(b); errors.Is(err, text.ErrUnfinished) {
					break
				} else if err != nil {
					return err
				}
				text.Put(&rows.Columns[0], s.Fields[0])
				rows.End(b.Line)
			}
			return nil
		}
	}
	return text.Read(t.Context(), texttest.Write(t, content), func(f *text.File) error { return f.Scan(1, newParser, yield) })
}

func ignore(*table.Batch) error { return nil }

func numberedLines(count int, end string) string {
	var content strings.Builder
	for i := range count {
		fmt.Fprint(&content, i+1, end)
	}
	return content.String()
}

func TestLinesKeepTheirNumbersOverManyBlocks(t *testing.T) {
	const count = 300_000
	half := numberedLines(count/2, "\n")
	rest := strings.TrimPrefix(numberedLines(count, "\n"), half)
	for name, content := range map[string]string{
		"CR":           numberedLines(count, "\r"),
		"CRLF":         numberedLines(count, "\r\n"),
		"gzip members": texttest.Gzip(half) + texttest.Gzip(rest),
		"zstd frames":  "\x50\x2a\x4d\x18\x00\x00\x00\x00" + texttest.Zstd(half) + texttest.Zstd(rest),
	} {
		var rows int64
		err := scan(t, content, func(b *table.Batch) error {
			for i, value := range b.Columns[0].Ints {
				if rows++; value != rows || b.Lines[i] != rows {
					return fmt.Errorf("row %d has the value %d and the line %d", rows, value, b.Lines[i])
				}
			}
			return nil
		})
		if rows != count || err != nil {
			t.Errorf("%s: %d rows, %v", name, rows, err)
		}
	}
}

func TestALineEndMayStraddleTwoBlocks(t *testing.T) {
	for length := 1<<16 - 3; length <= 1<<16+1; length++ {
		var lines []int64
		err := scan(t, "a\r\n"+strings.Repeat("b", length-3)+"\r\nc\r\n", func(b *table.Batch) error {
			lines = append(lines, b.Lines...)
			return nil
		})
		if fmt.Sprint(lines) != "[1 2 3]" || err != nil {
			t.Errorf("at %d bytes the lines are %v, %v", length, lines, err)
		}
	}
}

func TestDamagedCompressionIsBadData(t *testing.T) {
	content := numberedLines(300, "\n")
	for _, packed := range []string{texttest.Gzip(content), texttest.Zstd(content)} {
		damaged := []string{packed[:len(packed)/2] + "??" + packed[len(packed)/2+2:]}
		for length := 4; length < len(packed); length += 1 + min(length, len(packed)-length)/8 {
			damaged = append(damaged, packed[:length])
		}
		for _, each := range damaged {
			if err := scan(t, each, ignore); fault.KindOf(err) != fault.BadData {
				t.Errorf("%d of %d bytes that start %q gave %v", len(each), len(packed), packed[:2], err)
			}
		}
	}
}

func TestErrorsNameTheirLines(t *testing.T) {
	start, endless := numberedLines(100_000, "\n"), strings.Repeat("x", text.MaxLineBytes+1<<20)
	for _, c := range []struct{ content, phrase string }{
		{start + "a\x00\n", "line 100001: a zero byte"},
		{start + "\"a\n" + start, "line 100001: a quote is never closed"},
		{start + endless, "line 100001: longer than the limit of 64 MiB"},
		{start + "\"" + strings.Repeat(endless[:1<<20]+"\n", 70), "line 100001: a quote is never closed, or the row is longer than the limit"},
	} {
		if err := scan(t, c.content, ignore); fault.KindOf(err) != fault.BadData || !strings.Contains(err.Error(), c.phrase) {
			t.Errorf("got %v, want %q", err, c.phrase)
		}
	}
}

func TestTheCallersErrorComesBackAsItIs(t *testing.T) {
	stop := errors.New("stop")
	err := scan(t, numberedLines(300_000, "\n"), func(*table.Batch) error { return stop })
	if !errors.Is(err, stop) || fault.KindOf(err) != fault.Other {
		t.Errorf("got %v of kind %s", err, fault.KindOf(err))
	}
}
