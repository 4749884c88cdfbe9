package parquetfile

import (
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/walkbeam/walkbeam/io/table"
)

// partRows is how many rows are worth a part. Each part parses the footer, so a part for each of very
// many small row groups would take time with the square of their number.
const partRows = 1 << 17

// selectParts returns the row groups that skip does not rule out, with small neighbours joined.
func (f *File) selectParts(skip func(bounds func(column int) table.Bounds) bool) (parts []table.Part) {
	for _, group := range f.Parts() {
		if skip(func(column int) table.Bounds { return f.bounds(group.Index, column) }) {
			continue
		}
		if n := len(parts) - 1; n >= 0 && parts[n].Index+parts[n].More+1 == group.Index && group.FirstRow-parts[n].FirstRow < partRows {
			parts[n].More, parts[n].Bytes = parts[n].More+1, parts[n].Bytes+group.Bytes
		} else {
			parts = append(parts, group)
		}
	}
	return parts
}

// bounds returns a column chunk's statistics. Damaged ones say nothing.
func (f *File) bounds(group, column int) (bounds table.Bounds) {
	_ = f.guard(func() error {
		chunk, l := f.parquet.RowGroups()[group].ColumnChunks()[column].(*parquet.FileColumnChunk), f.leaves[column]
		// A count of nulls that was left out reads as zero, so only the schema can tell that there are none.
		bounds.NoNulls, bounds.AllNulls = l.maxDefinition == 0, chunk.NullCount() == chunk.NumValues()
		if low, high, ok := chunk.Bounds(); ok && low.Kind() != parquet.Int96 && low.Kind() != parquet.Boolean {
			bounds.Low, bounds.High = l.convertOne(low), l.convertOne(high)
		}
		return nil
	})
	return bounds
}

func (l leaf) convertOne(value parquet.Value) *table.Column {
	var data encoding.Values
	switch value.Kind() {
	case parquet.Int32:
		data = encoding.Int32Values([]int32{value.Int32()})
	case parquet.Int64:
		data = encoding.Int64Values([]int64{value.Int64()})
	case parquet.Float:
		data = encoding.FloatValues([]float32{value.Float()})
	case parquet.Double:
		data = encoding.DoubleValues([]float64{value.Double()})
	case parquet.FixedLenByteArray:
		if len(value.ByteArray()) != l.width { // It was cut short.
			return nil
		}
		data = encoding.FixedLenByteArrayValues(value.ByteArray(), l.width)
	default:
		data = encoding.ByteArrayValues(value.ByteArray(), []uint32{0, uint32(len(value.ByteArray()))})
	}
	return new(l.convert(data, 1, new(table.Column)))
}
