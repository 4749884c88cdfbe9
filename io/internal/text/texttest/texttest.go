// Package texttest has the checks that every text format must pass.
package texttest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/table"
)

// Hints has the usual names of the ends.
var Hints = table.Hints{SrcNames: []string{"src", "source", "from", "head"}, DstNames: []string{"dst", "target", "to", "tail"}}

// Write puts content in a new file, and returns its path.
func Write(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// Show reads a file, and returns it as in "directed [src|dst] a|b; b|c both; !line 4; +d". That is the
// declared direction, the header ("?" if it is in doubt), rows, mutual rows, bad rows and declared nodes.
func Show(t testing.TB, format table.Format, hints table.Hints, path string) (string, error) {
	t.Helper()
	layout, err := format.Describe(t.Context(), path, hints)
	if err != nil || len(layout.Parts) == 0 {
		return "", err
	}
	var names, items []string
	var columns []int
	for i, field := range layout.Fields {
		names, columns = append(names, field.Name), append(columns, i)
	}
	err = format.Scan(t.Context(), path, hints, layout.Parts[0], columns, func(b *table.Batch) error {
		items = append(items, showBatch(t, b)...)
		return nil
	})
	shown := map[table.Presence]string{table.Yes: "directed ", table.No: "undirected "}[layout.Directed] +
		map[table.Presence]string{table.Yes: "[" + strings.Join(names, "|") + "] ", table.Unknown: "? "}[layout.Header]
	return strings.TrimSpace(shown + strings.Join(items, "; ")), err
}

func showBatch(t testing.TB, b *table.Batch) (items []string) {
	for _, c := range b.Columns {
		if c.Len() != b.Rows || c.Nulls != nil && len(c.Nulls) != b.Rows {
			t.Fatalf("a batch of %d rows has a column of %d", b.Rows, c.Len())
		}
	}
	for row := range b.Rows {
		var values []string
		for _, c := range b.Columns {
			if values = append(values, c.Text(row)); c.IsNull(row) {
				values[len(values)-1] = "null"
			}
		}
		item := strings.Join(values, "|")
		if b.Faults[row] != "" {
			item = "!" + b.Place(row)
		} else if b.Mutual != nil && b.Mutual[row] {
			item += " both"
		}
		items = append(items, item)
	}
	for _, nodes := range b.Nodes {
		for i := range nodes.Len() {
			items = append(items, "+"+nodes.Text(i))
		}
	}
	return items
}

// Cases maps the content of files to what they give.
type Cases map[string]string

// Reads checks what [Show] gives for each case, and for the other ways in which such a file is saved.
func (cases Cases) Reads(t *testing.T, format table.Format, hints table.Hints) {
	t.Helper()
	for content, want := range cases {
		for name, saved := range ways(content) {
			if strings.Contains(want, "\n") && strings.Contains(name, "CR") {
				continue // A line break inside a value is kept as it is.
			}
			if got, err := Show(t, format, hints, Write(t, saved)); got != want || err != nil {
				t.Errorf("%.200q, %s:\n got %.200q, %v\nwant %.200q", content, name, got, err, want)
				break
			}
		}
	}
}

func ways(content string) map[string]string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	return map[string]string{
		"as it is":          content,
		"with CRLF":         strings.ReplaceAll(content, "\n", "\r\n"),
		"with CR":           strings.ReplaceAll(content, "\n", "\r"),
		"with a mark":       "\ufeff" + content,
		"with blank lines":  content + "\n\n",
		"with no last end":  strings.TrimSuffix(content, "\n"),
		"in UTF-16":         wide,
		"in gzip":           Gzip(content),
		"in zstd, with BOM": Zstd("\ufeff" + content),
	}
}

// Gzip compresses content.
func Gzip(content string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.StatelessCompression)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return packed.String()
}

// Zstd compresses content.
func Zstd(content string) string { return string(zstd.EncodeTo(nil, []byte(content))) }

// Refuses checks that each case is bad data, with a message that has the file's name and the given phrase.
func (cases Cases) Refuses(t *testing.T, format table.Format) {
	t.Helper()
	for content, phrase := range cases {
		path := Write(t, content)
		got, err := Show(t, format, Hints, path)
		if message := fmt.Sprint(err); fault.KindOf(err) != fault.BadData || !strings.Contains(message, path) || !strings.Contains(message, phrase) {
			t.Errorf("%.200q gave %.200q, %.300v; want an error with %q", content, got, err, phrase)
		}
	}
}

// Matched checks that a format knows each case for its own.
func (cases Cases) Matched(t *testing.T, matches func([]byte) bool) {
	t.Helper()
	for content := range cases {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			if !matches([]byte(strings.ReplaceAll(content, "\n", end))) {
				t.Errorf("%.200q is not recognized with lines that end in %q", content, end)
			}
		}
	}
}

// Fuzz checks that any content gives well-formed batches, or else is bad data in a file that is named.
func Fuzz(f *testing.F, format table.Format, seeds ...Cases) {
	const largestSeed = 1 << 12
	for _, cases := range seeds {
		for content := range cases {
			if len(content) <= largestSeed {
				f.Add(content)
			}
		}
	}
	path := Write(f, "")
	f.Fuzz(func(t *testing.T, content string) {
		if hasLargeCount(content) {
			t.Skip()
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Show(t, format, Hints, path); err != nil && (fault.KindOf(err) != fault.BadData || !strings.Contains(err.Error(), path)) {
			t.Errorf("the error is of kind %s: %v", fault.KindOf(err), err)
		}
	})
}

// hasLargeCount finds numbers that, as counts of nodes, are within the limits but slow to show.
func hasLargeCount(content string) bool {
	numbers := strings.FieldsFunc(content, func(c rune) bool { return c < '0' || c > '9' })
	return slices.ContainsFunc(numbers, func(number string) bool {
		digits := len(strings.TrimLeft(number, "0"))
		return digits >= 5 && digits <= 9
	})
}
