package arrowipc_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	lt "github.com/walkbeam/walkbeam/internal/io/laketest"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
)

var schema = arrow.NewSchema([]arrow.Field{
	{Name: "src", Type: arrow.PrimitiveTypes.Uint64},
	{Name: "dst", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, Nullable: true},
	{Name: "info", Nullable: true, Type: arrow.StructOf(
		arrow.Field{Name: "price", Type: &arrow.Decimal128Type{Precision: 20, Scale: 2}},
		arrow.Field{Name: "at", Type: arrow.FixedWidthTypes.Timestamp_s})},
	{Name: "tags", Type: arrow.ListOf(arrow.PrimitiveTypes.Int32), Nullable: true},
	{Name: "weight", Type: arrow.PrimitiveTypes.Float32},
}, nil)

const rows = `[
	{"src": "18446744073709551615", "dst": "a", "info": {"price": "-1.50", "at": "2027-01-01T00:00:00Z"}, "weight": 0.1},
	{"src": 2, "dst": "b", "info": {"price": "7.00", "at": "2027-01-02T00:00:00Z"}, "tags": [1], "weight": 2},
	{"src": 3, "dst": null, "info": null, "weight": 3}]`

// encode returns the rows as a file and as a stream, each of two record batches.
func encode(t testing.TB, options ...ipc.Option) [][]byte {
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	lt.Must(t, err)
	var file, stream bytes.Buffer
	options = append(options, ipc.WithSchema(schema))
	fileWriter, err := ipc.NewFileWriter(&file, options...)
	lt.Must(t, err)
	streamWriter := ipc.NewWriter(&stream, options...)
	for _, batch := range []arrow.RecordBatch{record.NewSlice(0, 1), record.NewSlice(1, 3)} {
		lt.Must(t, errors.Join(fileWriter.Write(batch), streamWriter.Write(batch)))
	}
	lt.Must(t, errors.Join(fileWriter.Close(), streamWriter.Close()))
	return [][]byte{file.Bytes(), stream.Bytes()}
}

func TestFilesAndStreams(t *testing.T) {
	for _, options := range [][]ipc.Option{nil, {ipc.WithLZ4()}, {ipc.WithZstd()}} {
		for _, content := range encode(t, options...) {
			path := lt.Write(t, t.TempDir(), "part-0", content)
			lt.Expect(t, "18446744073709551615,a; 2,b", lt.Where("dst is not null"), path)
			lt.Expect(t, "2,b", lt.Where("info.at>2027-01-01"), path)
			lt.Expect(t, "-1.5,a; 7,b", edgetable.Options{Src: "info.price", MaxBadRows: 1}, path)
			lt.Expect(t, "18446744073709551615,a", lt.Where("weight<=0.1"), path)
			lt.Refuse(t, fault.BadData, edgetable.Options{}, path, "row 3", `"dst"`, "null")
			lt.Refuse(t, fault.BadData, edgetable.Options{Src: "tags"}, path, "ids must be")
		}
	}
}

func TestAStreamThatEndsTwiceIsRefused(t *testing.T) {
	path := lt.Write(t, t.TempDir(), "joined", slices.Repeat(encode(t)[1], 2))
	lt.Refuse(t, fault.BadData, lt.Where("dst is not null"), path, "after its end")
}

func TestEveryTruncationIsRefused(t *testing.T) {
	dir := t.TempDir()
	for _, content := range encode(t) {
		for keep := 8; keep < len(content); keep += 8 {
			lt.Refuse(t, fault.BadData, lt.Where("dst is not null"), lt.Write(t, dir, "cut", content[:keep]), "cut: the Arrow file")
		}
	}
}

var tolerant = edgetable.Options{Format: "arrow", MaxBadRows: 9, Selection: lt.Where("info.price!=0").Selection}

func TestHugeNumbersInADamagedFile(t *testing.T) {
	dir := t.TempDir()
	for _, whole := range encode(t, ipc.WithLZ4()) {
		for at := 3; at < len(whole); at += 4 {
			damaged := slices.Clone(whole)
			damaged[at] = 0x02
			lt.Survive(t, tolerant, lt.Write(t, dir, "0", damaged))
		}
	}
}

func FuzzDamagedFile(f *testing.F) {
	for _, content := range append(encode(f), encode(f, ipc.WithZstd())...) {
		f.Add(content)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte) {
		lt.Survive(t, tolerant, lt.Write(t, dir, "0", content))
	})
}

// streamOf returns a stream of rows, given as JSON, whose columns are src, dst and weight.
func streamOf(t *testing.T, rows string, dst, weight arrow.DataType) []byte {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "src", Type: arrow.PrimitiveTypes.Int64}, {Name: "dst", Type: dst, Nullable: true}, {Name: "weight", Type: weight},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	lt.Must(t, err)
	var stream bytes.Buffer
	w := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	lt.Must(t, errors.Join(w.Write(record), w.Close()))
	return stream.Bytes()
}

func TestAColumnOfTheNullTypeHoldsNulls(t *testing.T) {
	dir, integer := t.TempDir(), arrow.PrimitiveTypes.Int64
	lt.Write(t, dir, "1.arrows", streamOf(t, `[{"src": 1, "dst": 2, "weight": 1}]`, integer, integer))
	lt.Write(t, dir, "2.arrows", streamOf(t, `[{"src": 3, "dst": null, "weight": 1}]`, arrow.Null, integer))
	lt.Refuse(t, fault.BadData, edgetable.Options{}, dir, "2.arrows, row 1", "null")
	lt.Expect(t, "1,2", edgetable.Options{MaxBadRows: 1}, dir)
	lt.Expect(t, "1,2", lt.Where("dst=2"), dir)
}
