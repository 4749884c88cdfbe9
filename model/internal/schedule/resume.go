package schedule

import (
	"cmp"
	"context"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/training"
)

// position is how far a job has come. With the rows, it is all that the rounds to come depend on.
type position struct {
	Lanes uint64
	training.Report
	Notes any
}

func (j *Job) saved() [][]float32 { return [][]float32{j.Table.Slice(0, j.Table.Own).Values, j.Values} }

// resume loads the checkpoint, if there is one, and deals again the lanes that it has behind it.
func (j *Job) resume(ctx context.Context, d *dealer) (at position, err error) {
	at = position{Report: training.Report{Recent: j.Bucket.Recent}, Notes: j.Notes}
	if j.Bucket.Checkpoints != nil {
		err = j.Bucket.Checkpoints.Load(ctx, &at, j.saved()...)
	}
	for passed := new(Lane); err == nil && d.lanes < at.Lanes; {
		err = cmp.Or(d.deal(passed), context.Cause(ctx))
	}
	if err == nil && at.Lanes > 0 {
		progress.Notice(ctx, "training carries on from its checkpoint at %d%%", 100*d.units/j.Units)
		progress.Add(ctx, int(d.units))
	}
	return at, cmp.Or(err, context.Cause(ctx))
}

// pause comes between rounds. It saves a checkpoint if one is due or the job is cancelled.
func (j *Job) pause(ctx context.Context, at *position) (err error) {
	cancelled := ctx.Err() != nil
	if store := j.Bucket.Checkpoints; store != nil && (cancelled || store.Due()) {
		err = store.Save(context.WithoutCancel(ctx), at, j.saved()...)
	}
	if cancelled {
		return context.Cause(ctx)
	}
	return err
}
