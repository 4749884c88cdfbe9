package table

import (
	"fmt"

	"github.com/walkbeam/walkbeam/model/ids"
)

// Batch is some rows of the columns that were asked for.
type Batch struct {
	Rows    int
	Columns []Column
	Faults  map[int]string // Why a row, by its index, cannot be read.

	// Row i is Unit number Lines[i] or, if that is nil, number FirstRow+i+1.
	Unit     string // "line" or "row".
	Lines    []int64
	FirstRow int64

	DecimalComma bool // Whether a comma in a number is its decimal point.

	// Only formats that describe a graph fill these. Rows may be zero in a batch that has Nodes.
	Mutual []bool    // Nil, or for each row whether its edge runs both ways in a directed graph too.
	Nodes  [2]Column // Ids of the first column and of the second that exist, with an edge or without.
}

// HasNodes reports whether the batch declares any nodes.
func (b *Batch) HasNodes() bool { return b.Nodes[0].Len()+b.Nodes[1].Len() > 0 }

// Place says where row i is, as a user would look for it.
func (b *Batch) Place(i int) string { return fmt.Sprintf("%s %d", b.Unit, b.Number(i)) }

// Number returns the number in the place of row i.
func (b *Batch) Number(i int) int64 {
	if b.Lines != nil {
		return b.Lines[i]
	}
	return b.FirstRow + int64(i) + 1
}

// Column is one value for each row of a batch.
type Column struct {
	Kind       Kind
	ids.Column           // For every kind but Float.
	Floats     []float64 // For Float.
	Nulls      []bool    // Nil if there are none. A null's value is zero or empty.
}

// IsNull reports whether value i is null.
func (c *Column) IsNull(i int) bool { return c.Nulls != nil && c.Nulls[i] }

// Slice returns a view of the values from from up to to.
func (c *Column) Slice(from, to int) Column {
	view := Column{Kind: c.Kind}
	if c.Kind == Float {
		view.Floats = c.Floats[from:to]
	} else {
		view.Column = c.Column.Slice(from, to)
	}
	if c.Nulls != nil {
		view.Nulls = c.Nulls[from:to]
	}
	return view
}

// Keep returns a copy of the rows for which keep is true. They keep their places.
func (b *Batch) Keep(keep func(row int) bool) *Batch {
	kept := &Batch{Lines: make([]int64, 0, b.Rows), Unit: b.Unit, DecimalComma: b.DecimalComma, Faults: map[int]string{}}
	rows := make([]int32, 0, b.Rows)
	for row := range b.Rows {
		if keep(row) {
			if cause, ok := b.Faults[row]; ok {
				kept.Faults[len(rows)] = cause
			}
			rows, kept.Lines = append(rows, int32(row)), append(kept.Lines, b.Number(row))
		}
	}
	for _, c := range b.Columns {
		column := Column{Kind: c.Kind, Floats: take(c.Floats, rows), Nulls: take(c.Nulls, rows)}
		if c.Kind != Float {
			column.Column = c.Take(rows, ids.Column{Ints: make([]int64, 0, min(len(rows), len(c.Ints)))})
		}
		kept.Columns = append(kept.Columns, column)
	}
	kept.Rows, kept.Mutual, kept.Nodes = len(rows), take(b.Mutual, rows), b.Nodes
	return kept
}

func take[T any](values []T, rows []int32) (taken []T) {
	if len(values) > 0 {
		for _, row := range rows {
			taken = append(taken, values[row])
		}
	}
	return taken
}
