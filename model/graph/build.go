package graph

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/internal/radix"
)

// Edges is a batch of rows. A row of weight zero is no edge.
type Edges struct {
	Src, Dst []int32
	Weights  []float64 // Finite and not negative. Nil gives every row weight one.
	Mutual   []bool    // Nil, or for each row whether it runs both ways in a directed graph too.
}

// Repeats says what several rows for the same pair of nodes amount to.
type Repeats string

// The rules for repeats. The empty one is Sum where rows have weights, and otherwise Max.
const (
	Sum Repeats = "sum"
	Max Repeats = "max"
)

// Params configures [Build].
type Params struct {
	Directed bool    `json:"directed"`
	Repeats  Repeats `json:"repeats"`
}

// Validate reports a setting that is out of range.
func (p Params) Validate() error {
	if p.Repeats != "" && p.Repeats != Sum && p.Repeats != Max {
		return fmt.Errorf("repeats must be sum or max, not %q", p.Repeats)
	}
	return nil
}

// Tally says what became of the rows.
type Tally struct {
	Edges, Repeats, ZeroWeight int64
	WaysBack                   int64 // The edges that are only the reverse of a mutual row.
}

// Used returns the number of rows that made an edge.
func (t Tally) Used() int64 { return t.Edges - t.WaysBack }

// OverflowError reports a pair of nodes whose weights add up to more than a float64 holds.
type OverflowError struct{ Src, Dst int32 }

func (e OverflowError) Error() string {
	return fmt.Sprintf("the weights from node %d to node %d add up to infinity", e.Src, e.Dst)
}

// bucketArcs is about how many arcs are sorted together: few enough to stay in a core's cache.
const bucketArcs = 1 << 15

// Build returns the graph of the given rows, which is the same in whatever order they come.
func Build(ctx context.Context, nodes int, batches []Edges, params Params) (*Graph, Tally, error) {
	g, tally, err := newBuilder(nodes, nodes, batches, params).build(ctx)
	if back := waysBack(batches); err == nil && params.Directed && len(back) > 0 {
		var all Tally
		g, all, err = newBuilder(nodes, nodes, append(back, batches...), params).build(ctx)
		tally.Edges, tally.WaysBack = all.Edges, all.Edges-tally.Edges
	}
	return g, tally, err
}

// waysBack returns the reverse of each mutual row.
func waysBack(batches []Edges) (back []Edges) {
	for _, batch := range batches {
		var reversed Edges
		for row, both := range batch.Mutual {
			if both && batch.Src[row] != batch.Dst[row] {
				reversed.Src, reversed.Dst = append(reversed.Src, batch.Dst[row]), append(reversed.Dst, batch.Src[row])
				if batch.Weights != nil {
					reversed.Weights = append(reversed.Weights, batch.Weights[row])
				}
			}
		}
		if len(reversed.Src) > 0 {
			back = append(back, reversed)
		}
	}
	return back
}

// BuildRange returns the part of a graph of so many nodes that leaves a range of count of them. Each row is
// one arc, whose source is counted from the start of the range, as are those of the result and of an error.
func BuildRange(ctx context.Context, nodes, count int, batches []Edges, repeats Repeats) (*Graph, error) {
	g, _, err := newBuilder(nodes, count, batches, Params{Directed: true, Repeats: repeats}).build(ctx)
	return g, err
}

// build takes the rows as they are written, with no regard to which are mutual.
func (b *builder) build(ctx context.Context) (*Graph, Tally, error) {
	if err := b.distribute(ctx); err != nil {
		return nil, Tally{}, err
	}
	sorters := make([]radix.Sorter[float64], parallel.Workers())
	err := parallel.For(ctx, len(b.buckets), func(worker, i int) error {
		bucket := &b.buckets[i]
		sorters[worker].Sort(bucket.arcs, bucket.weights)
		return b.merge(bucket)
	})
	if err != nil {
		return nil, Tally{}, err
	}
	return b.assemble(ctx)
}

type builder struct {
	Params
	nodes     int // That arcs leave.
	batches   []Edges
	hasWeight bool // Whether rows have weights. Summed repeats give the graph weights too.
	nodeBits  uint // An arc is src<<nodeBits | dst.
	shift     uint // An arc's bucket is src>>shift.
	buckets   []bucket
	rows      int64
	zeros     int64
}

// bucket is the arcs that leave one range of nodes.
type bucket struct {
	arcs    []uint64
	weights []float64
	loops   int64
}

func newBuilder(all, nodes int, batches []Edges, params Params) *builder {
	b := &builder{Params: params, nodes: nodes, batches: batches, nodeBits: uint(bits.Len(uint(all)))}
	for _, batch := range batches {
		b.rows += int64(len(batch.Src))
		b.hasWeight = b.hasWeight || batch.Weights != nil
	}
	const maxBucketBits = 11 // Writing to more places at once thrashes the cache.
	sourceBits := uint(bits.Len(uint(nodes)))
	b.shift = sourceBits - min(sourceBits, maxBucketBits, uint(bits.Len64(uint64(2*b.rows/bucketArcs))))
	b.buckets = make([]bucket, nodes>>b.shift+1)
	return b
}

