package parquetfile

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// hadoopLZ4 is the codec named LZ4. A frame is its plain size and then blocks, each with its own size.
// The library knows only frames of one block, and Spark writes more for a page of over 256 KiB.
type hadoopLZ4 struct{ compress.Codec }

var framedLZ4 = hadoopLZ4{parquet.LookupCompressionCodec(format.Lz4)}

// Decode is given a page of the size that its header declares.
func (c hadoopLZ4) Decode(page, stored []byte) ([]byte, error) {
	if decodeFrames(page, stored) {
		return page, nil
	}
	return c.Codec.Decode(page, stored) // Some writers use no frames.
}

func decodeFrames(page, stored []byte) (ok bool) {
	const word = 4
	size := func(most int) (n int, ok bool) {
		if len(stored) < word {
			return 0, false
		}
		n, stored = int(binary.BigEndian.Uint32(stored)), stored[word:]
		return n, n <= most
	}
	for len(stored) > 0 {
		left, ok := size(len(page))
		if !ok {
			return false
		}
		for left > 0 {
			block, ok := size(len(stored) - word)
			if !ok {
				return false
			}
			n, err := lz4.UncompressBlock(stored[:block], page[:left])
			if err != nil {
				return false
			}
			page, stored, left = page[n:], stored[block:], left-n
		}
	}
	return len(page) == 0
}
