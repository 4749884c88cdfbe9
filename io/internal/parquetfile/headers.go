package parquetfile

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// headerCheck reads a column chunk, and compares each page header in what it reads with the footer.
// The decoder allocates what a header asks for, which in a damaged one can be many gigabytes.
type headerCheck struct {
	file      io.ReaderAt
	chunk     *format.ColumnMetaData
	next, end int64 // Of the first header that has not been checked, and of the chunk.
}

func newHeaderCheck(file io.ReaderAt, fileSize int64, chunk *format.ColumnMetaData) *headerCheck {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	return &headerCheck{file, chunk, start, min(fileSize, start+chunk.TotalCompressedSize)}
}

// ReadAt expects the chunk to be read in order.
func (c *headerCheck) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.file.ReadAt(p, offset)
	for end := offset + int64(n); offset <= c.next && c.next < end; {
		rest := io.NewSectionReader(c.file, end, math.MaxInt32) // For a header that runs past p.
		r := new(thrift.CompactProtocol).NewReader(io.MultiReader(bytes.NewReader(p[c.next-offset:n]), rest))
		var header format.PageHeader
		if thrift.NewDecoder(r).Decode(&header) != nil || header.CompressedPageSize < 0 {
			c.next = math.MaxInt64 // The decoder will say so, unless this is only padding after the last page.
			break
		}
		if c.next += int64(r.BytesRead()) + int64(header.CompressedPageSize); !c.fits(&header) {
			return 0, errors.New("a page is larger than its column")
		}
	}
	return n, err
}

func (c *headerCheck) fits(h *format.PageHeader) bool {
	const leeway = 16 << 20 // Some writers get the chunk's uncompressed size wrong.
	values := max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues)
	return c.next <= c.end && int64(values) <= c.chunk.NumValues &&
		int64(h.UncompressedPageSize) <= c.chunk.TotalUncompressedSize+leeway &&
		int64(h.DictionaryPageHeader.V.NumValues) <= 8*int64(h.UncompressedPageSize)
}
