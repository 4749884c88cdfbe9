package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// parser reads rows of data in a known dialect.
type parser struct {
	*dialect
	text.Splitter
	columns []int
	plain   bool  // Whether every wanted column is one that rows have.
	starts  []int // Of the fields of a plain row.
	repeats bool  // Whether a row like the header is the header again, as in files joined end to end.
}

func newParser(d *dialect, columns []int) *parser {
	return &parser{
		dialect: d, Splitter: text.Splitter{Separator: d.separator, Trim: d.trim}, columns: columns,
		starts: make([]int, d.width+1), plain: !slices.ContainsFunc(columns, func(column int) bool { return column >= d.width }),
		repeats: d.header == table.Yes && !slices.ContainsFunc(d.first, isNumber),
	}
}

func (p *parser) parse(b *text.Block, rows *text.Rows) error {
	const byteOrderMark = "\ufeff"
	rows.DecimalComma = p.decimalComma
	for p.parsePlain(b, rows); len(b.Text) > 0; p.parsePlain(b, rows) {
		line, start := b.Line+1, b.Text
		if start[0] == byteOrderMark[0] && bytes.HasPrefix(start, []byte(byteOrderMark)) {
			b.Text = start[len(byteOrderMark):]
			continue
		}
		if isMarked(start) && p.skipComment(b, rows) {
			continue
		}
		if err := p.Split(b); err != nil {
			switch {
			case errors.Is(err, text.ErrUnfinished):
				return nil
			case errors.Is(err, text.ErrStrayQuote):
				rows.Reject(line, err.Error())
				continue
			}
			return err
		}
		fields := withoutRemark(p.Fields, p.separator)
		switch count := filled(fields); {
		case count == 0 || p.repeats && p.isHeader(fields):
		case count > p.width:
			rows.Reject(line, p.tooMany(count))
		case len(fields) < p.width && p.full && len(b.Text) == 0 && !bytes.ContainsAny(start[len(start)-1:], "\r\n"):
			rows.Reject(line, fmt.Sprintf("the file ends after %d of the row's %d fields", len(fields), p.width))
		default:
			p.put(fields, rows)
			rows.End(line)
		}
	}
	return nil
}

// parsePlain reads rows for as long as none of the rules for odd ones can apply.
func (p *parser) parsePlain(b *text.Block, rows *text.Rows) {
	all, starts, at := b.Text, p.starts, 0
	for p.plain {
		next := text.SplitPlain(all, at, p.separator, starts)
		if next == 0 || p.repeats && string(all[at:starts[1]-1]) == p.first[0] ||
			p.separator == text.Blanks && p.width > 2 && bytes.IndexByte(all[at:next], '#') >= 0 {
			break
		}
		for i, column := range p.columns {
			text.Put(&rows.Columns[i], all[starts[column]:starts[column+1]-1])
		}
		at, b.Line = next, b.Line+1
		rows.End(b.Line)
	}
	b.Text = all[at:]
}

func (p *parser) put(fields [][]byte, rows *text.Rows) {
	for i, column := range p.columns {
		var field []byte
		if column < len(fields) {
			field = fields[column]
		}
		if p.Padded && column < p.width && p.numeric[column] { // Spaces are no part of a number.
			if trimmed := bytes.Trim(field, " "); isNumber(string(trimmed)) {
				field = trimmed
			}
		}
		text.Put(&rows.Columns[i], field)
	}
}

func (p *parser) tooMany(count int) string {
	cause := fmt.Sprintf("%d fields where %d are expected", count, p.width)
	if p.header != table.Yes {
		cause += "; if each line lists a node's neighbors, pass --format adjlist"
	}
	return cause
}

// skipComment moves past a marked line, unless it is data.
func (p *parser) skipComment(b *text.Block, rows *text.Rows) bool {
	after := *b
	line := after.Next()
	err := p.SplitLine(line)
	var fields []string
	for _, field := range p.Fields {
		fields = append(fields, string(field))
	}
	if err != nil {
		fields = append(fields, `"`)
	}
	switch p.isComment(line, fields, p.Padded) {
	case table.No:
		return false
	case table.Unknown:
		rows.Reject(after.Line, "cannot tell a comment from an edge; put the id in quotes, or remove the comment")
	case table.Yes:
	}
	*b = after
	return true
}

func (p *parser) isHeader(fields [][]byte) bool {
	return len(fields) == len(p.first) && string(fields[0]) == p.first[0] &&
		slices.EqualFunc(fields, p.first, func(field []byte, name string) bool { return string(bytes.Trim(field, " ")) == name })
}
