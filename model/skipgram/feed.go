package skipgram

import (
	"iter"

	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/walk"
)

// piece is a stretch of one walk in a lane's nodes: the centres, within the contexts that they reach.
// The two are the same unless the walk is too long for one lane.
type piece struct{ first, from, to, end int }

// feed deals the corpus out to lanes, epoch after epoch.
type feed struct {
	*model
	next  func() (*walk.Batch, error, bool)
	stop  func()
	batch *walk.Batch
	walk  int // The next one in batch.
	dealt int // How many of its nodes have been centres.
}

func (m *model) newFeed(walks iter.Seq2[*walk.Batch, error]) *feed {
	f := &feed{model: m, batch: new(walk.Batch)}
	f.next, f.stop = iter.Pull2(func(yield func(*walk.Batch, error) bool) {
		for range m.epochs {
			for batch, err := range walks {
				if !yield(batch, err) {
					return
				}
			}
		}
	})
	return f
}

// deal fills a lane with the next walks, and returns how many centres they have.
func (f *feed) deal(lane *schedule.Lane) (tokens int, err error) {
	if lane.Work == nil {
		lane.Work = new(laneWalks)
	}
	l := lane.Work.(*laneWalks)
	l.nodes, l.pieces = l.nodes[:0], l.pieces[:0]
	for tokens < laneTokens {
		if f.walk == f.batch.Len() {
			batch, err, ok := f.next()
			if !ok || err != nil {
				return tokens, err
			}
			f.batch, f.walk = batch, 0
			continue
		}
		nodes := f.batch.Walk(f.walk)
		from, to := f.dealt, min(len(nodes), f.dealt+laneTokens)
		if len(nodes) > 1 {
			first, end := max(0, from-f.Window), min(len(nodes), to+f.Window)
			shift := len(l.nodes) - first
			l.pieces = append(l.pieces, piece{first + shift, from + shift, to + shift, end + shift})
			l.nodes = append(l.nodes, nodes[first:end]...)
			tokens += to - from
		}
		if f.dealt = to; to == len(nodes) {
			f.walk, f.dealt = f.walk+1, 0
		}
	}
	return tokens, nil
}

// mostLaneRows bounds the distinct rows that a lane uses: two for each of its nodes, and the fresh
// negatives of each step. A step has at least two centres, but for the last of a long walk.
func (m *model) mostLaneRows() int {
	centres := 2 * laneTokens
	return 2*(centres+4*m.Window) + (centres/2+1)*fresh + m.ring + group
}
