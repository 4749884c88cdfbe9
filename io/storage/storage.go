// Package storage finds, reads and writes files by path, on disks and in object stores.
//
// A path is local, a file:// URI, s3://bucket/key (also spelled s3a://) or gs://bucket/key. Take
// paths apart with [Join], [Dir] and [Base], since package filepath damages those with a scheme.
// Object stores get their credentials and endpoints from the environment, as their own tools do.
//
// What is missing gives an error of kind [fault.NoInput], what is refused [fault.Denied], and
// trouble that outlasts the retries [fault.Temporary].
package storage

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
)

// store is the disks, or one bucket. Its methods take names within it, and return whole paths.
type store interface {
	open(ctx context.Context, name string) (*File, error)
	load(ctx context.Context, name string) (data []byte, release func(), err error)
	size(ctx context.Context, name string) (int64, error)
	stamp(ctx context.Context, name string) (string, error)
	list(ctx context.Context, folder string) ([]Entry, error)
	tree(ctx context.Context, folder string) ([]Entry, error)
	match(ctx context.Context, pattern string, m *matcher) error

	write(ctx context.Context, name string, fill func(io.Writer) error) (size int64, err error)
	move(ctx context.Context, from, to string) error
	remove(ctx context.Context, name string) error
	removeAll(ctx context.Context, folder string) error
}

func locate(ctx context.Context, path string) (s store, name string, err error) {
	a := split(path)
	if a.scheme == "" {
		return disk{}, a.name, nil
	}
	s, err = connect(ctx, a)
	return s, a.name, err
}

// Entry is a file and its size.
type Entry struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

func sorted(files []Entry) []Entry {
	slices.SortFunc(files, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// File is a file open for reading.
type File struct {
	*io.SectionReader
	io.Closer
}

// Open opens a file. An object is fetched in ranges as it is read, for as long as ctx lasts, and
// reading fails if it is replaced meanwhile.
func Open(ctx context.Context, path string) (*File, error) {
	if f, err := openCopy(ctx, path); f != nil || err != nil {
		return f, err
	}
	s, name, err := locate(ctx, path)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, name)
}

// Map returns a file's bytes, which are read-only and valid until release. A local file is not read.
// An object is fetched into memory, once for all who use it at about the same time.
func Map(ctx context.Context, path string) (data []byte, release func(), err error) {
	s, name, err := locate(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	return s.load(ctx, name)
}

// Exists reports whether there is a file at path. A folder is none.
func Exists(ctx context.Context, path string) (bool, error) {
	s, name, err := locate(ctx, path)
	if err == nil {
		_, err = s.size(ctx, name)
	}
	return err == nil, unlessMissing(err)
}

func unlessMissing(err error) error {
	if fault.KindOf(err) == fault.NoInput {
		return nil
	}
	return err
}

// List returns the files directly inside a folder, hidden ones too, sorted by path. A folder that
// does not exist has none.
func List(ctx context.Context, folder string) ([]Entry, error) {
	s, name, err := locate(ctx, folder)
	if err != nil {
		return nil, err
	}
	files, err := s.list(ctx, name)
	return sorted(files), err
}

// Tree is [List] for the files at any depth, which is what [RemoveAll] would remove. So on a disk it
// lists links instead of following them, and lists folder itself if that is a file or a link.
func Tree(ctx context.Context, folder string) ([]Entry, error) {
	s, name, err := locate(ctx, folder)
	if err != nil {
		return nil, err
	}
	files, err := s.tree(ctx, name)
	return sorted(files), err
}

// Write creates or replaces a file, and its folder. The file appears whole or not at all, so a
// retry that races the first attempt does no harm. It calls fill once, and returns the file's size.
func Write(ctx context.Context, path string, fill func(io.Writer) error) (size int64, err error) {
	if err := context.Cause(ctx); err != nil {
		return 0, err
	}
	s, name, err := locate(ctx, path)
	if err != nil {
		return 0, err
	}
	return s.write(ctx, name, watched(ctx, path, fill))
}

// writeBuffer is how many bytes [Write] gathers before it hands any to a store.
const writeBuffer = 1 << 18

// Move renames a file within one disk or bucket, replacing any of the new name. An object is copied
// and then removed, so for a while it has both names.
func Move(ctx context.Context, from, to string) error {
	source, target := split(from), split(to)
	if services[source.scheme] != services[target.scheme] || source.bucket != target.bucket {
		return fault.Usage.Errorf("a file cannot move from one store to another")
	}
	s, name, err := locate(ctx, from)
	if err != nil {
		return err
	}
	return s.move(ctx, name, target.name)
}

// Remove removes a file, if it is there.
func Remove(ctx context.Context, path string) error {
	s, name, err := locate(ctx, path)
	if err != nil {
		return err
	}
	return s.remove(ctx, name)
}

// RemoveAll removes a folder and all below it, if it is there.
func RemoveAll(ctx context.Context, folder string) error {
	s, name, err := locate(ctx, folder)
	if err != nil {
		return err
	}
	return s.removeAll(ctx, name)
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
