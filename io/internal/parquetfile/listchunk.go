package parquetfile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/ids"
)

const (
	pageValues         = 1 << 16
	maxDictionaryBytes = 256 << 20
)

// listChunk writes the pages of one column of a [ListWriter].
type listChunk struct {
	ListColumn
	sink
	rows, values   int64
	chosen         bool // Whether the encoding is.
	dictionarySize int64

	// The rows that are not in a page yet.
	positions []int32
	lengths   []int

	page, indexes []byte
	scratch       ids.Column
}

func newListChunk(column ListColumn, out io.Writer) *listChunk {
	return &listChunk{ListColumn: column, sink: sink{to: out}}
}

func (c *listChunk) add(positions []int32, ends []int) {
	start := 0
	for _, end := range ends {
		c.lengths, start = append(c.lengths, end-start), end
	}
	c.positions = append(c.positions, positions...)
	if added := c.positions[len(c.positions)-len(positions):]; c.Via != nil {
		for i, position := range added {
			added[i] = c.Via[position]
		}
	}
	if !c.chosen {
		// The dictionary has every value, so it only pays in a file with more elements than that.
		fits := 8*c.Values.Len()+len(c.Values.Bytes) <= maxDictionaryBytes
		if c.chosen = !fits || len(c.positions) >= 2*c.Values.Len(); c.chosen && fits {
			c.writeDictionary()
		}
	}
	if c.chosen && len(c.positions) >= pageValues {
		c.flush()
	}
}

// finish writes the last page, and describes the chunk as it stands at the given offset of a file.
func (c *listChunk) finish(offset int64) format.ColumnMetaData {
	c.flush()
	meta := format.ColumnMetaData{
		Type: format.Int64, Encoding: []format.Encoding{format.Plain, format.RLE}, PathInSchema: []string{c.Name, "list", "element"},
		NumValues: c.values, TotalCompressedSize: c.size, TotalUncompressedSize: c.size, DataPageOffset: offset + c.dictionarySize,
	}
	if c.Values.Type() == ids.String {
		meta.Type = format.ByteArray
	}
	if c.dictionarySize > 0 {
		meta.DictionaryPageOffset, meta.Encoding = offset, append(meta.Encoding, format.RLEDictionary)
	}
	return meta
}

func (c *listChunk) writeDictionary() {
	body := memory.Bytes(c.Values.Ints) // They lie in memory as they do in a page.
	if c.Values.Type() == ids.String {
		body = appendPlain(memory.Make[byte](int(c.Values.Size()))[:0], c.Values)
	}
	c.writePage(body, &format.PageHeader{
		Type:                 format.DictionaryPage,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(c.Values.Len()), Encoding: format.Plain}),
	})
	c.dictionarySize = c.size
}

func (c *listChunk) flush() {
	for positions, lengths := c.positions, c.lengths; len(lengths) > 0; {
		rows, count := 0, 0
		for ; rows < len(lengths) && count < 2*pageValues; rows++ {
			count += lengths[rows]
		}
		c.writeRows(positions[:count], lengths[:rows])
		positions, lengths = positions[count:], lengths[rows:]
	}
	c.positions, c.lengths = c.positions[:0], c.lengths[:0]
}

func (c *listChunk) writeRows(positions []int32, lengths []int) {
	// Repetition is 0 at the start of a list and 1 within it. Definition is always 1.
	c.page = appendSized(c.page[:0], func(page []byte) []byte {
		for _, length := range lengths {
			page = appendRun(appendRun(page, 1, 0), length-1, 1)
		}
		return page
	})
	c.page = appendSized(c.page, func(page []byte) []byte { return appendRun(page, len(positions), 1) })

	header := format.DataPageHeader{
		NumValues: int32(len(positions)), Encoding: format.Plain,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	}
	if c.dictionarySize > 0 {
		var err error
		c.indexes, err = parquet.RLEDictionary.EncodeInt32(c.indexes[:0], positions)
		c.page, header.Encoding, c.err = append(c.page, c.indexes...), format.RLEDictionary, cmp.Or(c.err, err)
	} else {
		c.scratch = c.Values.Take(positions, c.scratch)
		c.page = appendPlain(c.page, c.scratch)
	}
	c.rows, c.values = c.rows+int64(len(lengths)), c.values+int64(len(positions))
	c.writePage(c.page, &format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)})
}

func (c *listChunk) writePage(body []byte, header *format.PageHeader) {
	if len(body) > math.MaxInt32 {
		c.err = errors.New("the ids are too long for a Parquet page")
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(body))
	c.writeThrift(header)
	c.write(body)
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
