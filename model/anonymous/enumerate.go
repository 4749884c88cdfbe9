package anonymous

import (
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/flock"
)

const unvisited = MaxLength

// enumerator follows every walk of a graph, depth first.
type enumerator struct {
	completions []flock.Completions

	walks, longer []int64 // From each node, of some length and of one step more.

	// The graph, numbered from zero and with a loop at each dead end.
	starts []int
	arcs   []arc

	labels  []uint8 // Of the nodes in the walk so far.
	chances []float64
	ctx     context.Context
}

type arc struct {
	to     int32
	chance float64
}

// hasMoreWalks reports whether g has more walks than limit. Following a walk costs about as much as drawing one.
func (e *enumerator) hasMoreWalks(g collection.View, limit int64) bool {
	if int64(g.Nodes()) > limit || g.Arcs() > limit {
		return true
	}
	e.walks, e.longer = slices.Grow(e.walks[:0], g.Nodes())[:g.Nodes()], slices.Grow(e.longer[:0], g.Nodes())[:g.Nodes()]
	for v := range e.walks {
		e.walks[v] = 1
	}
	for range len(e.completions) - 1 {
		var total int64
		for v := range e.longer {
			var count int64
			for _, next := range g.From(g.First + int32(v)) {
				count = min(count+e.walks[next-g.First], limit+1)
			}
			e.longer[v] = max(count, 1)
			if total += e.longer[v]; total > limit {
				return true
			}
		}
		e.walks, e.longer = e.longer, e.walks
	}
	return false
}

// enumerate adds each pattern's probability to chances.
func (e *enumerator) enumerate(ctx context.Context, g collection.View, chances []float64) error {
	e.load(g)
	e.ctx, e.chances = ctx, chances
	for v := range g.Nodes() {
		e.labels[v] = 0
		e.extend(int32(v), 1, 0, 0, 1/float64(g.Nodes()))
		e.labels[v] = unvisited
	}
	for pattern, chance := range chances {
		chances[pattern] = min(chance, 1) // Rounding can pass it.
	}
	return context.Cause(ctx)
}

func (e *enumerator) load(g collection.View) {
	e.starts, e.arcs, e.labels = append(e.starts[:0], 0), e.arcs[:0], e.labels[:0]
	for v := g.First; v < g.End; v++ {
		neighbors := g.From(v)
		switch {
		case len(neighbors) == 0:
			e.arcs = append(e.arcs, arc{v - g.First, 1})
		case g.Weighted():
			total := alias.Sum(g.WeightsFrom(v))
			for k, weight := range g.WeightsFrom(v) {
				e.arcs = append(e.arcs, arc{neighbors[k] - g.First, total.Share(weight)})
			}
		default:
			for _, next := range neighbors {
				e.arcs = append(e.arcs, arc{next - g.First, 1 / float64(len(neighbors))})
			}
		}
		e.starts, e.labels = append(e.starts, len(e.arcs)), append(e.labels, unvisited)
	}
}

// extend follows all walks on from v, which is just before the given position of a walk that has this chance.
// The conversions to float64 forbid fused multiply-adds, so that every processor rounds alike.
func (e *enumerator) extend(v int32, position int, highest uint8, pattern uint32, chance float64) {
	labels, arcs, left := e.labels, e.arcs[e.starts[v]:e.starts[v+1]], len(e.completions)-position
	if left == 1 {
		for _, last := range arcs {
			e.chances[pattern+uint32(min(labels[last.to], highest+1))] += float64(chance * last.chance)
		}
		return
	}
	if left > 3 && e.ctx.Err() != nil {
		return
	}
	skipped := e.completions[position][highest%16]
	for _, a := range arcs {
		before := labels[a.to]
		label := min(before, highest+1)
		labels[a.to] = label
		pattern, highest, chance := pattern+uint32(label)*skipped, max(highest, label), chance*a.chance
		if left > 2 {
			e.extend(a.to, position+1, highest, pattern, chance)
		} else { // As above, without a call for each.
			for _, last := range e.arcs[e.starts[a.to]:e.starts[a.to+1]] {
				e.chances[pattern+uint32(min(labels[last.to], highest+1))] += float64(chance * last.chance)
			}
		}
		labels[a.to] = before
	}
}
