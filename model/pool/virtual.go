package pool

import (
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/skipgram"
)

const (
	fitSteps     = 32
	sharedNoises = 124 // The commonest rows are negatives of every graph.
)

// Virtual embeds a node that is joined to all nodes of a graph (Li, Tarlow, Brockschmidt and Zemel, ICLR 2016)
// among vectors that are already trained and of length at most one. They stay fixed, so any number of
// graphs can be embedded apart and still be compared.
//
// The node's vector descends skip-gram's loss. Its contexts are not sampled: the share that each node has
// in the windows of walks from it is worked out. Virtual is not safe for concurrent use.
type Virtual struct {
	nodes  Nodes
	params skipgram.Params
	noise  []float64 // Each row's share of the negatives.

	here, next, visits []float64 // For each node.
	pulls              []float64 // Each row's share of the contexts.
	targets            []int32   // The rows that pull or push.
	window             kernel.Window
}

// NewVirtual takes how often each row of the vectors occurs, in descending order.
func NewVirtual(nodes Nodes, counts []int64, params skipgram.Params) *Virtual {
	f := &Virtual{nodes: nodes, params: params, pulls: make([]float64, len(counts))}
	for _, count := range counts {
		f.noise = append(f.noise, math.Pow(float64(count+1), 0.75)) // The power of Mikolov et al.
	}
	total := alias.Sum(f.noise)
	for row, weight := range f.noise {
		f.noise[row] = total.Share(weight)
	}
	return f
}

// Embed sets vector to that of g's virtual node.
func (f *Virtual) Embed(vector []float32, g collection.View) {
	if clear(vector); g.Nodes() == 0 {
		return
	}
	f.spread(g)
	f.targets = f.targets[:0]
	for row := range min(sharedNoises, len(f.noise)) {
		f.targets = append(f.targets, int32(row))
	}
	for k, row := range f.nodes.rowsOf(g) {
		if f.pulls[row] == 0 && int(row) >= sharedNoises {
			f.targets = append(f.targets, row)
		}
		f.pulls[row] += f.visits[k/f.nodes.Each] / float64(f.nodes.Each)
	}
	slices.Sort(f.targets)
	f.fit(vector)
	for _, row := range f.targets {
		f.pulls[row] = 0
	}
}

// spread sets each node's share of the virtual node's contexts. As in skip-gram, a context at distance d
// counts Window+1-d times. A walk that goes back to the virtual node starts a window of its own.
func (f *Virtual) spread(g collection.View) {
	n := g.Nodes()
	f.here, f.next, f.visits = slices.Grow(f.here[:0], n)[:n], slices.Grow(f.next[:0], n)[:n], slices.Grow(f.visits[:0], n)[:n]
	for v := range n {
		f.here[v], f.visits[v] = 1, 0
	}
	var all float64
	for times := f.params.Window; times > 0; times-- {
		clear(f.next)
		for v, chance := range f.here {
			f.visits[v], all = f.visits[v]+float64(times)*chance, all+float64(times)*chance
			neighbors := g.From(g.First + int32(v))
			each := chance / float64(len(neighbors)+1) // The edge to the virtual node weighs as the mean arc does.
			if !g.Weighted() || len(neighbors) == 0 {
				for _, next := range neighbors {
					f.next[next-g.First] += each
				}
				continue
			}
			weights := g.WeightsFrom(g.First + int32(v))
			total := alias.Sum(weights)
			for k, next := range neighbors {
				f.next[next-g.First] += each * float64(len(neighbors)) * total.Share(weights[k])
			}
		}
		f.here, f.next = f.next, f.here
	}
	for v := range f.visits {
		f.visits[v] /= all
	}
}

// fit takes a fixed number of Nesterov's steps from zero. The loss is convex, and stopping early keeps the vector short.
func (f *Virtual) fit(vector []float32) {
	const centres = 1 // The virtual node is every centre of the window: the first is pulled and the second pushed.
	vectors, w := f.nodes.Vectors, &f.window
	count := (len(f.targets) + kernel.Group - 1) / kernel.Group * kernel.Group
	w.Stride, w.Rate = vectors.Stride(), 4/float32(1+f.params.Negatives) // The inverse of the loss's greatest curvature.
	w.Rows = append(w.Rows[:0], make([]float32, (centres+count)*w.Stride)...)
	w.Gradients = slices.Grow(w.Gradients[:0], count)[:count]
	w.Weights, w.Targets = append(w.Weights[:0], make([][kernel.Group]float32, count)...), w.Targets[:0]
	w.Centres = [kernel.Group]kernel.Vector{{Scale: 1}, {Scale: 1}, {Scale: 1}, {Scale: 1}}
	rows := matrix.Matrix{Dim: vectors.Dim, Values: w.Rows}
	for k := range count {
		w.Targets = append(w.Targets, kernel.Vector{Row: int32(centres + k), Scale: fixed})
	}
	for k, row := range f.targets {
		w.Weights[k][0], w.Weights[k][1] = float32(f.pulls[row]), -float32(f.noise[row]*float64(f.params.Negatives))
		kernel.Active.Combine(rows.Padded(centres+k), vectors.Values, w.Stride, f.targets[k:k+1], []float32{1 / fixed})
	}
	ahead := rows.Row(0)
	for step := range fitSteps {
		kernel.Active.Step(w)
		momentum := float32(step) / float32(step+3)
		for i, x := range ahead {
			ahead[i], vector[i] = x+momentum*(x-vector[i]), x
		}
	}
}

// fixed is a [kernel.Vector] scale so small that steps leave the vector where it is.
const fixed = 0x1p-16
