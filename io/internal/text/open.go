// Package text opens text files, however they are compressed and encoded, and cuts them into lines.
package text

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// File is the content of a text file, as UTF-8 with no byte-order mark.
type File struct {
	io.Reader
	Stored *storage.File
}

// Open opens a text file. The bytes that are read from storage count as progress.
func Open(ctx context.Context, path string) (*File, error) {
	stored, err := storage.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	raw := bufio.NewReaderSize(watched{ctx, stored}, 1<<16)
	var plain io.Reader = raw
	if magic, _ := raw.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		if plain, err = gzip.NewReader(raw); err != nil {
			return nil, errors.Join(fault.BadData.Errorf("%s: %w", path, err), stored.Close())
		}
	}
	return &File{transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), stored}, nil
}

// Close closes the file.
func (f *File) Close() error { return f.Stored.Close() }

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
