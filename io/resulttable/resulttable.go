// Package resulttable holds the flat tables that come of using vectors, such as neighbours and clusters,
// and writes them as Parquet, as JSON and for reading.
package resulttable

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Table is columns of equal length.
type Table []Column

// Column is named integers, strings or, if Floats is not nil, floats.
type Column struct {
	Name string
	ids.Column
	Floats []float32
}

// Nodes returns the column of the given rows of nodes and, if they have node types, a column of those:
// type beside id, and NAME_type beside any other name.
func Nodes(name string, nodes ids.Column, rows []int32) Table {
	taken := nodes.Take(rows, ids.Column{})
	nodeTypes, plain := taken.Split()
	switch {
	case !nodes.HasNodeTypes():
		return Table{{Name: name, Column: plain}}
	case name == "id":
		return Table{{Name: name, Column: plain}, {Name: "type", Column: nodeTypes}}
	}
	return Table{{Name: name, Column: plain}, {Name: name + "_type", Column: nodeTypes}}
}

// Ints returns a column of integers.
func Ints[T int | int32](name string, values []T) Column {
	c := Column{Name: name}
	for _, value := range values {
		c.Ints = append(c.Ints, int64(value))
	}
	return c
}

// Floats returns a column of floats.
func Floats(name string, values []float32) Column {
	return Column{Name: name, Floats: append([]float32{}, values...)}
}

// Rows returns the number of rows.
func (t Table) Rows() int { return max(t[0].Len(), len(t[0].Floats)) }

// Value returns value i as an int64, a string or a float32.
func (c *Column) Value(i int) any {
	switch {
	case c.Floats != nil:
		return c.Floats[i]
	case c.Type() == ids.String:
		return string(c.At(i))
	}
	return c.Ints[i]
}

// field describes the column, number i of its table, as a field of a struct. That is how a schema keeps
// the order of its columns.
func (c *Column) field(i int) reflect.StructField {
	kind, encoding := reflect.TypeFor[int64](), "plain"
	if c.Floats != nil {
		kind = reflect.TypeFor[float32]()
	} else if c.Type() == ids.String {
		kind, encoding = reflect.TypeFor[string](), "dict"
	}
	return reflect.StructField{Name: fmt.Sprint("C", i), Type: kind, Tag: reflect.StructTag(fmt.Sprintf(`parquet:"%s,%s"`, c.Name, encoding))}
}

func (c *Column) parquetValue(i int) parquet.Value {
	switch {
	case c.Floats != nil:
		return parquet.FloatValue(c.Floats[i])
	case c.Type() == ids.String:
		return parquet.ByteArrayValue(c.At(i))
	}
	return parquet.Int64Value(c.Ints[i])
}

// Write stores the table as one Parquet file.
func (t Table) Write(ctx context.Context, path string) error {
	fields := make([]reflect.StructField, len(t))
	for i := range t {
		fields[i] = t[i].field(i)
	}
	schema := parquet.NewSchema("schema", parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface()))
	_, err := storage.Write(ctx, path, func(out io.Writer) error {
		w := parquet.NewWriter(out, schema, parquet.DataPageVersion(1), parquet.Compression(&parquet.Snappy))
		values := make([]parquet.Value, 0, 1024)
		for i, column := range w.ColumnWriters() {
			for row := 0; row < t.Rows(); {
				for values = values[:0]; len(values) < cap(values) && row < t.Rows(); row++ {
					values = append(values, t[i].parquetValue(row).Level(0, 0, i))
				}
				if _, err := column.WriteRowValues(values); err != nil {
					return errors.Join(err, w.Close())
				}
			}
		}
		return w.Close()
	})
	return err
}
