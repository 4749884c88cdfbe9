package edgetable

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Rows is edges that passed the checks.
type Rows struct {
	Src, Dst ids.Column
	Weights  []float64  // Nil if there is no such column.
	Keys     ids.Column // Each row's relation or graph. Empty if there is no such column.
}

// Len returns the number of rows.
func (r *Rows) Len() int { return r.Src.Len() }

// Append adds the rows of other.
func (r *Rows) Append(other Rows) {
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
	r.Weights = r.Weights[:0]
}

// Read yields the good rows of a split in batches, each valid until the next, and counts the others.
func Read(ctx context.Context, split Split, options Options, yield func(Rows) error) (table.BadRows, error) {
	r := reader{Split: split, options: options}
	err := split.Query.Scan(ctx, formats[split.Format], split.Path, split.Hints, split.Part, func(b *table.Batch) error {
		rows := r.convert(b)
		if len(r.causes) > 0 {
			good, err := r.dropBad(b)
			if err != nil || good.Rows == 0 {
				return err
			}
			rows = r.convert(good) // Anew, so that a bad row has no say in the type of ids.
		}
		return yield(rows)
	})
	return r.bad, err
}

type reader struct {
	Split
	options Options
	scratch Rows
	typed   Rows           // More scratch, for ids with node types.
	causes  map[int]string // Of the current batch's bad rows.
	bad     table.BadRows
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
	if r.options.SrcType != "" {
		r.typed.Src = rows.Src.WithNodeType(r.options.SrcType, r.typed.Src)
		r.typed.Dst = rows.Dst.WithNodeType(r.options.DstType, r.typed.Dst)
		rows = r.typed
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

func weights(b *table.Batch, c *table.Column, out []float64, reject func(int, string)) []float64 {
	for i := range b.Rows {
		var weight float64
		switch {
		case c.IsNull(i):
			reject(i, "the weight is null")
		case c.Kind == table.Float:
			weight = c.Floats[i]
		case c.Kind == table.Int:
			weight = float64(c.Ints[i])
		default:
			var err error
			if weight, err = parseWeight(c.At(i), b.DecimalComma); err != nil {
				reject(i, err.Error())
			}
		}
		if !(weight >= 0 && weight <= math.MaxFloat64) {
			reject(i, fmt.Sprintf("the weight is %g, and must be finite and not negative", weight))
		}
		out = append(out, weight)
	}
	return out
}

func parseWeight(text []byte, decimalComma bool) (float64, error) {
	number := bytes.TrimSpace(text)
	if len(number) == 0 {
		return 0, errors.New("the weight is empty")
	}
	if decimalComma && bytes.IndexByte(number, ',') >= 0 {
		number = bytes.Replace(number, []byte(","), []byte("."), 1)
	}
	weight, err := strconv.ParseFloat(string(number), 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("the weight %s is too large", table.Quote(text))
	case err != nil:
		return 0, fmt.Errorf("the weight %s is not a number like 1234.5", table.Quote(text))
	}
	return weight, nil
}
