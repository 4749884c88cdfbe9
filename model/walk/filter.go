package walk

import (
	"context"
	"sync/atomic"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/graph"
)

// arcFilter is a Bloom filter of each node's neighbours, at one byte per arc. It rules out about 19
// in 20 absent arcs with one memory access, where a search of a hub's list takes many.
type arcFilter struct {
	words []uint64
	shift uint // From an arc to its word. More than 3 saves memory, and rules out fewer.
}

func newArcFilter(ctx context.Context, g *graph.Graph, spare int64) (arcFilter, error) {
	f := arcFilter{shift: 3}
	for int64(len(g.Neighbors)>>f.shift) > max(spare/8, 0) {
		f.shift++
	}
	f.words = memory.Make[uint64](len(g.Neighbors)>>f.shift + 1)
	return f, parallel.Ranges(ctx, g.Nodes(), nodesPerTask, func(_, from, to int) {
		for v := from; v < to; v++ {
			neighbors := g.From(int32(v))
			for _, node := range neighbors {
				word, bits := f.place(g.Offsets[v], int32(len(neighbors)), node)
				atomic.OrUint64(&f.words[word], bits) // Two ranges can share a word.
			}
		}
	})
}

// place returns the word and the bits in it that stand for an arc to node, among the count arcs
// from first on.
func (f arcFilter) place(first int64, count, node int32) (word int64, bits uint64) {
	hash := (uint64(node) ^ uint64(first)<<32) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93
	arc := first + int64((hash>>32)*uint64(count)>>32)
	return arc >> (f.shift & 63), 1<<(hash>>14&63) | 1<<(hash>>20&63) | 1<<(hash>>26&63)
}