// distribute copies every arc into its bucket.
func (b *builder) distribute(ctx context.Context) error {
	next, zeros := make([][]int, len(b.batches)), make([]int64, len(b.batches))
	shift, nodeBits, mirror := b.shift&63, b.nodeBits&63, !b.Directed
	err := parallel.Each(ctx, len(b.batches), func(_, i int) {
		batch, counts := b.batches[i], make([]int, len(b.buckets))
		for k, src := range batch.Src {
			if batch.Weights != nil && batch.Weights[k] == 0 {
				zeros[i]++
				continue
			}
			counts[src>>shift]++
			if dst := batch.Dst[k]; mirror && dst != src {
				counts[dst>>shift]++
			}
		}
		next[i] = counts
	})
	if err != nil {
		return err
	}
	starts, total := make([]int, len(b.buckets)+1), 0
	for k := range b.buckets {
		for i := range next {
			next[i][k], total = total, total+next[i][k]
		}
		starts[k+1] = total
	}
	for _, count := range zeros {
		b.zeros += count
	}

	arcs := memory.Make[uint64](total)
	var weights []float64
	if b.hasWeight || b.Repeats == Sum {
		weights = memory.Make[float64](total)
	}
	for k := range b.buckets {
		b.buckets[k].arcs = arcs[starts[k]:starts[k+1]]
		if weights != nil {
			b.buckets[k].weights = weights[starts[k]:starts[k+1]]
		}
	}
	return parallel.Each(ctx, len(b.batches), func(_, i int) {
		batch, next := b.batches[i], next[i]
		place := func(src, dst int32, weight float64) {
			at := &next[src>>shift]
			arcs[*at] = uint64(src)<<nodeBits | uint64(dst)
			if weights != nil {
				weights[*at] = weight
			}
			*at++
		}
		for k, src := range batch.Src {
			dst, weight := batch.Dst[k], 1.0
			if batch.Weights != nil {
				weight = batch.Weights[k]
			}
			if weight != 0 {
				place(src, dst, weight)
				if mirror && dst != src {
					place(dst, src, weight)
				}
			}
		}
	})
}

func (b *builder) ends(arc uint64) (src, dst int32) {
	return int32(arc >> (b.nodeBits & 63)), int32(arc & (1<<(b.nodeBits&63) - 1))
}

// merge leaves one of each arc in a sorted bucket.
func (b *builder) merge(k *bucket) error {
	kept := 0
	for from, to := 0, 0; from < len(k.arcs); from, kept = to, kept+1 {
		arc := k.arcs[from]
		for to++; to < len(k.arcs) && k.arcs[to] == arc; {
			to++
		}
		src, dst := b.ends(arc)
		if k.arcs[kept] = arc; src == dst {
			k.loops++
		}
		if k.weights != nil {
			if k.weights[kept] = b.combine(k.weights[from:to]); k.weights[kept] > math.MaxFloat64 {
				return OverflowError{src, dst}
			}
		}
	}
	k.arcs = k.arcs[:kept]
	return nil
}

func (b *builder) combine(weights []float64) (total float64) {
	if len(weights) == 1 || b.Repeats == Max {
		return slices.Max(weights)
	}
	slices.Sort(weights) // Rounding depends on the order of a sum.
	for _, weight := range weights {
		total += weight
	}
	return total
}

func (b *builder) assemble(ctx context.Context) (*Graph, Tally, error) {
	starts, loops := make([]int64, len(b.buckets)+1), int64(0)
	for i, k := range b.buckets {
		starts[i+1] = starts[i] + int64(len(k.arcs))
		loops += k.loops
	}
	arcs := starts[len(b.buckets)]
	g := &Graph{Offsets: memory.Make[int64](b.nodes + 1), Neighbors: memory.Make[int32](int(arcs)), Directed: b.Directed}
	if b.buckets[0].weights != nil {
		g.Weights = memory.Make[float64](int(arcs))
	}
	err := parallel.Each(ctx, len(b.buckets), func(_, i int) {
		k, neighbors := b.buckets[i], g.Neighbors[starts[i]:]
		for at, arc := range k.arcs {
			src, dst := b.ends(arc)
			neighbors[at], g.Offsets[int(src)+1] = dst, starts[i]+int64(at)+1
		}
		if g.Weights != nil {
			copy(g.Weights[starts[i]:], k.weights[:len(k.arcs)])
		}
	})
	for v := range b.nodes { // A node with no arcs ends where the one before it does.
		g.Offsets[v+1] = max(g.Offsets[v+1], g.Offsets[v])
	}

	tally := Tally{Edges: arcs, ZeroWeight: b.zeros}
	if !b.Directed {
		tally.Edges = (arcs + loops) / 2
	}
	tally.Repeats = b.rows - tally.ZeroWeight - tally.Edges
	return g, tally, err
}
