package pipelines

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/transforms/vectors"
)

// start and finish are the parts of a pipeline that come before training and after it.
type (
	start  = func(beam.Scope, vectors.Setup) (tasks beam.PCollection)
	finish = func(_ beam.Scope, models beam.PCollection) beam.PCollection
)

// learn trains the tasks that start gives, and returns the records that finish makes of their models.
// Runners bear no long chain of stages, so many rounds are cut into several pipelines.
func learn[Record any](ctx context.Context, r *run, start start, finish finish) ([]Record, error) {
	const roundsAtOnce = 20
	setup := vectors.Setup{Partitions: r.manifest.Plan.Partitions, Dir: r.folder.Staged(output.State), Work: r.folder.Kept("training"), Update: r.update}
	tasks := func(s beam.Scope) beam.PCollection { return start(s, setup) }
	after := func(s beam.Scope, rounds int) beam.PCollection {
		current := tasks(s)
		for range rounds {
			current = vectors.Round(s, current)
		}
		return current
	}
	left := vectors.Rounds(setup.Partitions)
	for ; left > roundsAtOnce; left -= roundsAtOnce {
		reached, err := execute[vectors.Task](ctx, r, fmt.Sprint("rounds-", left), func(s beam.Scope) beam.PCollection { return after(s, roundsAtOnce) })
		if err != nil {
			return nil, err
		}
		tasks = func(s beam.Scope) beam.PCollection { return beam.CreateList(s, reached) }
	}
	return execute[Record](ctx, r, "models", func(s beam.Scope) beam.PCollection { return finish(s, vectors.Finish(s, after(s, left))) })
}

// refined refines models, if that is asked for.
func (r *run) refined(s beam.Scope, models beam.PCollection, refine bool) beam.PCollection {
	if !refine {
		return models
	}
	return vectors.Refine(s, models, vectors.RefineParams{Dir: r.folder.Work("refined"), State: r.folder.Staged(output.State), Earlier: r.earlier.state})
}

// written stages a model as a table.
func (r *run) written(s beam.Scope, model beam.PCollection, table string, normalize bool) beam.PCollection {
	return vectors.Write(s, model, vectors.WriteParams{Normalize: normalize, Dir: r.folder.Staged(table)})
}

// learnTables is [learn] for a finish that stages tables. It notes the training in the manifest.
func (r *run) learnTables(ctx context.Context, start start, finish finish) error {
	parts, err := learn[vectors.Part](ctx, r, start, finish)
	if err != nil {
		return err
	}
	r.noteTraining(parts[0].Model.Summary)
	if r.manifest.ZeroVectors = parts[0].Model.ZeroVectors; r.manifest.ZeroVectors > 0 {
		progress.Notice(ctx, "nodes with no edge to learn from, which get the zero vector: %d", r.manifest.ZeroVectors)
	}
	return nil
}

func (r *run) noteTraining(model vectors.Summary) {
	m := &r.manifest
	m.Plan.InstructionSet = cmp.Or(model.InstructionSet, m.Plan.InstructionSet)
	m.Epochs, m.Refined, m.Samples, m.ValidMRR = model.Epochs, model.Refined, model.Samples, model.ValidMRR
	if m.LossCurve = model.Loss; len(model.Loss) > 0 {
		m.Loss = &model.Loss[len(model.Loss)-1]
	}
}

// reserveModel checks that there is room on the disks for training a model of so many bytes, and for its table,
// beside other work files and tables.
func (r *run) reserveModel(model, table, work, tables uint64) error {
	if work += table; r.manifest.Plan.Partitions > 1 { // A round writes its blocks beside those that it reads.
		work += model
	}
	return r.folder.Reserve(work, tables+model+table)
}

func tableBytes(rows int64, dim int) uint64 { return uint64(rows) * 4 * uint64(dim) }
