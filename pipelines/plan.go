package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/fault"
)

// need is the memory of a job, beside that of the program.
type need struct {
	fixed int64        // Of the largest stage that is not training, at its slowest.
	model *needs.Model // If one is trained.
	whole error        // Why that cannot have partitions, if so.
}

// at returns the need with so many partitions.
func (n need) at(partitions int) int64 {
	least := max(n.fixed, needs.Reading().Least())
	if n.model == nil {
		return least
	}
	return max(least, needs.Training(*n.model, partitions))
}

// choose returns the fewest partitions that fit, which are the fastest, or else those that need the least.
func (n need) choose(room int64) int {
	const mostChosen = 64 // Beyond these, a bucket's own needs outweigh its blocks.
	best := 1
	for partitions := 2; n.at(best) > room && n.whole == nil && partitions <= mostChosen; partitions++ {
		if n.at(partitions) < n.at(best) {
			best = partitions
		}
	}
	return best
}

// nodeNeed returns that of a job that trains, perhaps refines, and writes vectors for the nodes of a graph.
func (r *run) nodeNeed(g edgegraph.Size, model needs.Model, tableDim int, refine bool) need {
	model.Updated = r.From != ""
	n := need{max(g.Building(), needs.Surveying(g, r.earlier.Nodes), needs.Writing(g, tableDim).Least()), &model, nil}
	if refine {
		n.fixed = max(n.fixed, needs.Refining(g, model.Dim, 1))
	}
	return n
}

func showBytes(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

// check refuses a need that is known before the input is read.
func (n need) check(detail string) error {
	if n.at(1) > memory.Room() {
		return needs.Refuse(n.at(1), detail)
	}
	return nil
}

// plan chooses the partitions, given the outcome of reading the input, and refuses a job that no plan fits.
func (r *run) plan(reading error) error {
	tooLarge, ok := errors.AsType[unbuilt](reading)
	if reading != nil && !ok {
		return reading
	}
	n := r.need(r)
	if ok { // It may have stopped before all ids were counted.
		n.fixed = max(n.fixed, tooLarge.size.Building(), memory.Room()+1)
	}
	partitions := cmp.Or(r.Partitions, n.choose(memory.Room()))
	switch {
	case n.whole != nil && partitions > 1:
		return fault.Usage.Wrap(n.whole)
	case n.at(partitions) > memory.Room() && r.Partitions > 0 && n.model != nil:
		return needs.Refuse(n.at(partitions), fmt.Sprintf(" at --partitions %d", partitions))
	case n.at(partitions) > memory.Room():
		return needs.Refuse(n.at(partitions), "")
	case n.model != nil:
		r.manifest.Plan.Partitions = partitions
	}
	return nil
}

// announcePlan tells the user of a plan that is not the usual one, or that was asked about.
func (r *run) announcePlan(ctx context.Context) {
	if partitions := r.manifest.Plan.Partitions; partitions > 1 {
		progress.Notice(ctx, "the plan is %d partitions, two at a time in %s of memory", partitions, showBytes(memory.Overhead()+r.need(r).at(partitions)))
	} else if r.Memory > 0 {
		progress.Notice(ctx, "the plan is one partition, which fits in %s of memory", showBytes(r.Memory))
	}
}
