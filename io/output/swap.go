package output

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

type step = func(context.Context) error

// rollForward carries out a decided commit, if there is one, from wherever it stopped.
func (f *Folder) rollForward(ctx context.Context) error {
	steps, _, err := f.remainingSteps(ctx)
	if err != nil {
		return err
	}
	return f.take(ctx, steps)
}

func (f *Folder) take(ctx context.Context, steps []step) error {
	for _, step := range steps {
		if err := f.lock.guard(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// remainingSteps works out from what is where how a commit goes on, and whether that publishes
// anything. Any step may be cut short.
func (f *Folder) remainingSteps(ctx context.Context) (steps []step, publishes bool, err error) {
	c := new(commit)
	forget := func(ctx context.Context) error { return f.flushed(storage.Remove(ctx, f.own(commitName)), f.own("")) }
	switch err := storage.ReadJSON(ctx, f.own(commitName), c); {
	case fault.KindOf(err) == fault.NoInput:
		return nil, false, nil
	case fault.KindOf(err) == fault.BadData, err == nil && !c.staysInside():
		return []step{forget}, false, nil
	case err != nil:
		return nil, false, err
	}
	now, err := f.readContents(ctx)
	if err != nil {
		return nil, false, err
	}
	staged, err := filesBelow(ctx, f.staged(c.Run, ""), "")
	if err != nil {
		return nil, false, err
	}
	if !c.canFinish(now, sizesOf(staged)) {
		// Either it is done, or someone removed staged files. Then what it had put in place goes too.
		strays := without(now.present, slices.Concat(now.listed, without(now.present, c.Files)))
		return []step{func(ctx context.Context) error { return f.remove(ctx, strays) }, forget}, false, nil
	}
	if err := f.checkOurs(now, c.Files); err != nil {
		return nil, false, err
	}
	return append(f.publishingSteps(c, now, staged), forget), true, nil
}

func (f *Folder) publishingSteps(c *commit, now contents, staged []storage.Entry) []step {
	steps := []step{func(ctx context.Context) error {
		if err := f.flushed(nil, f.own("")); err != nil { // The decision must outlast the old marker.
			return err
		}
		return f.flushed(storage.Remove(ctx, f.in(SuccessName)), f.path)
	}}
	for _, table := range tables {
		present, wanted := inTable(now.present, table), inTable(c.Files, table)
		coming, going := without(wanted, present), without(present, wanted)
		if len(coming)+len(going) > 0 {
			whole := len(coming) == len(wanted) && slices.Equal(wanted, inTable(staged, table))
			steps = append(steps, func(ctx context.Context) error {
				if f.onDisk && whole {
					return f.swapFolder(c.Run, table)
				}
				return f.swapFiles(ctx, c, coming, going)
			})
		}
	}
	for _, names := range [][2]string{{stagedManifest, ManifestName}, {stagedMarker, SuccessName}} {
		if _, waiting := sizesOf(staged)[names[0]]; waiting {
			steps = append(steps, func(ctx context.Context) error {
				return f.flushed(storage.Move(ctx, f.staged(c.Run, names[0]), f.in(names[1])), f.path)
			})
		}
	}
	return steps
}

// staysInside reports whether a commit that was read moves files only within the output folder.
func (c *commit) staysInside() bool {
	return fs.ValidPath(c.Run) && !slices.ContainsFunc(c.Files, func(file storage.Entry) bool {
		return !fs.ValidPath(file.Path) || !fs.ValidPath(cmp.Or(c.Staged[file.Path], file.Path)) || !slices.Contains(tables, tableOf(file.Path))
	})
}

// canFinish reports whether the marker is still to be moved, and all else is either staged or in place.
func (c *commit) canFinish(now contents, staged sizes) bool {
	present := sizesOf(now.present)
	_, hasMarker := staged[stagedMarker]
	_, hasManifest := staged[stagedManifest]
	return hasMarker && (hasManifest || slices.Equal(now.listed, c.Files)) && !slices.ContainsFunc(c.Files, func(file storage.Entry) bool {
		return !present.has(file) && !staged.has(storage.Entry{Path: c.Staged[file.Path], Bytes: file.Bytes})
	})
}

// swapFiles replaces a table where folders cannot be renamed. The old files go last.
func (f *Folder) swapFiles(ctx context.Context, c *commit, coming, going []storage.Entry) error {
	err := parallel.Requests(ctx, len(coming), func(i int) error {
		return storage.Move(ctx, f.staged(c.Run, c.Staged[coming[i].Path]), f.in(coming[i].Path))
	})
	if err != nil {
		return err
	}
	return f.remove(ctx, going)
}

func (f *Folder) remove(ctx context.Context, files []storage.Entry) error {
	return parallel.Requests(ctx, len(files), func(i int) error { return storage.Remove(ctx, f.in(files[i].Path)) })
}

// flushed follows a change that went well by waiting until a folder's list of names is on the disk.
func (f *Folder) flushed(change error, folder string) error {
	if change != nil || !f.onDisk {
		return change
	}
	return flush(folder)
}
