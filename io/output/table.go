package output

import (
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// Table is where some vectors are.
type Table struct {
	Path     string
	Home     string    // Its output folder, if it has one.
	Manifest *Manifest // Of that.
}

// FindTable returns the embeddings of an output folder, which must be finished and whole. The path may also be
// one of its tables, such as out/relations, or a file or folder that is in no output folder.
func FindTable(ctx context.Context, path string) (Table, error) {
	home, name := path, Embeddings
	if base := storage.Base(path); base == Embeddings || base == Relations {
		if own, err := storage.Exists(ctx, storage.Join(path, ManifestName)); err != nil {
			return Table{}, err
		} else if !own {
			home, name = storage.Dir(storage.Join(path)), base
		}
	}
	manifest, err := finishedManifest(ctx, home, name)
	if manifest == nil {
		return Table{Path: path}, err
	}
	return Table{storage.Join(home, name), home, manifest}, nil
}

// Unchanged reports a table that has been replaced since it was found, or is being replaced.
func (t Table) Unchanged(ctx context.Context) error {
	if t.Manifest == nil {
		return nil
	}
	name := storage.Base(t.Path)
	now, err := finishedManifest(ctx, t.Home, name)
	if err != nil || now == nil || !slices.Equal(inTable(now.Files, name), inTable(t.Manifest.Files, name)) {
		return fault.Temporary.Errorf("%s changed while it was read", t.Path)
	}
	return nil
}

// finishedManifest returns the manifest of an output folder that holds the whole of a table, nil for a
// path that is no output folder, and otherwise an error.
func finishedManifest(ctx context.Context, home, table string) (*Manifest, error) {
	m, err := ReadFinished(ctx, home)
	if m == nil && fault.KindOf(err) == fault.NoInput {
		if begun, err := isBegun(ctx, home); err != nil || !begun {
			return nil, err
		}
		return nil, fault.NoInput.Errorf("%s is unfinished: its run is under way, or was stopped and must be run again", home)
	} else if err != nil {
		return nil, err
	}
	listed := inTable(m.Files, table)
	if len(listed) == 0 {
		return nil, fault.NoInput.Errorf("%s has no %s/: it was written by %s", home, table, m.Command)
	}
	present, err := storage.List(ctx, storage.Join(home, table))
	if err != nil {
		return nil, err
	}
	sizes := map[string]int64{}
	for _, file := range present {
		if name := storage.Base(file.Path); !storage.Hidden(name) {
			sizes[table+"/"+name] = file.Bytes
		}
	}
	for _, file := range listed {
		if sizes[file.Path] != file.Bytes {
			return nil, fault.NoInput.Errorf("%s is unfinished or damaged: %s is missing, or not of the size in %s",
				home, file.Path, ManifestName)
		}
		delete(sizes, file.Path)
	}
	for name := range sizes {
		return nil, fault.BadData.Errorf("%s has %s, which %s does not list", home, name, ManifestName)
	}
	return m, nil
}
