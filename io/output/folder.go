// Package output owns an output folder: its lock, its work space and its manifest, and the commit
// that makes new tables appear whole. The folder may be on a disk or in an object store.
//
// While a run lasts, _work/walkbeam/ in the folder holds:
//
//	lock              who is writing
//	shards/RUN/       intermediate files, unless they were sent elsewhere
//	kept/KEY/         those of them that the same run, started again, carries on from
//	staged/RUN/       the new tables, manifest and marker
//	commit.json       the decision to publish what a run has staged
//
// Each run has folders of its own, because workers can outlive the run that started them. Runs that share
// a key write the same bytes.
package output

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/walkbeam/walkbeam/internal/progress"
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
	path     string
	onDisk   bool
	run      string // Random.
	workRoot string // Holds the work files.
	lock     lock
	created  []string // Folders on a disk that were made for this run.
	opened   time.Time

	key       string // See [Folder.Resume].
	keptBytes uint64 // That an earlier run left under it.

	Old      *Manifest // What the folder holds, if anything.
	Finished bool      // Whether Old was published, and so must not be replaced unasked.
	Intact   bool      // Whether it is finished, and its files are all there with their sizes.
}

// lock keeps other runs out of a folder.
type lock interface {
	// guard does work only while the lock is still held.
	guard(ctx context.Context, work step) error
	release(ctx context.Context) error
}

func errBusy(folder string) error { return fault.Temporary.Errorf("another run is writing %s", folder) }

func errLost(folder string) error {
	return fault.Temporary.Errorf("this run has lost its lock on %s, and another may be writing there", folder)
}

// Owned returns the paths in an output folder that runs write, and so must never read as input.
func Owned(path string) (owned []string) {
	for _, name := range slices.Concat(tables, []string{ManifestName, SuccessName, workName}) {
		owned = append(owned, storage.Join(path, name))
	}
	return owned
}

// CheckApart refuses inputs that publishing to a folder would replace: one of its tables, or the
// folder itself when it holds an output and no other data.
func CheckApart(ctx context.Context, folder string, inputs []string) error {
	if err := storage.Check(folder); err != nil {
		return err
	}
	owned := Owned(folder)
	for _, input := range inputs {
		replaced := slices.ContainsFunc(owned, func(path string) bool { return storage.Within(input, path) })
		if storage.Within(input, folder) && storage.Within(folder, input) {
			_, otherData := storage.Match(ctx, []string{input}, owned...)
			_, manifest := ReadManifest(ctx, folder)
			replaced = fault.KindOf(otherData) == fault.NoInput && manifest == nil
		}
		if replaced && storage.Check(input) == nil {
			return fault.Usage.Errorf("writing to %s would replace the input %s; write to another folder", folder, input)
		}
	}
	return nil
}

// Open creates and locks an output folder, and finishes a commit that was interrupted. Work files
// go below work, or inside the folder if that is empty. Call [Folder.Close] when the run ends.
func Open(ctx context.Context, path, work string) (_ *Folder, err error) {
	f := &Folder{run: rand.Text()[:16], opened: time.Now()}
	if f.path, err = storage.Abs(path); err != nil {
		return nil, err
	}
	if f.workRoot, err = f.chooseWorkRoot(work); err != nil {
		return nil, err
	}
	if _, f.onDisk = storage.Local(f.path); f.onDisk {
		f.lock, err = f.lockFile()
	} else {
		f.lock, err = takeLease(ctx, f.path, f.own("lock"), f.run)
	}
	if err != nil {
		f.removeEmptyFolders()
		return nil, err
	}
	if err := f.take(ctx, []step{f.rollForward, f.inspect, f.startWork}); err != nil {
		return nil, f.Close(ctx, err)
	}
	return f, nil
}

// Close removes the work files and any folder that was made in vain, and releases the lock. It is
// given the run's error, if any, and returns the one to report. What it fails to tidy is no reason to
// fail the run, since the next one will.
func (f *Folder) Close(ctx context.Context, outcome error) error {
	keep := f.keeps(ctx, outcome)
	ctx = context.WithoutCancel(ctx)
	if fault.KindOf(outcome) == fault.NoInput { // A run that takes the lock over removes this one's files.
		if err := f.lock.guard(ctx, func(context.Context) error { return nil }); err != nil {
			outcome, keep = err, true
		}
	}
	for _, err := range []error{f.endWork(ctx, keep), f.lock.release(ctx)} {
		if err != nil && outcome == nil {
			progress.Notice(ctx, "the next run will remove what this one could not: %v", err)
		}
	}
	f.removeEmptyFolders()
	return outcome
}

// in returns a path in the output folder.
func (f *Folder) in(name string) string { return storage.Join(f.path, name) }

// own returns a path in the one folder below _work/ that is walkbeam's, should a user keep files there too.
func (f *Folder) own(name string) string { return storage.Join(f.path, workName, "walkbeam", name) }

// staged returns a path among what a run has staged.
func (f *Folder) staged(run, name string) string { return storage.Join(f.own("staged"), run, name) }

// Staged returns the folder in which to write the files of a table that Commit is to publish.
func (f *Folder) Staged(table string) string { return f.staged(f.run, table) }
