// Package delimited reads CSV, TSV and edge lists, and finds out for itself how each is written.
package delimited

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

const batchRows = 4096

// Format implements [table.Format]. A file is one part, since a line cannot tell whether it lies
// inside quotes.
type Format struct {
	Separators string // Those to choose from. Empty for all the usual ones.
}

// Describe implements [table.Format].
func (format Format) Describe(ctx context.Context, path string, hints table.Hints) (table.Layout, error) {
	d, size, err := format.sniffFile(ctx, path, hints)
	if d == nil {
		return table.Layout{}, err
	}
	layout := table.Layout{Parts: []table.Part{{Bytes: size}}, Header: d.header, FirstRow: d.first}
	for i := range d.width {
		field := table.Field{Kind: table.Text, Type: "text", Numeric: d.numeric[i]}
		if d.header == table.Yes {
			field.Name = d.first[i]
		}
		layout.Fields = append(layout.Fields, field)
	}
	if d.titles > 0 {
		layout.Notices = []string{fmt.Sprintf("the header is on line %d, and the text above it is skipped", d.firstLine)}
	}
	return layout, nil
}

func (format Format) sniffFile(ctx context.Context, path string, hints table.Hints) (d *dialect, size int64, err error) {
	f, err := text.Open(progress.Without(ctx), path)
	if err != nil {
		return nil, 0, err
	}
	defer f.Close()
	if d, err = sniff(f, cmp.Or(format.Separators, usualSeparators), hints); err != nil {
		return nil, 0, fault.BadData.Errorf("%s: %w", path, err)
	}
	return d, f.Stored.Size(), nil
}

// Scan implements [table.Format].
func (format Format) Scan(ctx context.Context, path string, hints table.Hints, _ table.Part, columns []int, yield func(*table.Batch) error) error {
	d, _, err := format.sniffFile(ctx, path, hints)
	if d == nil {
		return err
	}
	f, err := text.Open(ctx, path)
	if err != nil {
		return err
	}
	defer f.Close()
	s := scanner{dialect: d, records: newRecords(f, d.separator, d.trim), columns: columns}
	s.batch = table.Batch{Columns: make([]table.Column, len(columns)), Unit: "line", DecimalComma: d.separator == ';'}
	for {
		if err := s.fill(); err != nil {
			return fault.BadData.Errorf("%s: %w", path, err)
		}
		if s.batch.Rows == 0 {
			return nil
		}
		if err := yield(&s.batch); err != nil {
			return err
		}
	}
}

type scanner struct {
	dialect *dialect
	*records
	columns []int
	batch   table.Batch
}

func (s *scanner) fill() error {
	b, d := &s.batch, s.dialect
	b.Rows, b.Lines, b.Faults = 0, b.Lines[:0], nil
	for i := range b.Columns {
		b.Columns[i].Kind = table.Text
		b.Columns[i].Reset(ids.String)
	}
	for b.Rows < batchRows && s.next() {
		if s.line < d.firstLine || s.line == d.firstLine && d.header == table.Yes && isMarked(s.raw) ||
			isMarked(s.raw) && s.isComment() {
			continue
		}
		if err := s.split(); err != nil {
			return err
		}
		count := filled(s.fields)
		if count == 0 || d.header == table.Yes && s.isHeader() {
			continue
		}
		if count > d.width {
			if b.Faults == nil {
				b.Faults = map[int]string{}
			}
			b.Faults[b.Rows] = fmt.Sprintf("%d fields where %d are expected", count, d.width)
		}
		for i, column := range s.columns {
			var field []byte
			if column < count {
				field = s.fields[column]
			}
			if column < d.width && d.numeric[column] && s.padded {
				field = unpadNumber(field)
			}
			b.Columns[i].AppendString(field)
		}
		b.Rows, b.Lines = b.Rows+1, append(b.Lines, s.line)
	}
	return s.lines.Err()
}

// unpadNumber drops stray spaces in a column of numbers, where they can be no part of a name.
func unpadNumber(field []byte) []byte {
	if trimmed := strings.Trim(string(field), " "); isNumber(trimmed) {
		return []byte(trimmed)
	}
	return field
}

// isComment decides for a line that starts with a comment mark, as an id like "#tag" does too.
func (s *scanner) isComment() bool {
	d := s.dialect
	s.splitPlain()
	if len(s.fields) != d.width {
		return isRemark(s.raw) || !slices.Contains(s.raw, '"')
	}
	if d.numeric[0] { // Then "#1 2" is an edge that was commented out.
		return isRemark(s.raw) || d.header != table.Yes && isNumber(string(s.fields[0][1:]))
	}
	return d.separator == blanks && isRemark(s.raw) && d.width > 2
}

// isHeader finds the header, and its repeats in files that were joined end to end.
func (s *scanner) isHeader() bool {
	names := s.dialect.first
	if s.line == s.dialect.firstLine {
		return true
	}
	if len(s.fields) != len(names) || string(s.fields[1]) != names[1] {
		return false
	}
	s.fields[0] = []byte(strings.TrimPrefix(string(s.fields[0]), "\ufeff"))
	return slices.EqualFunc(s.fields, names, func(field []byte, name string) bool { return string(field) == name })
}
