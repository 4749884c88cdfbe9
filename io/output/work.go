package output

import (
	"context"
	"errors"
	"slices"

	"github.com/walkbeam/walkbeam/io/digest"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// chooseWorkRoot lets many outputs share one work folder. The name is hidden, in case that is among the input.
func (f *Folder) chooseWorkRoot(work string) (string, error) {
	if work == "" {
		return f.own("shards"), nil
	}
	if slices.ContainsFunc(tables, func(table string) bool { return storage.Within(work, f.in(table)) }) {
		return "", fault.Usage.Errorf("the work folder %s lies in one of the output's tables", work)
	}
	name := digest.New()
	digest.Add(name, []byte(f.path))
	work, err := storage.Abs(work)
	return storage.Join(work, "_walkbeam-"+name.String()[:16]), err
}

// Work returns a path for intermediate files. They are removed by Close.
func (f *Folder) Work(name string) string { return storage.Join(f.workRoot, f.run, name) }

// Discard removes intermediate files early.
func (f *Folder) Discard(ctx context.Context, name string) error {
	return storage.RemoveAll(ctx, f.Work(name))
}

// startWork removes all that earlier runs left, none of which a commit still needs, and makes this
// run's folders, so that a place that cannot be written is found out at once.
func (f *Folder) startWork(ctx context.Context) error {
	for _, root := range slices.Compact([]string{f.own("staged"), f.own("shards"), f.workRoot}) {
		if err := f.makeFolder(root); err != nil { // It refuses a file of that name.
			return err
		}
		if err := storage.RemoveAll(ctx, root); err != nil {
			return err
		}
	}
	return errors.Join(f.makeFolder(f.Staged("")), f.makeFolder(f.Work("")))
}

// endWork removes this run's files, except the staged ones if the next run needs them to finish a commit.
func (f *Folder) endWork(ctx context.Context) error {
	pending, err := storage.Exists(ctx, f.own(commitName))
	if err == nil && !pending {
		err = storage.RemoveAll(ctx, f.Staged(""))
	}
	if _, workOnDisk := storage.Local(f.workRoot); err != nil && !workOnDisk {
		return err // One round of retries is enough to wait for.
	}
	return errors.Join(err, storage.RemoveAll(ctx, f.Work("")))
}
