package edgetable

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Rows is edges that passed the checks.
type Rows struct {
	Src, Dst ids.Column
	Weights  []float64  // Nil if there is no such column.
	Keys     ids.Column // Each row's relation or graph. Empty if there is no such column.

	Mutual []bool     // Nil, or for each row whether it runs both ways in a directed graph too.
	Nodes  ids.Column // That the file declares. They are no rows, and may be all that there is.
}

// Len returns the number of rows.
func (r *Rows) Len() int { return r.Src.Len() }

// Append adds the rows of other.
func (r *Rows) Append(other Rows) {
	if r.Mutual != nil || other.Mutual != nil {
		r.Mutual = append(r.Mutual, make([]bool, r.Len()+other.Len()-len(r.Mutual))...)
		copy(r.Mutual[r.Len():], other.Mutual)
	}
	r.Nodes.Append(other.Nodes)
	r.Src.Append(other.Src)
	r.Dst.Append(other.Dst)
	r.Keys.Append(other.Keys)
	r.Weights = append(r.Weights, other.Weights...)
}

// Reset empties r and keeps its memory.
func (r *Rows) Reset() {
	r.Src.Reset(ids.Int64)
	r.Dst.Reset(ids.Int64)
	r.Keys.Reset(ids.Int64)
	r.Nodes.Reset(ids.Int64)
	r.Weights, r.Mutual = r.Weights[:0], nil
}

// Read yields the good rows of a split in batches, each valid until the next, and counts the others.
func Read(ctx context.Context, split Split, options Options, yield func(Rows) error) (table.BadRows, error) {
	r := reader{Split: split, options: options, types: split.nodeTypes(options)}
	err := split.Query.Scan(ctx, formats[split.Format], split.Path, split.Hints, split.Part, func(b *table.Batch) error {
		rows, err := r.goodRows(b)
		if err == nil && b.HasNodes() {
			rows.Nodes, err = r.nodes(b)
		}
		if err != nil || rows.Len()+rows.Nodes.Len() == 0 {
			return err
		}
		return yield(rows)
	})
	return r.bad, err
}

type reader struct {
	Split
	options Options
	types   [2]string // The node types of the source and the destination, if any.
	scratch Rows
	typed   Rows           // More scratch, for ids with node types.
	causes  map[int]string // Of the current batch's bad rows.
	bad     table.BadRows
}

func (r *reader) goodRows(b *table.Batch) (Rows, error) {
	if b.Rows == 0 {
		return Rows{}, nil
	}
	rows := r.convert(b)
	if len(r.causes) == 0 {
		return rows, nil
	}
	good, err := r.dropBad(b)
	if err != nil || good.Rows == 0 {
		return Rows{}, err
	}
	return r.convert(good), nil // Anew, so that a bad row has no say in the type of ids.
}

func (r *reader) convert(b *table.Batch) Rows {
	r.causes = map[int]string{}
	for row, cause := range b.Faults {
		r.causes[row] = ": " + cause
	}
	reject := func(column int) func(int, string) {
		return func(row int, cause string) {
			if r.causes[row] == "" {
				r.causes[row] = fmt.Sprintf(", column %q: %s", r.Names[column], cause)
			}
		}
	}
	rows := Rows{
		Src: b.Columns[0].IDs(r.options.IDType, &r.scratch.Src, reject(0)),
		Dst: b.Columns[1].IDs(r.options.IDType, &r.scratch.Dst, reject(1)),
	}
	if r.types[0] != "" {
		r.typed.Src = rows.Src.WithNodeType(r.types[0], r.typed.Src)
		r.typed.Dst = rows.Dst.WithNodeType(r.types[1], r.typed.Dst)
		rows = r.typed
	}
	if rows.Mutual = b.Mutual; r.Declared.AllMutual {
		rows.Mutual = slices.Repeat([]bool{true}, b.Rows)
	}
	if r.Weighted {
		r.scratch.Weights = weights(b, &b.Columns[2], r.scratch.Weights[:0], reject(2))
		rows.Weights = r.scratch.Weights
	}
	if last := len(b.Columns) - 1; last > 2 || last == 2 && !r.Weighted {
		rows.Keys = b.Columns[last].IDs("", &r.scratch.Keys, reject(last))
	}
	return rows
}

// dropBad counts the bad rows of b, and returns the others.
func (r *reader) dropBad(b *table.Batch) (*table.Batch, error) {
	for _, row := range slices.Sorted(maps.Keys(r.causes)) {
		one := table.BadRows{Count: 1, Last: r.Path + ", " + b.Place(row) + r.causes[row]}
		if err := r.bad.Add(one, r.options.MaxBadRows); err != nil {
			return nil, err
		}
	}
	return b.Keep(func(row int) bool { return r.causes[row] == "" }), nil
}
