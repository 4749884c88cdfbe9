package output

import (
	"context"
	"path"
	"slices"

	"github.com/walkbeam/walkbeam/io/storage"
)

// Derived describes a table, such as neighbours, that was computed from finished vectors. It can lie
// in their folder: see [Folder.Commit].
type Derived struct {
	Command  string   `json:"command"`
	Settings Settings `json:"settings"`
	Digest   string   `json:"digest"` // Of the vectors, and of what else was read.
	Rows     int64    `json:"rows"`
}

// OnlyDerived reports whether the folder holds nothing but derived tables.
func (m *Manifest) OnlyDerived() bool {
	return !slices.ContainsFunc(m.Files, func(file storage.Entry) bool { return m.Derived[path.Dir(file.Path)].Command == "" })
}

// FilesExcept returns the files of all tables but one.
func (m *Manifest) FilesExcept(table string) []storage.Entry {
	return slices.DeleteFunc(slices.Clone(m.Files), func(file storage.Entry) bool { return path.Dir(file.Path) == table })
}

// isBegun reports whether a folder with no manifest is one that a run has started to write.
func isBegun(ctx context.Context, folder string) (bool, error) {
	files, err := storage.Tree(ctx, storage.Join(folder, workName))
	return len(files) > 0, err
}
