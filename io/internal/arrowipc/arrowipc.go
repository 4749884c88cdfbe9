// Package arrowipc reads Arrow IPC files (Feather version 2) and streams.
package arrowipc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

const (
	fileMagic     = "ARROW1\x00\x00"
	streamMagic   = "\xff\xff\xff\xff"
	oldFeather    = "FEA1\x00\x00\x00\x00"
	endOfStream   = "\x00\x00\x00\x00"
	batchRows     = 1 << 15
	maxBufferSize = 4 << 30
)

// Detect reports whether a file that starts with these eight or more bytes is Arrow.
func Detect(start []byte) bool {
	return bytes.HasPrefix(start, []byte(fileMagic)) || bytes.HasPrefix(start, []byte(streamMagic)) || bytes.HasPrefix(start, []byte(oldFeather))
}

// Format implements [table.Format]. A file is one part, and is read a record batch at a time.
type Format struct{}

// Describe implements [table.Format].
func (Format) Describe(ctx context.Context, path string, _ table.Hints) (table.Layout, error) {
	f, err := open(ctx, path)
	if err != nil {
		return table.Layout{}, err
	}
	defer f.stored.Close()
	layout := table.Layout{Header: table.Yes, Parts: []table.Part{{Bytes: f.stored.Size()}}}
	for _, l := range f.leaves {
		layout.Fields = append(layout.Fields, l.Field)
	}
	return layout, nil
}

// Scan implements [table.Format].
func (Format) Scan(ctx context.Context, path string, _ table.Hints, _ table.Part, columns []int, yield func(*table.Batch) error) error {
	f, err := open(ctx, path)
	if err != nil {
		return err
	}
	defer f.stored.Close()
	batch := &table.Batch{Columns: make([]table.Column, len(columns)), Unit: "row"}
	for {
		var record arrow.RecordBatch
		if err := f.guard(func() (err error) { record, err = f.next(); return err }); record == nil || err != nil {
			progress.Add(ctx, int(f.stored.Size()))
			return err
		}
		for from := int64(0); from < record.NumRows(); from += batchRows {
			batch.FirstRow, batch.Rows = batch.FirstRow+int64(batch.Rows), int(min(batchRows, record.NumRows()-from))
			err := f.guard(func() error {
				for i, column := range columns {
					f.leaves[column].read(record, int(from), batch.Rows, &batch.Columns[i])
				}
				return nil
			})
			if err == nil {
				err = errors.Join(context.Cause(ctx), yield(batch))
			}
			if err != nil {
				return err
			}
		}
	}
}

type file struct {
	path    string
	stored  *storage.File
	records interface {
		Schema() *arrow.Schema
		Read() (arrow.RecordBatch, error)
	}
	stream io.Reader // What records has not read yet, unless the file has a footer.
	leaves []leaf
}

func open(ctx context.Context, path string) (*file, error) {
	stored, err := storage.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, stored: stored}
	start := make([]byte, len(fileMagic))
	if _, err = stored.ReadAt(start, 0); err == nil && string(start) == oldFeather {
		err = fault.BadData.Errorf("%s: version 1 of Feather is not supported; version 2 is Arrow IPC", path)
	} else if err == nil || errors.Is(err, io.EOF) {
		err = f.guard(func() error { return f.readSchema(string(start) == fileMagic) })
	}
	if err != nil {
		return nil, errors.Join(err, stored.Close())
	}
	return f, nil
}

func (f *file) readSchema(hasFooter bool) (err error) {
	size := f.stored.Size()
	options := []ipc.Option{ipc.WithBodySizeLimit(size), ipc.WithMetadataSizeLimit(size), ipc.WithAllocator(newAllocator(size))}
	checked := verifier{f.stored.SectionReader, map[int64]bool{0: !hasFooter}}
	content := io.NewSectionReader(checked, 0, size)
	if hasFooter {
		if err = checked.footer(); err == nil {
			f.records, err = ipc.NewFileReader(content, options...)
		}
	} else if err = f.checkEnd(); err == nil {
		f.stream = content
		f.records, err = ipc.NewReader(content, options...)
	}
	if err == nil {
		f.leaves = leaves(f.records.Schema().Fields(), "", nil)
	}
	return err
}

// checkEnd looks for the mark without which a stream that was cut between two batches would seem whole.
func (f *file) checkEnd() error {
	end := make([]byte, len(streamMagic+endOfStream))
	if n, err := f.stored.ReadAt(end, max(0, f.stored.Size()-int64(len(end)))); n < len(end) {
		return err
	}
	if string(end) != streamMagic+endOfStream {
		return errors.New("it has no end-of-stream mark")
	}
	return nil
}

// next returns the next record batch, or nil after the last.
func (f *file) next() (arrow.RecordBatch, error) {
	record, err := f.records.Read()
	if !errors.Is(err, io.EOF) {
		return record, err
	}
	if f.stream != nil {
		if n, _ := f.stream.Read(make([]byte, 1)); n > 0 { // Zeros read as an end mark.
			return nil, errors.New("it goes on after its end")
		}
	}
	return nil, nil
}

// guard runs a call into the decoder or its arrays, which may panic on a damaged file.
func (f *file) guard(decode func() error) error {
	if err := fault.Recover(decode); err != nil {
		return fault.BadData.Errorf("%s: the Arrow file is cut short or damaged: %w", f.path, err)
	}
	return nil
}

// allocator refuses a buffer that a file of some size cannot hold, even compressed.
type allocator struct {
	memory.Allocator
	limit int64
}

func newAllocator(fileSize int64) allocator {
	const bestRatio = 1 << 15 // Of Zstandard, on a run of one byte.
	return allocator{memory.NewGoAllocator(), max(fileSize+64, min(fileSize, maxBufferSize/bestRatio)*bestRatio)}
}

func (a allocator) Allocate(size int) []byte {
	if int64(size) > a.limit {
		panic(fmt.Sprintf("a buffer of %d bytes is over the limit of %d", size, a.limit))
	}
	return a.Allocator.Allocate(size)
}

func (a allocator) Reallocate(size int, old []byte) []byte {
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}
