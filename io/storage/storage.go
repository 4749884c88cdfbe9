// Package storage finds, reads and writes files by path.
package storage

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/walkbeam/walkbeam/io/fault"
)

// File is a file open for reading.
type File struct {
	*io.SectionReader
	io.Closer
}

// Open opens a file. A missing one is an error of kind [fault.NoInput].
func Open(_ context.Context, path string) (*File, error) {
	f, size, err := openLocal(path)
	if err != nil {
		return nil, err
	}
	return &File{io.NewSectionReader(f, 0, size), f}, nil
}

func openLocal(path string) (f *os.File, size int64, err error) {
	if f, err = os.Open(path); err != nil {
		return nil, 0, missing(err)
	}
	info, err := f.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return f, info.Size(), nil
}

func missing(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return fault.NoInput.Wrap(err)
	}
	return err
}

// Map returns a file's bytes without reading them. They are read-only, and valid until release.
func Map(_ context.Context, path string) (data []byte, release func(), err error) {
	f, size, err := openLocal(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	if size == 0 {
		return nil, func() {}, nil
	}
	if data, err = unix.Mmap(int(f.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_SHARED); err != nil {
		return nil, nil, &fs.PathError{Op: "mmap", Path: path, Err: err}
	}
	return data, func() { _ = unix.Munmap(data) }, nil
}

// Write creates or replaces a file, and its folder. The file appears whole or not at all, so a
// retry that races the first attempt does no harm. It returns the file's size.
func Write(ctx context.Context, path string, fill func(io.Writer) error) (size int64, err error) {
	if err := context.Cause(ctx); err != nil {
		return 0, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return 0, err
	}
	f, err := os.Create(filepath.Join(filepath.Dir(path), ".tmp-"+rand.Text()))
	if err != nil {
		return 0, err
	}
	defer func() {
		if err = errors.Join(err, f.Close()); err == nil {
			err = os.Rename(f.Name(), path)
		}
		if err != nil {
			_ = os.Remove(f.Name())
		}
	}()
	buffered := bufio.NewWriterSize(f, 1<<18)
	if err := fill(buffered); err != nil {
		return 0, err
	}
	if err := buffered.Flush(); err != nil {
		return 0, err
	}
	return f.Seek(0, io.SeekCurrent)
}

// WriteJSON is [Write] for a value as indented JSON.
func WriteJSON(ctx context.Context, path string, value any) error {
	_, err := Write(ctx, path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
	return err
}

// ReadJSON reads a file of JSON into value.
func ReadJSON(ctx context.Context, path string, value any) error {
	f, err := Open(ctx, path)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := json.NewDecoder(f).Decode(value); err != nil {
		return fault.BadData.Errorf("%s: %w", path, err)
	}
	return nil
}

// Join joins the elements of a path.
func Join(elements ...string) string { return filepath.Join(elements...) }
