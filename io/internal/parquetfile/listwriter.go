package parquetfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/walkbeam/walkbeam/model/ids"
)

// ListColumn is a column of lists, whose elements are given by position.
type ListColumn struct {
	Name   string
	Values ids.Column
	Via    []int32 // If not nil, position i stands for Values' element Via[i].
}

// ListWriter writes a file of one row group, in which each column shows the same lists of positions.
//
// Positions in a list of all values are just what a dictionary-encoded page holds. A general writer
// would look each value up only to hash it back to a position.
type ListWriter struct {
	out    sink
	chunks []*listChunk
	held   []*bytes.Buffer // The chunks after the first, which must wait for it. Keep them small.
}

// NewListWriter starts a file.
func NewListWriter(out io.Writer, columns ...ListColumn) *ListWriter {
	w := &ListWriter{out: sink{to: out}}
	w.out.write([]byte(Magic))
	w.chunks = append(w.chunks, newListChunk(columns[0], out))
	for i, column := range columns[1:] {
		w.held = append(w.held, new(bytes.Buffer))
		w.chunks = append(w.chunks, newListChunk(column, w.held[i]))
	}
	return w
}

// Write adds lists, none of them empty. List i stops before positions[ends[i]].
func (w *ListWriter) Write(positions []int32, ends []int) error {
	for _, chunk := range w.chunks {
		chunk.add(positions, ends)
		w.out.err = cmp.Or(w.out.err, chunk.err)
	}
	return w.out.err
}

// Close writes the last pages and the footer.
func (w *ListWriter) Close() error {
	schema := []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(w.chunks)))}}
	group := format.RowGroup{FileOffset: w.out.size}
	for i, chunk := range w.chunks {
		meta := chunk.finish(group.FileOffset + group.TotalByteSize)
		if w.out.err = cmp.Or(w.out.err, chunk.err); i > 0 {
			w.out.write(w.held[i-1].Bytes())
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.NumRows, group.TotalByteSize = chunk.rows, group.TotalByteSize+chunk.size
		schema = append(schema, listSchema(chunk.Name, meta.Type)...)
	}
	group.TotalCompressedSize = group.TotalByteSize
	footer := w.out.writeThrift(&format.FileMetaData{
		Version: 1, NumRows: group.NumRows, CreatedBy: "walkbeam", Schema: schema, RowGroups: []format.RowGroup{group},
	})
	w.out.write(append(binary.LittleEndian.AppendUint32(nil, uint32(footer)), Magic...))
	return w.out.err
}

// listSchema returns the three levels of a standard list.
func listSchema(name string, elements format.Type) []format.SchemaElement {
	one, required := thrift.New[int32](1), thrift.New(format.Required)
	element := format.SchemaElement{Name: "element", Type: thrift.New(elements), RepetitionType: required}
	if elements == format.ByteArray {
		element.ConvertedType, element.LogicalType.Value = thrift.New(deprecated.UTF8), new(format.StringType)
	}
	return []format.SchemaElement{
		{
			Name: name, NumChildren: one, RepetitionType: required,
			ConvertedType: thrift.New(deprecated.List), LogicalType: format.LogicalType{Value: new(format.ListType)},
		},
		{Name: "list", NumChildren: one, RepetitionType: thrift.New(format.Repeated)},
		element,
	}
}

// sink counts what it writes, and keeps the first error.
type sink struct {
	to   io.Writer
	size int64
	err  error
}

func (s *sink) write(data []byte) {
	if s.err == nil {
		_, s.err = s.to.Write(data)
		s.size += int64(len(data))
	}
}

func (s *sink) writeThrift(value any) (size int) {
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), value)
	s.err = cmp.Or(s.err, err)
	s.write(encoded)
	return len(encoded)
}
