package pipelines

import (
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/storage"
)

// storedInputs leaves out standard input and pipes, which must wait until there is a work folder to copy them to.
func (j Job) storedInputs() []string {
	return slices.DeleteFunc(slices.Clone(j.Inputs), storage.IsStream)
}

// addStreams copies those to the work folder, and adds them to the run's files.
func (r *run) addStreams(ctx context.Context) (forget func(), err error) {
	streams := slices.DeleteFunc(slices.Clone(r.Inputs), func(path string) bool { return !storage.IsStream(path) })
	if len(streams) == 0 {
		return func() {}, nil
	}
	progress.Begin(ctx, "Receiving", 0, "")
	if forget, err = storage.Spool(ctx, streams, r.folder.Work("streams")); err != nil {
		return nil, err
	}
	if r.files, err = source.Find(ctx, r.Inputs, output.Owned(r.Output)...); err != nil {
		forget()
	}
	return forget, err
}
