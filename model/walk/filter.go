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
type arcFilter []uint64

func newArcFilter(ctx context.Context, g *graph.Graph) (arcFilter, error) {
	f := arcFilter(memory.Make[uint64](len(g.Neighbors)/8 + 1))
	return f, parallel.Ranges(ctx, g.Nodes(), nodesPerTask, func(_, from, to int) {
		for v := from; v < to; v++ {
			neighbors := g.From(int32(v))
			for _, node := range neighbors {
				word, bits := place(g.Offsets[v], int32(len(neighbors)), node)
				atomic.OrUint64(&f[word], bits) // Two ranges can share a word.
			}
		}
	})
}

// place returns the word and the bits in it that stand for an arc to node, among the count arcs
// from first on.
func place(first int64, count, node int32) (word int64, bits uint64) {
	hash := (uint64(node) ^ uint64(first)<<32) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93
	arc := first + int64((hash>>32)*uint64(count)>>32)
	return arc >> 3, 1<<(hash>>14&63) | 1<<(hash>>20&63) | 1<<(hash>>26&63)
}
