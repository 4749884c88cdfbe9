package parquetfile

import (
	"context"
	"errors"
	"math"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Format implements [table.Format]. A part is one row group or several small ones, and only the
// columns asked for are read.
type Format struct{}

// Describe implements [table.Format].
func (Format) Describe(ctx context.Context, path string, _ table.Hints) (table.Layout, error) {
	f, err := Open(ctx, path)
	if err != nil {
		return table.Layout{}, err
	}
	defer f.Close()
	return f.Layout(), nil
}

// Layout describes the file as [Format] does. The result stays valid after the file is closed.
func (f *File) Layout() table.Layout {
	keepAll := func(func(int) table.Bounds) bool { return false }
	layout := table.Layout{Parts: f.selectParts(keepAll), Select: f.selectParts, Header: table.Yes}
	for _, column := range f.Columns() {
		if column.Lists > 0 {
			column.Field = table.Field{Name: column.Name, ID: column.ID, Kind: table.Unsupported, Type: table.ListType}
		}
		layout.Fields = append(layout.Fields, column.Field)
	}
	return layout
}

// Scan implements [table.Format].
func (Format) Scan(ctx context.Context, path string, _ table.Hints, part table.Part, columns []int, yield func(*table.Batch) error) error {
	f, err := Open(ctx, path)
	if err != nil {
		return err
	}
	defer f.Close()
	groups := f.parquet.RowGroups()
	if part.Index+part.More >= len(groups) {
		return f.damaged(errors.New("it changed while it was read"))
	}
	for group := part; group.Index <= part.Index+part.More; group.Index++ {
		if err := f.scanGroup(ctx, group, columns, yield); err != nil {
			return err
		}
		group.FirstRow += groups[group.Index].NumRows()
	}
	progress.Add(ctx, int(part.Bytes))
	return nil
}

func (f *File) scanGroup(ctx context.Context, part table.Part, columns []int, yield func(*table.Batch) error) (err error) {
	cursors := make([]cursor, len(columns))
	for i, column := range columns {
		if cursors[i].pages, err = f.Pages(part, column); err != nil {
			return err
		}
		defer cursors[i].pages.Close()
	}

	batch := &table.Batch{Columns: make([]table.Column, len(columns)), Unit: "row", FirstRow: part.FirstRow}
	for left := f.parquet.RowGroups()[part.Index].NumRows(); left > 0; left -= int64(batch.Rows) {
		// Pages of different columns end at different rows, so a batch runs to the nearest end.
		batch.FirstRow, batch.Rows = batch.FirstRow+int64(batch.Rows), int(min(left, math.MaxUint16))
		for i := range cursors {
			if err := cursors[i].load(); err != nil {
				return err
			}
			batch.Rows = min(batch.Rows, cursors[i].rows-cursors[i].at)
		}
		for i := range cursors {
			c := &cursors[i]
			batch.Columns[i], c.at = c.values.Slice(c.at, c.at+batch.Rows), c.at+batch.Rows
		}
		if err := errors.Join(context.Cause(ctx), yield(batch)); err != nil {
			return err
		}
	}
	return nil
}

// cursor is a place in a column with one value for each row.
type cursor struct {
	pages    *Pages
	values   table.Column
	rows, at int
	scratch  table.Column
}

// load moves to a page that has rows left.
func (c *cursor) load() error {
	for c.at == c.rows {
		page, err := c.pages.Next()
		if err != nil {
			return err
		}
		if page == nil {
			return c.pages.file.damaged(errors.New("a column has too few rows"))
		}
		c.values, c.rows, c.at = c.expand(page), page.Entries, 0
	}
	return nil
}

// expand looks up a page's values in its dictionary, and leaves room for its nulls.
func (c *cursor) expand(page *Page) table.Column {
	values, out := &page.Values, &c.scratch
	if page.Indexes == nil && !page.HasNulls {
		return *values
	}
	out.Kind, out.Floats, out.Nulls = values.Kind, out.Floats[:0], nil
	if !page.HasNulls && values.Kind != table.Float {
		out.Column = values.Take(page.Indexes, out.Column)
		return *out
	}
	if out.Reset(values.Type()); page.HasNulls {
		out.Nulls = make([]bool, page.Entries)
	}
	blank := table.Column{Column: ids.Column{Ints: []int64{0}}, Floats: []float64{0}}
	if values.Type() == ids.String {
		blank.Column = ids.Strings("")
	}
	for row, next := 0, 0; row < page.Entries; row++ {
		from, i := values, next
		if page.HasNulls && page.Definition[row] != page.ValueLevel {
			from, i, out.Nulls[row] = &blank, 0, true
		} else if next++; page.Indexes != nil {
			i = int(page.Indexes[i])
		}
		if out.Kind == table.Float {
			out.Floats = append(out.Floats, from.Floats[i])
		} else {
			out.Append(from.Column.Slice(i, i+1))
		}
	}
	return *out
}
