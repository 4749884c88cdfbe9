package text

import (
	"strconv"

	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Rows builds a batch. For each row, put one value in every column and then call End.
type Rows struct{ table.Batch }

// NewRows returns a builder of batches with the given number of columns.
func NewRows(columns int) *Rows {
	r := &Rows{table.Batch{Columns: make([]table.Column, columns), Unit: "line"}}
	r.reset()
	return r
}

func (r *Rows) reset() {
	r.Rows, r.Lines, r.Faults, r.Mutual = 0, r.Lines[:0], nil, nil
	for _, columns := range [][]table.Column{r.Columns, r.Nodes[:]} {
		for i := range columns {
			columns[i].Kind, columns[i].Nulls = table.Int, nil
			columns[i].Reset(ids.Int64)
		}
	}
}

// Put adds a value of no declared type. A column holds integers for as long as they print back as
// its values, which spares most files a copy of their text.
func Put(c *table.Column, value []byte) {
	if c.Kind == table.Int {
		if id, ok := ids.ParseInt(value); ok {
			c.Ints = append(c.Ints, id)
			return
		}
		toText(c)
	}
	c.AppendString(value)
}

// PutString adds a value that is declared to be a string.
func PutString(c *table.Column, value []byte) {
	if c.Kind == table.Int {
		toText(c)
	}
	c.Kind = table.String
	c.AppendString(value)
}

// PutNull adds a missing value.
func PutNull(c *table.Column) {
	c.Nulls = append(padded(c.Nulls, c.Len()), true)
	Put(c, nil)
}

func toText(c *table.Column) {
	ints := c.Ints
	c.Kind = table.Text
	c.Reset(ids.String)
	for _, id := range ints {
		c.Bytes = strconv.AppendInt(c.Bytes, id, 10)
		c.Offsets = append(c.Offsets, int64(len(c.Bytes)))
	}
}

func padded(flags []bool, length int) []bool {
	return append(flags, make([]bool, length-len(flags))...)
}

// MarkMutual says that the row being built is an edge that runs both ways.
func (r *Rows) MarkMutual() { r.Mutual = append(padded(r.Mutual, r.Rows), true) }

// End finishes the row that starts in the given line.
func (r *Rows) End(line int64) {
	r.Lines = append(r.Lines, line)
	r.Rows++
}

// Reject adds a row that cannot be read. None of its values must have been put.
func (r *Rows) Reject(line int64, cause string) {
	if r.Faults == nil {
		r.Faults = map[int]string{}
	}
	r.Faults[r.Rows] = cause
	for i := range r.Columns {
		Put(&r.Columns[i], nil)
	}
	r.End(line)
}

// FlushIfFull is [Rows.Flush] once a batch has grown to a good size.
func (r *Rows) FlushIfFull(yield func(*table.Batch) error) error {
	const batchRows = 1 << 14
	if r.Rows+r.Nodes[0].Len()+r.Nodes[1].Len() < batchRows {
		return nil
	}
	return r.Flush(yield)
}

// Flush yields the batch unless it is empty, and starts another.
func (r *Rows) Flush(yield func(*table.Batch) error) error {
	if r.Rows == 0 && !r.HasNodes() {
		return nil
	}
	for i, c := range r.Columns {
		if c.Nulls != nil {
			r.Columns[i].Nulls = padded(c.Nulls, r.Rows)
		}
	}
	if r.Mutual != nil {
		r.Mutual = padded(r.Mutual, r.Rows)
	}
	batch := r.Batch
	if err := yield(&batch); err != nil {
		return callersError{err}
	}
	r.reset()
	return nil
}

// Fields returns columns of no declared type.
func Fields(names ...string) (fields []table.Field) {
	for _, name := range names {
		fields = append(fields, table.Field{Name: name, Kind: table.Text, Type: "text"})
	}
	return fields
}
