// Package arrowfile stores the arrays that stages hand each other, as Arrow IPC files of one record.
// Neither writing nor reading copies them: a file is mapped, and its columns are plain slices.
package arrowfile

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Number is a type that columns hold.
type Number interface {
	int32 | int64 | float32 | float64
}

// Column is a named array.
type Column struct {
	Name string
	Data arrow.ArrayData

	inner ids.Type // See [ids.Column].
}

const innerKey = "id_type_within"

func buffer[T Number](values []T) *memory.Buffer {
	return memory.NewBufferBytes(arrow.GetBytes(values))
}

// Numbers returns values as an array.
func Numbers[T Number](values []T) arrow.ArrayData {
	return array.NewData(arrow.GetDataType[T](), len(values), []*memory.Buffer{nil, buffer(values)}, nil, 0, 0)
}

// IDs returns c as a column.
func IDs(name string, c ids.Column) Column {
	if c.Type() == ids.Int64 {
		return Column{Name: name, Data: Numbers(c.Ints)}
	}
	buffers := []*memory.Buffer{nil, buffer(c.Offsets), memory.NewBufferBytes(c.Bytes)}
	kind := arrow.BinaryTypes.LargeString
	if c.HasNodeTypes() {
		kind = arrow.BinaryTypes.LargeBinary
	}
	return Column{name, array.NewData(kind, c.Len(), buffers, nil, 0, 0), c.Inner}
}

// Lists returns an array whose list i is values[offsets[i]:offsets[i+1]].
func Lists[T Number](offsets []int64, values []T) arrow.ArrayData {
	return array.NewData(arrow.LargeListOf(arrow.GetDataType[T]()), len(offsets)-1,
		[]*memory.Buffer{nil, buffer(offsets)}, []arrow.ArrayData{Numbers(values)}, 0, 0)
}

// Rows returns values as an array of lists of one length.
func Rows[T Number](length int, values []T) arrow.ArrayData {
	return array.NewData(arrow.FixedSizeListOf(int32(length), arrow.GetDataType[T]()), len(values)/length,
		[]*memory.Buffer{nil}, []arrow.ArrayData{Numbers(values)}, 0, 0)
}

// Write stores columns of equal length, and notes about them.
func Write(ctx context.Context, path string, notes map[string]string, columns ...Column) error {
	var fields []arrow.Field
	var arrays []arrow.Array
	for _, c := range columns {
		field := arrow.Field{Name: c.Name, Type: c.Data.DataType()}
		if c.inner != "" {
			field.Metadata = arrow.MetadataFrom(map[string]string{innerKey: string(c.inner)})
		}
		fields, arrays = append(fields, field), append(arrays, array.MakeFromData(c.Data))
	}
	metadata := arrow.MetadataFrom(notes)
	schema := arrow.NewSchema(fields, &metadata)
	_, err := storage.Write(ctx, path, func(w io.Writer) error {
		writer, err := ipc.NewFileWriter(w, ipc.WithSchema(schema))
		if err != nil {
			return err
		}
		return errors.Join(writer.Write(array.NewRecordBatch(schema, arrays, int64(arrays[0].Len()))), writer.Close())
	})
	return err
}

// File is a mapped file.
type File struct {
	record arrow.RecordBatch
}

// Read maps a file and gives it to take. What take keeps is read-only, and valid until release.
// take may assume that the file is as it was written: if it panics, the file is reported as damaged.
func Read(ctx context.Context, path string, take func(File)) (release func(), err error) {
	data, release, err := storage.Map(ctx, path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			release()
			release, err = nil, fault.BadData.Errorf("%s: the Arrow file is cut short or damaged: %w", path, err)
		}
	}()
	reader, err := ipc.NewMappedFileReader(data, ipc.WithBodySizeLimit(0))
	if err != nil {
		return release, err
	}
	record, err := reader.RecordBatchAt(0)
	if err == nil {
		take(File{record})
	}
	return release, err
}

// Note returns one of the notes that were written with the file.
func (f File) Note(key string) string {
	value, _ := f.record.Schema().Metadata().GetValue(key)
	return value
}

// Column returns the array of a name, or nil.
func (f File) Column(name string) arrow.ArrayData {
	if found := f.record.Schema().FieldIndices(name); len(found) > 0 {
		return f.record.Column(found[0]).Data()
	}
	return nil
}

func contents[T Number](b *memory.Buffer, n int) []T {
	if n == 0 {
		return []T{}
	}
	return arrow.GetData[T](b.Bytes())[:n:n]
}

// AsNumbers undoes [Numbers]. It gives nil for nil.
func AsNumbers[T Number](data arrow.ArrayData) []T {
	if data == nil {
		return nil
	}
	return contents[T](data.Buffers()[1], data.Len())
}

// IDs undoes [IDs]. It gives no ids for a column that the file lacks.
func (f File) IDs(name string) ids.Column {
	data := f.Column(name)
	if data == nil || data.DataType().ID() == arrow.INT64 {
		return ids.Column{Ints: AsNumbers[int64](data)}
	}
	fields, _ := f.record.Schema().FieldsByName(name)
	inner, _ := fields[0].Metadata.GetValue(innerKey)
	return ids.Column{Offsets: AsOffsets(data), Bytes: data.Buffers()[2].Bytes(), Inner: ids.Type(inner)}
}

// AsOffsets returns the offsets that were given to [Lists].
func AsOffsets(data arrow.ArrayData) []int64 { return contents[int64](data.Buffers()[1], data.Len()+1) }

// AsElements returns the values that were given to [Lists] or [Rows]. It gives nil for nil.
func AsElements[T Number](data arrow.ArrayData) []T {
	if data == nil {
		return nil
	}
	return AsNumbers[T](data.Children()[0])
}
