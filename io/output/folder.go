// Package output owns an output folder: its lock, its work space and its manifest, and the commit
// that makes new tables appear whole.
package output

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/walkbeam/walkbeam/io/digest"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// The names inside an output folder.
const (
	Embeddings  = "embeddings"
	Walks       = "walks"
	Relations   = "relations"
	Counts      = "counts"
	Patterns    = "patterns"
	Neighbors   = "neighbors"
	Predictions = "predictions"
	Clusters    = "clusters"
	Outliers    = "outliers"
	Graph       = "_graph"
	State       = "_state"

	ManifestName = "run.json"
	SuccessName  = "_SUCCESS"
	workName     = "_work"
)

var tables = []string{Embeddings, Walks, Relations, Counts, Patterns, Neighbors, Predictions, Clusters, Outliers, Graph, State}

// Folder is an output folder that this process has locked.
type Folder struct {
	path    string
	work    string
	unlock  func() error
	created []string // Folders that were made for this run, innermost first.

	// Old is the manifest that the folder holds, if any, and Finished whether its tables are whole.
	Old      *Manifest
	Finished bool
}

// Owned returns the paths in an output folder that runs write, and so must never read as input.
func Owned(path string) (owned []string) {
	for _, name := range append(tables, ManifestName, workName) {
		owned = append(owned, storage.Join(path, name))
	}
	return owned
}

// Open creates and locks an output folder, and finishes a commit that was interrupted. Work files
// go below work, or inside the folder if that is empty.
func Open(ctx context.Context, path, work string) (_ *Folder, err error) {
	f := &Folder{}
	if f.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if f.work = storage.Join(f.own(), "shards"); work != "" {
		name := digest.New()
		digest.Add(name, []byte(f.path))
		if f.work, err = filepath.Abs(storage.Join(work, "walkbeam-"+name.String()[:16])); err != nil {
			return nil, err
		}
	}
	if err := f.create(f.path); err != nil {
		return nil, err
	}
	if f.unlock, err = lock(f.path); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, f.Close())
		}
	}()
	if err := f.rollForward(ctx); err != nil {
		return nil, err
	}
	if err := f.inspect(ctx); err != nil {
		return nil, err
	}
	if err := f.removeWork(); err != nil {
		return nil, err
	}
	return f, f.create(f.work)
}

// create makes a folder, and notes which of its parents are new.
func (f *Folder) create(path string) error {
	var fresh []string
	for each := path; ; each = filepath.Dir(each) {
		info, err := os.Stat(each)
		if err == nil && !info.IsDir() {
			return fault.Exists.Errorf("%s is a file, and a folder is needed there", each)
		}
		if err == nil || each == filepath.Dir(each) {
			break
		}
		fresh = append(fresh, each)
	}
	f.created = append(fresh, f.created...)
	return os.MkdirAll(path, 0o777)
}

// own is the one folder below _work/ that is walkbeam's, should a user keep files there too.
func (f *Folder) own() string { return storage.Join(f.path, workName, "walkbeam") }

func (f *Folder) staging() string { return storage.Join(f.own(), "staged") }

// Work returns a path for intermediate files. They are removed by Close.
func (f *Folder) Work(name string) string { return storage.Join(f.work, name) }

// Discard removes intermediate files early.
func (f *Folder) Discard(name string) error { return os.RemoveAll(f.Work(name)) }

// Staged returns the folder in which to write the files of a table that Commit is to publish.
func (f *Folder) Staged(table string) string { return storage.Join(f.staging(), table) }

// ReadManifest reads the manifest of an output folder.
func ReadManifest(ctx context.Context, folder string) (*Manifest, error) {
	m, path := new(Manifest), storage.Join(folder, ManifestName)
	if err := storage.ReadJSON(ctx, path, m); err != nil {
		return nil, err
	}
	if m.Format < 1 || m.Space == "" {
		return nil, fault.BadData.Errorf("%s is not a manifest of walkbeam", path)
	}
	if m.Format > FormatVersion {
		return nil, fault.BadData.Errorf("%s has format %d, and this walkbeam reads up to %d", path, m.Format, FormatVersion)
	}
	return m, nil
}

// inspect reads what the folder holds, and refuses if a commit would remove what walkbeam did not write.
func (f *Folder) inspect(ctx context.Context) (err error) {
	f.Old, err = ReadManifest(ctx, f.path)
	switch fault.KindOf(err) {
	case fault.NoInput:
	case fault.BadData:
		return fault.Exists.Errorf("cannot write to %s: %s", f.path, err.Error())
	default:
		if err != nil {
			return err
		}
	}
	present, err := f.listOwned(f.Old)
	if err != nil {
		return err
	}
	marked := exists(storage.Join(f.path, SuccessName))
	if marked && f.Old == nil {
		return f.foreign(SuccessName)
	}
	f.Finished = marked && slices.Equal(present, f.Old.Files)
	return nil
}

// listOwned lists the table folders, and refuses if they hold a file that none of the manifests has.
func (f *Folder) listOwned(manifests ...*Manifest) ([]storage.Entry, error) {
	known := map[string]bool{}
	for _, m := range manifests {
		if m != nil {
			for _, file := range m.Files {
				known[file.Path] = true
			}
		}
	}
	present, err := list(f.path)
	if i := slices.IndexFunc(present, func(file storage.Entry) bool { return !known[file.Path] }); i >= 0 {
		return nil, f.foreign(present[i].Path)
	}
	return present, err
}

func (f *Folder) foreign(name string) error {
	return fault.Exists.Errorf("walkbeam did not write %s and will not remove it; move it, or choose another output", storage.Join(f.path, name))
}

// list returns all that the table folders below root hold, in a fixed order.
func list(root string) (files []storage.Entry, err error) {
	for _, table := range tables {
		info, err := os.Lstat(storage.Join(root, table))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		} else if !info.IsDir() {
			files = append(files, storage.Entry{Path: table})
			continue
		}
		entries, err := os.ReadDir(storage.Join(root, table))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if info, err = entry.Info(); err != nil {
				return nil, err
			}
			files = append(files, storage.Entry{Path: table + "/" + entry.Name(), Bytes: info.Size()})
		}
	}
	return files, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (f *Folder) removeWork() error {
	if exists(storage.Join(f.staging(), ManifestName)) {
		return os.RemoveAll(f.work) // A commit is under way, and the next run needs the rest to finish it.
	}
	err := errors.Join(os.RemoveAll(f.work), os.RemoveAll(f.own()))
	_ = os.Remove(filepath.Dir(f.own())) // Only if it is empty.
	return err
}

// Close removes the work files and any folder that was made in vain, and releases the lock.
func (f *Folder) Close() error {
	err := f.removeWork()
	for _, path := range f.created {
		_ = os.Remove(path) // Only if it is empty.
	}
	return errors.Join(err, f.unlock())
}
