// Package jsonlines reads JSON Lines: one object, or one array, on each line.
package jsonlines

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// Format implements [table.Format]. The keys of the first lines are the columns; lines of arrays are rows
// with no header. A JSON string is a declared string, and a number is read as it is spelled.
type Format struct{}

const (
	sampleLines = 1000
	maxColumns  = 10_000
)

var opening = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*(\{\s*"|\[\s*["\d-]))`)

// Matches reports whether a file that starts so is JSON.
func Matches(start []byte) bool {
	line := text.FirstLine(start, "")
	return opening.Match(start) || bytes.HasPrefix(line, []byte("[")) && json.Valid(line)
}

// Describe implements [table.Format].
func (Format) Describe(ctx context.Context, path string, _ table.Hints) (layout table.Layout, err error) {
	err = text.Read(progress.Without(ctx), path, func(f *text.File) error {
		if layout, err = sniff(f); len(layout.Fields) > 0 {
			layout.Parts = []table.Part{{Bytes: f.StoredBytes}}
		}
		return err
	})
	return layout, err
}

// Scan implements [table.Format].
func (Format) Scan(ctx context.Context, path string, _ table.Hints, _ table.Part, columns []int, yield func(*table.Batch) error) error {
	return text.Read(ctx, path, func(f *text.File) error {
		layout, err := sniff(f)
		if err != nil || len(layout.Fields) == 0 {
			return err
		}
		return f.Scan(len(columns), func() text.Parser {
			return (&parser{layout: layout, columns: columns, values: make([]string, len(columns))}).parse
		}, yield)
	})
}

const advice = "for one JSON document, pipe its edges through jq -c '.[]' and give - as the input"

// sniff finds the columns of the first lines.
func sniff(f *text.File) (layout table.Layout, err error) {
	sample, err := f.Sample(sampleLines)
	if err != nil {
		return layout, err
	}
	var r record
	places := map[string]int{}
	for rows := 0; len(sample.Text) > 0 && rows < sampleLines; {
		line := bytes.TrimSpace(sample.Next())
		if len(line) == 0 {
			continue
		}
		err := r.parse(string(line))
		if rows++; rows == 1 && err == nil && !r.isObject && len(r.members) > 0 && typeOf(r.members[0].value) == "nested" {
			return layout, text.ErrorAt(sample.Line, "not JSON Lines; %s", advice)
		} else if rows == 1 && err != nil && len(line) < len(`{"a":1}`) {
			return layout, text.ErrorAt(sample.Line, "not JSON Lines; %s", advice)
		}
		if err != nil {
			continue // The scan reports it.
		}
		if layout.Header = cmp.Or(layout.Header, r.header()); layout.Header != r.header() {
			continue
		}
		for i, m := range r.members {
			place, known := places[m.key]
			if !r.isObject {
				place, known = i, i < len(layout.Fields)
			}
			if !known {
				place, places[m.key] = len(layout.Fields), len(layout.Fields)
				layout.Fields = append(layout.Fields, table.Field{Name: m.key, Kind: table.Text, Type: "null"})
			}
			widen(&layout.Fields[place], typeOf(m.value))
		}
		if len(layout.Fields) > maxColumns {
			return layout, text.ErrorAt(sample.Line, "more than the limit of %d columns", maxColumns)
		}
	}
	if len(layout.Fields) == 0 && r.failure != nil {
		return layout, fmt.Errorf("no line is a row of JSON Lines: %w; %s", r.failure, advice)
	}
	return layout, nil
}

// widen lets a column hold values of another type. One that has any number or string can be read.
func widen(field *table.Field, valueType string) {
	switch {
	case valueType == "string":
		*field = table.Field{Name: field.Name, Kind: table.String, Type: valueType, Numeric: field.Numeric}
	case valueType == "number" && field.Kind != table.String:
		*field = table.Field{Name: field.Name, Kind: table.Text, Type: valueType, Numeric: true}
	case valueType != "null" && field.Type == "null":
		field.Kind, field.Type = table.Unsupported, valueType
	}
}

type parser struct {
	record
	layout  table.Layout
	columns []int
	values  []string // The JSON of each column in the current row.
	plain   [][]byte
}

func (p *parser) parse(b *text.Block, rows *text.Rows) error {
	whole := string(b.Text)
	for len(b.Text) > 0 {
		from := len(whole) - len(b.Text)
		line := b.Next()
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := p.pick(whole[from : from+len(line)]); err != nil {
			rows.Reject(b.Line, err.Error())
			continue
		}
		for i, value := range p.values {
			switch c := &rows.Columns[i]; typeOf(value) {
			case "null":
				text.PutNull(c)
			case "string":
				text.PutString(c, p.plain[i])
			default:
				text.Put(c, p.plain[i])
			}
		}
		rows.End(b.Line)
	}
	return nil
}

// pick finds the columns' values in a line.
func (p *parser) pick(line string) (err error) {
	if err := p.record.parse(line); err != nil {
		return err
	}
	if p.header() != p.layout.Header {
		return errMixed
	}
	p.plain = append(p.plain, make([][]byte, len(p.columns)-len(p.plain))...)
	for i, column := range p.columns {
		name, value := p.layout.Fields[column].Name, "null"
		for k, m := range p.members {
			if p.isObject && m.key == name || !p.isObject && k == column {
				value = m.value
			}
		}
		if p.values[i] = value; typeOf(value) == "nested" || typeOf(value) == "boolean" {
			return fmt.Errorf("%s is not a string or a number", table.Quote([]byte(value)))
		}
		if p.plain[i], err = appendPlain(p.plain[i][:0], value); err != nil {
			return err
		}
	}
	return nil
}
