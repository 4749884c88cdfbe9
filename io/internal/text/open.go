// Package text is what the text formats share: it opens files however they are compressed and
// encoded, cuts them into blocks, lines and fields, and parses the blocks side by side.
package text

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// File is the content of a text file, as UTF-8 with no byte-order mark.
type File struct {
	StoredBytes int64

	ctx       context.Context
	plain     io.Reader
	blockSize int    // Of the next block.
	held      []byte // Read from plain, and not yet handed out.
	err       error  // What ended plain.

	linesSkipped int64
}

// Read opens a text file for use. The bytes that come from storage count as progress. An error that
// has no kind yet is given the file's name and the kind [fault.BadData].
func Read(ctx context.Context, path string, use func(*File) error) error {
	stored, err := storage.Open(ctx, path)
	if err != nil {
		return err
	}
	defer stored.Close()
	plain, err := decompress(bufio.NewReaderSize(watched{ctx, stored}, int(min(stored.Size(), 1<<16))))
	if err == nil {
		defer plain.Close()
		err = use(&File{
			StoredBytes: stored.Size(),
			ctx:         ctx,
			plain:       transform.NewReader(plain, unicode.BOMOverride(transform.Nop)),
			blockSize:   int(min(stored.Size()+1, firstBlockBytes)),
		})
	}
	if passed, ok := errors.AsType[callersError](err); ok {
		return passed.error
	}
	switch {
	case err == nil || fault.KindOf(err) != fault.Other || ctx.Err() != nil:
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fault.BadData.Errorf("%s: the file is cut short", path)
	}
	return fault.BadData.Errorf("%s: %w", path, err)
}

// callersError is an error of whoever takes the rows, which says nothing about the file.
type callersError struct{ error }

func decompress(raw *bufio.Reader) (io.ReadCloser, error) {
	magic, err := raw.Peek(10)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	has := func(at int, prefix string) bool { return bytes.HasPrefix(magic[min(at, len(magic)):], []byte(prefix)) }
	switch {
	case has(0, "\x1f\x8b"):
		return gzip.NewReader(raw)
	case has(0, "\x28\xb5\x2f\xfd"), has(1, "\x2a\x4d\x18"): // A frame, or a skippable one as pzstd begins with.
		decoder, err := zstd.NewReader(raw, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	case has(0, "BZh") && has(4, "1AY&SY"):
		return io.NopCloser(bzip2.NewReader(raw)), nil
	case has(0, "PK\x03\x04"):
		return nil, errors.New("a zip archive or a workbook is not read; unpack it, or save it as CSV")
	case has(0, "\xfd7zXZ"):
		return nil, errors.New("xz is not read; pipe it through xzcat, and give - as the input")
	}
	return io.NopCloser(raw), nil
}

// Read implements [io.Reader], for formats that are not made of lines.
func (f *File) Read(p []byte) (int, error) {
	if len(f.held) > 0 {
		n := copy(p, f.held)
		f.held = f.held[n:]
		return n, nil
	}
	if f.err != nil {
		return 0, f.err
	}
	return f.plain.Read(p)
}

// Start returns the first bytes of a file's text: enough to tell its format by.
func Start(ctx context.Context, path string) (start []byte, err error) {
	err = Read(progress.Without(ctx), path, func(f *File) error {
		start, err = io.ReadAll(io.LimitReader(f, firstBlockBytes))
		return err
	})
	return start, err
}

// ErrorAt returns an error in the given line.
func ErrorAt(line int64, format string, args ...any) error {
	return &lineError{line, fmt.Errorf(format, args...)}
}

type lineError struct {
	line  int64
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.cause) }

type watched struct {
	ctx context.Context
	io.Reader
}

func (w watched) Read(p []byte) (int, error) {
	if err := context.Cause(w.ctx); err != nil {
		return 0, err
	}
	n, err := w.Reader.Read(p)
	progress.Add(w.ctx, n)
	return n, err
}
