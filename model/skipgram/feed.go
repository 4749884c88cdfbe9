package skipgram

import (
	"iter"

	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/partition"
	"github.com/walkbeam/walkbeam/model/training"
)

const laneTokens = 160

// feed deals a bucket's part of the corpus out to lanes. A lane gets the next centres, and just the
// contexts within a window of them, so that it does not matter where passages end.
type feed struct {
	*method
	next func() (Passage, error, bool)
	stop func()

	Passage
	together        bool  // Whether the centres are the contexts.
	centre, context int   // The first of each that may still be dealt.
	skip, left      int64 // Centres.
}

// newFeed deals the centres of a bucket's examples.
func (m *method) newFeed(b training.Bucket) *feed {
	centres, contexts, tokens := b.Blocks[0].Partition, b.Blocks[1].Partition, int64(0) // In one epoch.
	for _, count := range partition.Take(m.Layout, m.corpus.Counts, centres) {
		tokens += count
	}
	from, to := b.Examples.Of(tokens * int64(m.epochs))
	f := &feed{method: m, together: centres == contexts, skip: from % max(tokens, 1), left: to - from}
	f.next, f.stop = iter.Pull2(func(yield func(Passage, error) bool) {
		for epoch, first := from/tokens, from%tokens; epoch*tokens < to; epoch, first = epoch+1, 0 {
			for passage, err := range m.passages(centres, contexts, first) {
				if !yield(passage, err) {
					return
				}
			}
		}
	})
	return f
}

// deal fills a lane, and returns how many centres of the corpus that took.
func (f *feed) deal(lane *schedule.Lane) (taken int, err error) {
	if lane.Work == nil {
		lane.Work = new(Passage)
	}
	l, free := lane.Work.(*Passage), int32(0)
	l.Centres.Reset()
	l.Contexts.Reset()
	for f.left > 0 && !f.full(l) {
		if f.centre == len(f.Centres.Rows) {
			if ok, err := f.turn(); !ok || err != nil {
				return taken, err
			}
			continue
		}
		window, from := int32(f.Window), f.centre
		low := f.Centres.Places[from] - window
		for f.context < len(f.Contexts.Places) && f.Contexts.Places[f.context]-low < 0 {
			f.context++
		}
		if end := from + int(min(f.left, int64(len(f.Centres.Rows)-from))); f.together {
			f.takeAll(l, end, free-low)
		} else {
			f.takePaired(l, end, free-low)
		}
		if count := len(l.Centres.Places); count > 0 {
			free = l.Centres.Places[count-1] + window + 1
		}
		taken, f.left = taken+f.centre-from, f.left-int64(f.centre-from)
	}
	return taken, nil
}

// turn goes on to the next passage, and reports whether there is one.
func (f *feed) turn() (ok bool, err error) {
	f.Passage, err, ok = f.next()
	f.centre, f.context = int(min(max(f.skip-f.First, 0), int64(len(f.Centres.Rows)))), 0
	if f.centre < len(f.Centres.Rows) {
		f.skip = 0
	}
	return ok, err
}

func (f *feed) full(l *Passage) bool {
	return len(l.Centres.Rows) == laneTokens || len(l.Contexts.Rows) >= 2*(laneTokens+f.Window)
}

// takeAll adds centres before end to a lane, where each is a context too.
func (f *feed) takeAll(l *Passage, end int, shift int32) {
	end = min(end, f.centre+laneTokens-len(l.Centres.Rows))
	last, places := end, f.Contexts.Places
	for last < len(places) && places[last]-places[end-1] <= int32(f.Window) {
		last++
	}
	l.Centres.extend(f.Centres, f.centre, end, shift)
	l.Contexts.extend(f.Contexts, f.context, last, shift)
	f.centre = end
}

// takePaired adds the centres before end that have a context to a lane.
func (f *feed) takePaired(l *Passage, end int, shift int32) {
	window, places, next := int32(f.Window), f.Contexts.Places, f.context
	for ; f.centre < end && !f.full(l); f.centre++ {
		place := f.Centres.Places[f.centre]
		for ; next < len(places) && places[next]-place <= window; next++ {
			if place-places[next] <= window {
				l.Contexts.Rows, l.Contexts.Places = append(l.Contexts.Rows, f.Contexts.Rows[next]), append(l.Contexts.Places, places[next]+shift)
			}
		}
		if next > 0 && place-places[next-1] <= window {
			l.Centres.Rows, l.Centres.Places = append(l.Centres.Rows, f.Centres.Rows[f.centre]), append(l.Centres.Places, place+shift)
		}
	}
}

// mostLaneRows bounds the distinct rows that a lane uses: its centres, its contexts and its negatives.
func (m *method) mostLaneRows() int {
	return laneTokens + 2*laneTokens + 4*m.Window + laneTokens/group*m.fresh + m.ring + group
}
