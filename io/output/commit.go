package output

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// Commit publishes the staged tables in place of the old ones, and lists their files in m.
// Old tables whose files m lists already stay as they are.
//
// Once the manifest stands beside the staged tables, the commit is decided: if the process dies,
// the next [Open] finishes it. Until then the old output is untouched.
func (f *Folder) Commit(ctx context.Context, m *Manifest) error {
	staged, err := list(f.staging())
	if err != nil {
		return err
	}
	kept := len(m.Files)
	// Each name gets a tag, so that a file of one run is never taken for that of another.
	for _, file := range staged {
		from := storage.Join(f.staging(), file.Path)
		if storage.Hidden(path.Base(file.Path)) { // Left by an attempt that died.
			err = errors.Join(err, os.Remove(from))
			continue
		}
		extension := path.Ext(file.Path)
		file.Path = strings.TrimSuffix(file.Path, extension) + "-" + m.Space[:8] + extension
		m.Files, err = append(m.Files, file), errors.Join(err, os.Rename(from, storage.Join(f.staging(), file.Path)))
	}
	if err != nil {
		return err
	}
	added := m.Files[kept:]
	err = parallel.For(ctx, len(added), func(_, i int) error { return sync(storage.Join(f.staging(), added[i].Path)) })
	if sortFiles(m.Files); err != nil {
		return err
	}
	if err := f.inspect(ctx); err != nil {
		return err
	}
	draft := storage.Join(f.own(), ManifestName)
	if err := storage.WriteJSON(ctx, draft, m); err != nil {
		return err
	}
	if err := sync(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, storage.Join(f.staging(), ManifestName)); err != nil {
		return err
	}
	return f.rollForward(context.WithoutCancel(ctx))
}

// rollForward carries out a decided commit, from wherever it stopped.
func (f *Folder) rollForward(ctx context.Context) error {
	m, err := ReadManifest(ctx, f.staging())
	if fault.KindOf(err) == fault.NoInput {
		return nil
	} else if err != nil {
		return err
	}
	for _, step := range f.commitSteps(ctx, m) {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// commitSteps are each safe to repeat.
func (f *Folder) commitSteps(ctx context.Context, m *Manifest) []func() error {
	success := storage.Join(f.path, SuccessName)
	steps := []func() error{
		func() error {
			old, _ := ReadManifest(ctx, f.path) // With no old manifest there are no old files.
			_, err := f.listOwned(old, m)
			return err
		},
		func() error { return errors.Join(os.RemoveAll(success), sync(f.path)) },
	}
	for _, table := range tables {
		steps = append(steps, func() error { return f.swap(table, m.Files) })
	}
	manifest := storage.Join(f.own(), ManifestName)
	return append(steps,
		func() error { return errors.Join(storage.WriteJSON(ctx, manifest, m), sync(manifest)) },
		func() error {
			return errors.Join(os.Rename(manifest, storage.Join(f.path, ManifestName)), sync(f.path))
		},
		func() error { return errors.Join(os.WriteFile(success, nil, 0o666), sync(f.path)) },
		func() error { return os.Remove(storage.Join(f.staging(), ManifestName)) },
	)
}

// swap puts the staged table in place, or retires the old one if the new output has none.
func (f *Folder) swap(table string, files []storage.Entry) error {
	inTable := func(files []storage.Entry) []storage.Entry {
		return slices.DeleteFunc(slices.Clone(files), func(file storage.Entry) bool { return path.Dir(file.Path) != table })
	}
	staged, err := list(f.staging())
	if err != nil {
		return err
	}
	live, retired := storage.Join(f.path, table), storage.Join(f.own(), "retired-"+table)
	switch wanted := inTable(files); {
	case len(wanted) == 0:
		return moveIfThere(live, retired)
	case !slices.Equal(inTable(staged), wanted):
		return nil // Done before.
	case exchange(f.Staged(table), live) == nil:
		return sync(live)
	}
	// There is no old table, or the file system cannot exchange two folders.
	if err := moveIfThere(live, retired); err != nil {
		return err
	}
	return errors.Join(os.Rename(f.Staged(table), live), sync(live))
}

func moveIfThere(from, to string) error {
	if !exists(from) {
		return nil
	}
	return os.Rename(from, to)
}
