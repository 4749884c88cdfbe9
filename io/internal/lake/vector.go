package lake

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// Vector is a deletion vector: a bitmap of the deleted rows of one file. Delta Lake and Iceberg
// store it alike, as a length, a magic number, Roaring bitmaps and a checksum.
type Vector struct {
	Path   string // For an inline vector, the file that it came from.
	Offset int64  // Of the length.
	Inline []byte // The magic number and the bitmaps, if they are not in a file of their own.
	Count  int64  // Of deleted rows.
}

// Rows is a set of row numbers, as a bitmap of the low 32 bits for each value of the high ones.
type Rows map[uint32]*roaring.Bitmap

// Add puts a row in the set.
func (r Rows) Add(row int64) {
	high := uint32(row >> 32)
	if r[high] == nil {
		r[high] = roaring.New()
	}
	r[high].Add(uint32(row))
}

// Has reports whether a row is in the set.
func (r Rows) Has(row int64) bool {
	bitmap := r[uint32(row>>32)]
	return bitmap != nil && bitmap.Contains(uint32(row))
}

// Mark sets marks[i] for each i at which first+i is in the set.
func (r Rows) Mark(first int64, marks []bool) {
	end := first + int64(len(marks))
	for from := first; from < end; from = (from>>32 + 1) << 32 {
		bitmap, base := r[uint32(from>>32)], from>>32<<32
		if bitmap == nil {
			continue
		}
		rows := bitmap.Iterator()
		for rows.AdvanceIfNeeded(uint32(from)); rows.HasNext() && base+int64(rows.PeekNext()) < end; {
			marks[base+int64(rows.Next())-first] = true
		}
	}
}

// Read returns the deleted rows.
func (v Vector) Read(ctx context.Context) (rows Rows, err error) {
	data := v.Inline
	if data == nil {
		f, err := storage.Open(ctx, v.Path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		if data, err = readChecked(f, v.Offset); err != nil {
			return nil, v.damaged(err)
		}
	}
	if err := fault.Recover(func() (err error) { rows, err = decodeVector(data, v.Count); return err }); err != nil {
		return nil, v.damaged(err)
	}
	return rows, nil
}

func (v Vector) damaged(cause error) error {
	return fault.BadData.Errorf("%s: the deletion vector is cut short or damaged: %w", v.Path, cause)
}

func readChecked(f *storage.File, offset int64) ([]byte, error) {
	const word = 4
	length := make([]byte, word)
	if _, err := f.ReadAt(length, offset); err != nil {
		return nil, err
	}
	size := int64(binary.BigEndian.Uint32(length))
	if size > f.Size()-offset-2*word {
		return nil, errors.New("it runs past the end of the file")
	}
	data := make([]byte, size+word)
	if n, err := f.ReadAt(data, offset+word); n < len(data) {
		return nil, err
	}
	if crc32.ChecksumIEEE(data[:size]) != binary.BigEndian.Uint32(data[size:]) {
		return nil, errors.New("its checksum does not match")
	}
	return data[:size], nil
}

const vectorMagic = 1681511377

func decodeVector(data []byte, count int64) (rows Rows, err error) {
	r := bytes.NewReader(data)
	var header struct {
		Magic   uint32
		Bitmaps uint64
	}
	if err := binary.Read(r, binary.LittleEndian, &header); err != nil || header.Magic != vectorMagic {
		return nil, errors.New("it is not in the portable Roaring format")
	}
	rows = Rows{}
	for range header.Bitmaps {
		var high uint32
		if err := binary.Read(r, binary.LittleEndian, &high); err != nil {
			return nil, err
		}
		rows[high] = roaring.New()
		if _, err := rows[high].ReadFrom(r); err != nil {
			return nil, err
		}
	}
	for _, bitmap := range rows {
		if err := bitmap.Validate(); err != nil {
			return nil, err
		}
		count -= int64(bitmap.GetCardinality())
	}
	if count != 0 {
		return nil, errors.New("it has another number of rows than the table says")
	}
	return rows, nil
}
