package output

import (
	"context"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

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

// ReadFinished is [ReadManifest] for a folder that must be finished. If it is not, the error comes with the manifest.
func ReadFinished(ctx context.Context, folder string) (*Manifest, error) {
	m, err := ReadManifest(ctx, folder)
	if err != nil {
		return nil, err
	}
	if marked, err := storage.Exists(ctx, storage.Join(folder, SuccessName)); err != nil {
		return nil, err
	} else if !marked {
		return m, fault.NoInput.Errorf("%s is unfinished: it has no %s", folder, SuccessName)
	}
	return m, nil
}

// Table returns the paths of the files of a table in a finished output folder, which has the manifest m.
func (m *Manifest) Table(folder, table string) (paths []string) {
	for _, file := range inTable(m.Files, table) {
		paths = append(paths, storage.Join(folder, file.Path))
	}
	return paths
}

// contents is what an output folder holds.
type contents struct {
	manifest *Manifest       // Nil if there is none.
	listed   []storage.Entry // By the manifest.
	present  []storage.Entry // In the table folders.
	marked   bool
}

func (f *Folder) readContents(ctx context.Context) (c contents, err error) {
	switch c.manifest, err = ReadManifest(ctx, f.path); {
	case err == nil:
		c.listed = c.manifest.Files
	case fault.KindOf(err) == fault.BadData:
		return c, fault.Exists.Errorf("cannot write to %s: %s", f.path, err.Error())
	case fault.KindOf(err) != fault.NoInput:
		return c, err
	}
	if c.marked, err = storage.Exists(ctx, f.in(SuccessName)); err != nil {
		return c, err
	}
	found := make([][]storage.Entry, len(tables))
	err = parallel.Requests(ctx, len(tables), func(i int) (err error) {
		found[i], err = filesBelow(ctx, f.path, tables[i])
		return err
	})
	c.present = slices.Concat(found...)
	return c, err
}

// inspect reads what the folder holds, and refuses if a commit would remove what walkbeam did not write.
func (f *Folder) inspect(ctx context.Context) error {
	c, err := f.readContents(ctx)
	if err != nil {
		return err
	}
	if err := f.checkOurs(c, nil); err != nil {
		return err
	}
	sizes := sizesOf(c.present)
	f.Old, f.Finished = c.manifest, c.marked
	f.Intact = c.marked && !slices.ContainsFunc(c.listed, func(file storage.Entry) bool { return !sizes.has(file) })
	return nil
}

// checkOurs refuses a file that is neither in the folder's manifest nor among those coming.
func (f *Folder) checkOurs(c contents, coming []storage.Entry) error {
	foreign := without(c.present, slices.Concat(c.listed, coming))
	if c.marked && c.manifest == nil {
		foreign = append(foreign, storage.Entry{Path: SuccessName})
	}
	if len(foreign) > 0 {
		return fault.Exists.Errorf("walkbeam did not write %s and will not remove it; move it, or choose another output", f.in(foreign[0].Path))
	}
	return nil
}

// filesBelow lists the files in a folder below root, by their paths from root.
func filesBelow(ctx context.Context, root, folder string) ([]storage.Entry, error) {
	files, err := storage.Tree(ctx, storage.Join(root, folder))
	for i := range files {
		files[i].Path = strings.TrimPrefix(files[i].Path[len(root):], "/")
	}
	return files, err
}

// sizes gives files' sizes by their paths.
type sizes map[string]int64

func sizesOf(files []storage.Entry) sizes {
	s := make(sizes, len(files))
	for _, file := range files {
		s[file.Path] = file.Bytes
	}
	return s
}

func (s sizes) has(file storage.Entry) bool {
	size, ok := s[file.Path]
	return ok && size == file.Bytes
}

// without returns the files whose paths are not among the others.
func without(files, others []storage.Entry) []storage.Entry {
	known := sizesOf(others)
	return slices.DeleteFunc(slices.Clone(files), func(file storage.Entry) bool {
		_, ok := known[file.Path]
		return ok
	})
}

// tableOf returns the table of a path within an output folder.
func tableOf(path string) string {
	table, _, _ := strings.Cut(path, "/")
	return table
}

func inTable(files []storage.Entry, table string) []storage.Entry {
	return slices.DeleteFunc(slices.Clone(files), func(file storage.Entry) bool { return tableOf(file.Path) != table })
}
