package line

import (
	"slices"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
)

// sampler steps along arcs in proportion to their weight. With sources drawn by degree, which is a sum
// of weights, that draws arcs by weight.
type sampler struct {
	*graph.Graph
	arcs []alias.Entry // Nil without weights.
}

// degrees returns the weight that leaves each node and that enters it, in a unit in which no sum
// overflows and no arc rounds to nothing.
func degrees(g *graph.Graph) (out, in []float64) {
	const least = 1e-100
	weight := func(int64) float64 { return 1 }
	if g.Weighted() {
		largest := slices.Max(g.Weights)
		weight = func(arc int64) float64 { return max(g.Weights[arc]/largest, least) }
	}
	out = make([]float64, g.Nodes())
	if in = out; g.Directed {
		in = make([]float64, g.Nodes())
	}
	for v := range out {
		for arc := g.Offsets[v]; arc < g.Offsets[v+1]; arc++ {
			if out[v] += weight(arc); g.Directed {
				in[g.Neighbors[arc]] += weight(arc)
			}
		}
	}
	return out, in
}

// draws is one thread's scratch space for drawing. Each loop over it fetches what the next one reads.
type draws struct {
	sampler
	sources, targets, further []int64
	places                    []int
	starts, picked            []int64
	coins                     []uint32
}

// draw fills targets with so many neighbours of each of sources.
func (d *draws) draw(stream *random.Stream, each int) {
	d.targets = memory.Resize(d.targets, len(d.sources)*each)
	for i, source := range d.sources {
		for k := range each {
			d.targets[i*each+k] = source
		}
	}
	d.step(stream, d.targets)
}

// widen moves some targets of sources with few arcs one step further. So it draws from the
// neighbours' neighbours, which the paper adds to such nodes (section 4.3), with no edges stored.
func (d *draws) widen(stream *random.Stream) {
	each := len(d.targets) / len(d.sources)
	d.further, d.places = d.further[:0], d.places[:0]
	for i, source := range d.sources {
		chance := widening(d.Offsets[source+1] - d.Offsets[source])
		for at := i * each; chance > 0 && at < (i+1)*each; at++ {
			if stream.Float64() < chance {
				d.further, d.places = append(d.further, d.targets[at]), append(d.places, at)
			}
		}
	}
	d.step(stream, d.further)
	for i, at := range d.places {
		if d.further[i] != d.sources[at/each] {
			d.targets[at] = d.further[i]
		}
	}
}

// widening returns the chance of a second step from a source with so many arcs.
func widening(arcs int64) float64 {
	const most, enoughArcs = 0.5, 50
	return most * max(0, 1-float64(arcs)/enoughArcs)
}

// step replaces each node with a neighbour drawn by weight. A node with no arcs stays.
func (d *draws) step(stream *random.Stream, nodes []int64) {
	const stays = -1
	d.starts, d.picked, d.coins = memory.Resize(d.starts, len(nodes)), memory.Resize(d.picked, len(nodes)), memory.Resize(d.coins, len(nodes))
	starts, picked, coins := d.starts, d.picked, d.coins
	kernel.Fetch(d.Offsets, nodes)
	for i, node := range nodes {
		start, end := d.Offsets[node], d.Offsets[node+1]
		column, coin := alias.Column(stream.Uint64(), int(end-start))
		if starts[i], picked[i], coins[i] = start, start+int64(column), coin; start == end {
			starts[i] = stays
		}
	}
	if d.arcs != nil {
		kernel.Fetch(d.arcs, picked)
		for i, start := range starts {
			if start != stays {
				picked[i] = start + int64(d.arcs[picked[i]].Pick(int(picked[i]-start), coins[i]))
			}
		}
	}
	kernel.Fetch(d.Neighbors, picked)
	for i, start := range starts {
		if start != stays {
			nodes[i] = int64(d.Neighbors[picked[i]])
		}
	}
}
