package parquetfile

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/walkbeam/walkbeam/model/ids"
)

const (
	pageValues         = 1 << 16
	maxDictionaryBytes = 256 << 20
)

// ListWriter writes a file of one row group, with one column of lists of ids.
//
// Its input is already positions in a list of all ids, which is just what a dictionary-encoded page
// holds. A general writer would look each id up only to hash it back to a position.
type ListWriter struct {
	out    io.Writer
	offset int64
	err    error

	name   string
	all    ids.Column
	chunk  format.ColumnMetaData
	rows   int64
	chosen bool // Whether the encoding is.

	// The rows that are not in a page yet.
	positions []int32
	lengths   []int

	page, values []byte
	scratch      ids.Column
}

// NewListWriter starts a file whose ids are taken from all.
func NewListWriter(out io.Writer, name string, all ids.Column) *ListWriter {
	w := &ListWriter{out: out, name: name, all: all}
	w.chunk = format.ColumnMetaData{
		Type:         format.Int64,
		Encoding:     []format.Encoding{format.Plain, format.RLE},
		PathInSchema: []string{name, "list", "element"},
	}
	if all.Type() == ids.String {
		w.chunk.Type = format.ByteArray
	}
	w.write([]byte(Magic))
	return w
}

// Write adds lists, none of them empty. List i stops before positions[ends[i]].
func (w *ListWriter) Write(positions []int32, ends []int) error {
	start := 0
	for _, end := range ends {
		w.lengths, start = append(w.lengths, end-start), end
	}
	w.positions = append(w.positions, positions...)
	if !w.chosen {
		// The dictionary has every id, so it only pays in a file with more values than that.
		fits := 8*w.all.Len()+len(w.all.Bytes) <= maxDictionaryBytes
		if w.chosen = !fits || len(w.positions) >= 2*w.all.Len(); !w.chosen {
			return nil
		}
		if fits {
			w.writeDictionary()
		}
	}
	if len(w.positions) >= pageValues {
		w.flush()
	}
	return w.err
}

func (w *ListWriter) writeDictionary() {
	w.chunk.DictionaryPageOffset = w.offset
	w.chunk.Encoding = append(w.chunk.Encoding, format.RLEDictionary)
	w.writePage(appendPlain(nil, w.all), &format.PageHeader{
		Type:                 format.DictionaryPage,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(w.all.Len()), Encoding: format.Plain}),
	})
}

func (w *ListWriter) flush() {
	for positions, lengths := w.positions, w.lengths; len(lengths) > 0; {
		rows, count := 0, 0
		for ; rows < len(lengths) && count < 2*pageValues; rows++ {
			count += lengths[rows]
		}
		w.writeRows(positions[:count], lengths[:rows])
		positions, lengths = positions[count:], lengths[rows:]
	}
	w.positions, w.lengths = w.positions[:0], w.lengths[:0]
}

func (w *ListWriter) writeRows(positions []int32, lengths []int) {
	// Repetition is 0 at the start of a list and 1 within it. Definition is always 1.
	w.page = appendSized(w.page[:0], func(page []byte) []byte {
		for _, length := range lengths {
			page = appendRun(appendRun(page, 1, 0), length-1, 1)
		}
		return page
	})
	w.page = appendSized(w.page, func(page []byte) []byte { return appendRun(page, len(positions), 1) })

	header := format.DataPageHeader{
		NumValues: int32(len(positions)), Encoding: format.Plain,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	}
	if w.chunk.DictionaryPageOffset > 0 {
		var err error
		w.values, err = parquet.RLEDictionary.EncodeInt32(w.values[:0], positions)
		w.page, header.Encoding, w.err = append(w.page, w.values...), format.RLEDictionary, errors.Join(w.err, err)
	} else {
		w.scratch = w.all.Take(positions, w.scratch)
		w.page = appendPlain(w.page, w.scratch)
	}
	if w.rows == 0 {
		w.chunk.DataPageOffset = w.offset
	}
	w.rows, w.chunk.NumValues = w.rows+int64(len(lengths)), w.chunk.NumValues+int64(len(positions))
	w.writePage(w.page, &format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)})
}

// appendRun adds a run of equal levels in Parquet's run-length encoding.
func appendRun(page []byte, count int, level byte) []byte {
	if count == 0 {
		return page
	}
	return append(binary.AppendUvarint(page, uint64(count)<<1), level)
}

// appendSized adds what fill adds, with its size in front.
func appendSized(page []byte, fill func([]byte) []byte) []byte {
	at := len(page)
	page = fill(append(page, 0, 0, 0, 0))
	binary.LittleEndian.PutUint32(page[at:], uint32(len(page)-at-4))
	return page
}

func appendPlain(page []byte, c ids.Column) []byte {
	for _, id := range c.Ints {
		page = binary.LittleEndian.AppendUint64(page, uint64(id))
	}
	for i := range len(c.Offsets) - 1 {
		page = append(binary.LittleEndian.AppendUint32(page, uint32(len(c.At(i)))), c.At(i)...)
	}
	return page
}

func (w *ListWriter) writePage(body []byte, header *format.PageHeader) {
	if len(body) > math.MaxInt32 {
		w.err = errors.New("the ids are too long for a Parquet page")
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(body))
	w.writeThrift(header)
	w.write(body)
}

// Close writes the last page and the footer.
func (w *ListWriter) Close() error {
	w.flush()
	size := w.offset - int64(len(Magic))
	w.chunk.TotalCompressedSize, w.chunk.TotalUncompressedSize = size, size
	element := format.SchemaElement{Name: "element", Type: thrift.New(w.chunk.Type), RepetitionType: thrift.New(format.Required)}
	if w.all.Type() == ids.String {
		element.ConvertedType, element.LogicalType.Value = thrift.New(deprecated.UTF8), new(format.StringType)
	}
	one := thrift.New[int32](1)
	footer := w.writeThrift(&format.FileMetaData{
		Version: 1, NumRows: w.rows, CreatedBy: "walkbeam",
		Schema: []format.SchemaElement{
			{Name: "schema", NumChildren: one},
			{
				Name: w.name, NumChildren: one, RepetitionType: thrift.New(format.Required),
				ConvertedType: thrift.New(deprecated.List), LogicalType: format.LogicalType{Value: new(format.ListType)},
			},
			{Name: "list", NumChildren: one, RepetitionType: thrift.New(format.Repeated)},
			element,
		},
		RowGroups: []format.RowGroup{{
			Columns: []format.ColumnChunk{{MetaData: w.chunk}},
			NumRows: w.rows, TotalByteSize: size, TotalCompressedSize: size, FileOffset: int64(len(Magic)),
		}},
	})
	w.write(append(binary.LittleEndian.AppendUint32(nil, uint32(footer)), Magic...))
	return w.err
}

func (w *ListWriter) writeThrift(value any) (size int) {
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), value)
	w.err = errors.Join(w.err, err)
	w.write(encoded)
	return len(encoded)
}

func (w *ListWriter) write(data []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
		w.offset += int64(len(data))
	}
}
