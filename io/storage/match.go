package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/walkbeam/walkbeam/io/fault"
)

// Entry is a file that [Match] found.
type Entry struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// Match returns the files that paths name, each once and sorted by path. A path is a file, a folder
// or a glob. Inside folders and globs, names that start with "_" or "." are not data, and neither
// is anything at or below the paths in except. Each path must name at least one file.
func Match(ctx context.Context, paths []string, except ...string) ([]Entry, error) {
	m := matcher{seen: map[string]bool{}, except: map[string]bool{}}
	for _, path := range except {
		if real, err := realPath(path); err == nil {
			m.except[real] = true
		}
	}
	for _, path := range paths {
		found, err := expand(path)
		if err != nil {
			return nil, err
		}
		m.matched = false
		for _, each := range found {
			if err := m.visit(ctx, each, nil); err != nil {
				return nil, err
			}
		}
		if !m.matched {
			return nil, fault.NoInput.Errorf("%s: no data files there", path)
		}
	}
	slices.SortFunc(m.entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return m.entries, nil
}

// expand returns path itself if it exists, and otherwise what it matches as a glob.
func expand(path string) ([]string, error) {
	_, err := os.Stat(path)
	if !errors.Is(err, fs.ErrNotExist) || !strings.ContainsAny(path, "*?[{") {
		return []string{path}, nil
	}
	found, err := doublestar.FilepathGlob(path, doublestar.WithFailOnIOErrors())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, fault.Usage.Errorf("%s: %w", path, err)
	}
	spelledOut := strings.Split(path, "/")
	return slices.DeleteFunc(found, func(match string) bool {
		return slices.ContainsFunc(strings.Split(match, "/"), func(name string) bool {
			return Hidden(name) && !slices.ContainsFunc(spelledOut, func(pattern string) bool {
				return Hidden(pattern) && doublestar.MatchUnvalidated(pattern, name)
			})
		})
	}), err
}

// List returns the files directly inside a folder, hidden ones too, sorted by path. A folder that
// does not exist has none.
func List(_ context.Context, folder string) (files []Entry, err error) {
	children, err := os.ReadDir(folder)
	if fault.KindOf(missing(err)) == fault.NoInput {
		return nil, nil
	}
	for _, child := range children {
		path := filepath.Join(folder, child.Name())
		info, err := os.Stat(path)
		if err != nil {
			return nil, missing(err)
		}
		if info.Mode().IsRegular() {
			files = append(files, Entry{path, info.Size()})
		}
	}
	return files, err
}

// Hidden reports whether table readers skip a file or folder of this name.
func Hidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

type matcher struct {
	seen, except map[string]bool // By real path.
	entries      []Entry
	matched      bool
}

func (m *matcher) visit(ctx context.Context, path string, parents []string) error {
	info, err := os.Stat(path)
	if err != nil {
		return missing(err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return fault.Usage.Errorf("%s is not a regular file", path)
	}
	real, err := realPath(path)
	if err != nil || m.excepted(real) || slices.Contains(parents, real) {
		return err
	}
	if !info.IsDir() {
		if m.matched = true; !m.seen[real] {
			m.seen[real], m.entries = true, append(m.entries, Entry{path, info.Size()})
		}
		return context.Cause(ctx)
	}
	children, err := os.ReadDir(path)
	for _, child := range children {
		if err == nil && !Hidden(child.Name()) {
			err = m.visit(ctx, filepath.Join(path, child.Name()), append(parents, real))
		}
	}
	return err
}

func (m *matcher) excepted(real string) bool {
	for ; real != filepath.Dir(real); real = filepath.Dir(real) {
		if m.except[real] {
			return true
		}
	}
	return false
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
