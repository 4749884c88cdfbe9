package export

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/walkbeam/walkbeam/io/internal/arrowfile"
	"github.com/walkbeam/walkbeam/io/vectortable"
)

func appendFloats(data []byte, values []float32) []byte {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
	}
	return data
}

func writeWord2VecBinary(ctx context.Context, out io.Writer, t vectortable.Table) error {
	return writeRows(ctx, out, t, shape(t), func(data []byte, row int) []byte {
		return append(appendFloats(append(append(data, t.IDs.Text(row)...), ' '), t.Matrix.Row(row)), '\n')
	})
}

// writeArray writes version 1.0 of NumPy's format, whose header is padded to a multiple of 64 bytes.
func writeArray(ctx context.Context, out io.Writer, t vectortable.Table) error {
	const magic, headerBytes = "\x93NUMPY\x01\x00", 128
	layout := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", t.Matrix.Rows(), t.Matrix.Dim)
	header := string(binary.LittleEndian.AppendUint16([]byte(magic), uint16(headerBytes-len(magic)-2))) + layout
	header += strings.Repeat(" ", headerBytes-1-len(header)) + "\n"
	return writeRows(ctx, out, t, header, func(data []byte, row int) []byte { return appendFloats(data, t.Matrix.Row(row)) })
}

// writeArrow writes the columns of the Parquet table, with the vectors as lists of a fixed size.
func writeArrow(ctx context.Context, out io.Writer, t vectortable.Table) (err error) {
	const batchValues = 1 << 23
	var w *ipc.FileWriter
	var values []float32
	for from, size := 0, 1+batchValues/t.Matrix.Dim; from < t.IDs.Len() && err == nil; from += size {
		part := t.IDs.Slice(from, min(from+size, t.IDs.Len()))
		values = values[:0]
		for row := range part.Len() {
			values = append(values, t.Matrix.Row(from+row)...)
		}
		nodeTypes, plain := part.Split()
		columns := []arrowfile.Column{arrowfile.IDs("id", plain)}
		if part.HasNodeTypes() {
			columns = append(columns, arrowfile.IDs("type", nodeTypes))
		}
		var fields []arrow.Field
		var arrays []arrow.Array
		for _, c := range append(columns, arrowfile.Column{Name: "embedding", Data: arrowfile.Rows(t.Matrix.Dim, values)}) {
			fields, arrays = append(fields, arrow.Field{Name: c.Name, Type: c.Data.DataType()}), append(arrays, array.MakeFromData(c.Data))
		}
		schema := arrow.NewSchema(fields, nil)
		if w == nil {
			if w, err = ipc.NewFileWriter(out, ipc.WithSchema(schema)); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, w.Close()) }()
		}
		err = errors.Join(w.Write(array.NewRecordBatch(schema, arrays, int64(part.Len()))), context.Cause(ctx))
	}
	return err
}
