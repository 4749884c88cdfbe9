package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/storage"
)

// streams returns the inputs that are standard input or pipes. They must wait until there is a work folder
// to copy them to.
func (j Job) streams() []string {
	return slices.DeleteFunc(slices.Clone(j.Inputs), func(path string) bool { return !storage.IsStream(path) })
}

// findInput finds the files of the input, so that a mistake in it ends the run before anything is written.
func (r *run) findInput(ctx context.Context) (err error) {
	if r.Runner.IsCluster() {
		if err := r.reachFromWorkers(); err != nil {
			return err
		}
	}
	stored, options := slices.DeleteFunc(slices.Clone(r.Inputs), storage.IsStream), r.options
	if err := output.CheckApart(ctx, r.Output, stored); err != nil {
		return err
	}
	if len(stored) < len(r.Inputs) {
		options.Inputs = nil
	}
	r.files, err = options.Find(ctx, stored, output.Owned(r.Output)...)
	return nothingRead(cmp.Or(r.subject, "edges"), err)
}

// readInput reads the input, and compares it with that of From.
func (r *run) readInput(ctx context.Context, making output.Settings) (err error) {
	if err := r.openEarlier(ctx, making); err != nil {
		return err
	}
	if streams := r.streams(); len(streams) > 0 {
		progress.Begin(ctx, "Receiving", 0, "")
		forget, err := storage.Spool(ctx, streams, r.folder.Work("streams"))
		if err != nil {
			return err
		}
		defer forget()
		if r.files, err = r.options.Find(ctx, r.Inputs, output.Owned(r.Output)...); err != nil {
			return err
		}
	}
	if r.stamps, err = r.stampFiles(ctx); err != nil {
		return err
	}
	files := slices.Clone(r.files)
	err = r.read(ctx, r)
	r.files = files
	return r.unlessChanged(ctx, err)
}

// stampFiles leaves out tables, whose files never change.
func (r *run) stampFiles(ctx context.Context) ([]string, error) {
	stamps, streams := make([]string, len(r.files)), r.streams()
	return stamps, parallel.Requests(ctx, len(r.files), func(i int) (err error) {
		if file := r.files[i]; file.Kind == source.Plain && !slices.Contains(streams, file.Path) {
			stamps[i], err = storage.Stamp(ctx, file.Path)
		}
		return err
	})
}

// unlessChanged returns the outcome of reading the input, unless a file has changed since that began. Its
// splits may then have been read from different versions, whatever the outcome says.
func (r *run) unlessChanged(ctx context.Context, outcome error) error {
	if ctx.Err() != nil || fault.KindOf(outcome) == fault.Temporary {
		return outcome
	}
	now, err := r.stampFiles(ctx)
	for i := 0; i < len(now) && err == nil; i++ {
		if now[i] != r.stamps[i] {
			err = fault.Temporary.Errorf("%s changed while it was read", r.files[i].Path)
			return cmp.Or(r.folder.Forget(ctx), err)
		}
	}
	return cmp.Or(outcome, err)
}

// nothingRead says what it means for a job that its input is missing.
func nothingRead(subject string, err error) error {
	if fault.KindOf(err) == fault.NoInput {
		return fmt.Errorf("no %s were read: %w", subject, err)
	}
	return err
}
