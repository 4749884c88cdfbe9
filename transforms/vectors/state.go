package vectors

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/training"
)

// The state of a task of several partitions is the blocks after some number of rounds, and a file of that
// number, written last, with the report so far. It is also the task's checkpoint.

func (t Task) statesFolder() string { return t.work("rounds/ended") }

func (t Task) blocksFolder(rounds int) string { return t.work(fmt.Sprint("rounds/", rounds)) }

func (t Task) blockPath(rounds int, b training.Block) string {
	return storage.Join(t.blocksFolder(rounds), fmt.Sprintf("block-%d-%03d", b.Side, b.Partition))
}

func (t Task) statePath(rounds int) string {
	return storage.Join(t.statesFolder(), strconv.Itoa(rounds))
}

// readState returns how many rounds have ended, and their report.
func (t Task) readState(ctx context.Context) (rounds int, report training.Report, err error) {
	files, err := storage.List(ctx, t.statesFolder())
	for _, file := range files {
		number, _ := strconv.Atoi(storage.Base(file.Path)) // A file that is being written has another name.
		rounds = max(rounds, number)
	}
	if err == nil && rounds < t.Round {
		err = fault.Temporary.Errorf("the work files in %s were removed during the run", t.work(""))
	} else if err == nil && rounds > 0 {
		err = stagefile.ReadValues[byte](ctx, t.statePath(rounds), &report)
	}
	return rounds, report, err
}

// writeState notes that the rounds before the task's have ended, and removes the blocks that the last one read.
func (t Task) writeState(ctx context.Context, report training.Report) error {
	if err := stagefile.WriteValues[byte](ctx, t.statePath(t.Round), report); err != nil {
		return err
	}
	return storage.RemoveAll(ctx, t.blocksFolder(t.Round-1))
}

// checkState removes what an earlier run left, unless training can carry on from it.
func (t Task) checkState(ctx context.Context) error {
	rounds, _, err := t.readState(ctx)
	if err == nil && rounds == 0 {
		return nil
	}
	if err == nil && t.checkBlocks(ctx, rounds) == nil {
		progress.Notice(ctx, "training carries on after round %d of %d", rounds, Rounds(t.Partitions))
		return nil
	}
	if rounds == 0 || ctx.Err() != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	progress.Notice(ctx, "the checkpoint in %s is damaged, so training starts again", t.work(""))
	return storage.RemoveAll(ctx, t.work("rounds"))
}

func (t Task) checkBlocks(ctx context.Context, rounds int) error {
	blocks := t.Shape.Blocks()
	if t.Shape.Shared > 0 {
		blocks = append(blocks, training.SharedBlock)
	}
	return parallel.For(ctx, len(blocks), func(_, i int) error { return stagefile.CheckValues(ctx, t.blockPath(rounds, blocks[i])) })
}

// afterRounds returns the model as the last round left it.
func (t Task) afterRounds(ctx context.Context, m training.Method) (training.Trained, training.Report, error) {
	if t.Round != Rounds(t.Partitions) {
		return nil, training.Report{}, fmt.Errorf("the task has had %d of its %d rounds", t.Round, Rounds(t.Partitions))
	}
	progress.Begin(ctx, "Joining the partitions", 0, "")
	_, report, err := t.readState(ctx)
	var rows matrix.Matrix
	return func(block training.Block, from, to int) (matrix.Matrix, error) {
		rows = rows.Resize(to-from, t.Shape.Width)
		return rows, stagefile.ReadValuesAt(ctx, t.blockPath(t.Round, block), int64(from*rows.Stride()), rows.Values)
	}, report, cmp.Or(err, t.checkBlocks(ctx, t.Round), m.Check(report.Loss()))
}
