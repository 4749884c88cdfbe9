// Package delimited reads CSV, TSV and edge lists, and finds out for itself how each is written.
package delimited

import (
	"cmp"
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// Format implements [table.Format]. A file is one part, whose blocks are parsed on several cores.
type Format struct {
	Separators string // Those to choose from, a space standing for any run of blanks. Empty for all the usual ones.
}

// Describe implements [table.Format].
func (format Format) Describe(ctx context.Context, path string, hints table.Hints) (layout table.Layout, err error) {
	err = text.Read(progress.Without(ctx), path, func(f *text.File) error {
		d, err := format.sniff(f, hints)
		if d == nil {
			return err
		}
		layout = table.Layout{Parts: []table.Part{{Bytes: f.StoredBytes}}, Header: d.header, FirstRow: d.first, Notices: d.notices}
		for i := range d.width {
			field := table.Field{Kind: table.Text, Type: "text", Numeric: d.numeric[i]}
			if d.header == table.Yes {
				field.Name = d.first[i]
			}
			layout.Fields = append(layout.Fields, field)
		}
		return nil
	})
	return layout, err
}

// Scan implements [table.Format].
func (format Format) Scan(
	ctx context.Context, path string, hints table.Hints, _ table.Part, columns []int, yield func(*table.Batch) error,
) error {
	return text.Read(ctx, path, func(f *text.File) error {
		d, err := format.sniff(f, hints)
		if d == nil {
			return err
		}
		return f.Scan(len(columns), func() text.Parser { return newParser(d, columns).parse }, yield)
	})
}

// sniff works out a file's dialect, and moves to its first row of data. It returns nil if there are no rows.
func (format Format) sniff(f *text.File, hints table.Hints) (*dialect, error) {
	sample, err := f.Sample(sampleRows)
	if err != nil {
		return nil, err
	}
	d := new(dialect)
	rows := d.chooseSeparator(sample, cmp.Or(format.Separators, usualSeparators), hints)
	if rows = d.dropComments(rows, hints); len(rows) == 0 {
		return nil, nil
	}
	if titles := d.countTitles(rows, hints); titles > 0 {
		rows = rows[titles:]
		d.notices = append(d.notices, fmt.Sprintf("the text above line %d is skipped as a title", rows[0].from.Line+1))
	}
	d.judge(rows, hints)
	if d.header == table.Yes {
		f.Skip(sample, rows[0].to)
	} else {
		f.Skip(sample, rows[0].from)
	}
	return d, nil
}
