package pipelines

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// execute runs the pipeline that build describes, and returns the records that it ends in.
func execute[Record any](ctx context.Context, r *run, name string, build func(beam.Scope) beam.PCollection) ([]Record, error) {
	p, s := beam.NewPipelineWithRoot()
	stage.Save(s, build(s), r.resultPath(name))
	briefing, err := r.brief(ctx, name)
	if err != nil {
		return nil, err
	}
	reports, err := runBriefed(ctx, r.Runner, p, briefing)
	if err != nil {
		return nil, err
	}
	r.noteWorkers(reports)
	return resultOf[Record](ctx, r, name)
}

func (r *run) resultPath(name string) string { return r.folder.Work(name + ".json") }

// resultOf returns the records that a pipeline saved under a name.
func resultOf[Record any](ctx context.Context, r *run, name string) (records []Record, err error) {
	if err := storage.ReadJSON(ctx, r.resultPath(name), &records); err != nil {
		return nil, fault.Temporary.Errorf("the runner ended without a result: %s", err.Error())
	}
	return records, nil
}
