package role

import (
	"context"
	"sync/atomic"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/graph"
)

// countTriangles returns the number of triangles at each node, whatever the direction of their edges.
// Each edge is turned towards its end of higher degree, so that a hub's list is never searched (Chiba
// and Nishizeki, 1985).
func countTriangles(ctx context.Context, g *graph.Graph) ([]int64, error) {
	degrees := make([]int32, g.Nodes())
	for v := range int32(g.Nodes()) {
		for _, next := range g.From(v) {
			degrees[v]++
			degrees[next]++
		}
	}
	room := len(g.Neighbors)
	if !g.Directed {
		room /= 2
	}
	upward := graph.Edges{Src: make([]int32, 0, room), Dst: make([]int32, 0, room)}
	for v := range int32(g.Nodes()) {
		for _, next := range g.From(v) {
			if degrees[v] < degrees[next] || degrees[v] == degrees[next] && v < next {
				upward.Src, upward.Dst = append(upward.Src, v), append(upward.Dst, next)
			} else if g.Directed && v != next {
				upward.Src, upward.Dst = append(upward.Src, next), append(upward.Dst, v)
			}
		}
	}
	up, _, err := graph.Build(ctx, g.Nodes(), []graph.Edges{upward}, graph.Params{Directed: true})
	if err != nil {
		return nil, err
	}
	triangles := make([]int64, g.Nodes())
	return triangles, parallel.Ranges(ctx, g.Nodes(), nodesPerTask/16, func(_, from, to int) {
		var shared []int64 // The triangles that the node has with each of its higher neighbours.
		for v := int32(from); v < int32(to); v++ {
			higher, total := up.From(v), int64(0)
			shared = append(shared[:0], make([]int64, len(higher))...)
			for k, next := range higher {
				theirs := up.From(next)
				for i, j := 0, 0; i < len(higher) && j < len(theirs); {
					switch {
					case higher[i] < theirs[j]:
						i++
					case higher[i] > theirs[j]:
						j++
					default:
						shared[i]++
						shared[k]++
						total, i, j = total+1, i+1, j+1
					}
				}
			}
			if total > 0 {
				atomic.AddInt64(&triangles[v], total)
				for k, next := range higher {
					atomic.AddInt64(&triangles[next], shared[k])
				}
			}
		}
	})
}
