// Package role gives the nodes of separate graphs comparable vectors.
//
// Skip-gram over node ids would give each graph an unrelated space. So it is trained over roles, which all
// graphs share (as in Ahmed et al., "Learning Role-based Graph Embeddings", 2018). A node has several
// roles, and its vector is the mean of theirs.
package role

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/random"
)

// A node has a role at each depth of each scale. At depth zero, the coarse role is its label if there are
// labels, and otherwise its degree. The fine role has its label, its degree and the number of its triangles,
// which no depth could see. Each further depth adds how many neighbours have each role of the depth before
// (Weisfeiler and Lehman, 1968).
//
// Counts are put in bins. Fine bins tell small graphs apart, and coarse ones let large graphs have roles
// in common, as the levels of a pyramid match do (Grauman and Darrell, ICCV 2005).
const (
	depths = 3

	// PerNode is the number of roles that a node has.
	PerNode = 2 * depths
)

// scale is how many of a count's highest bits are kept.
type scale int

const (
	coarse scale = 1 // Octaves.
	fine   scale = 3 // Exact up to 8, and within a quarter beyond.
)

func (s scale) bin(count int64) int64 {
	dropped := max(bits.Len64(uint64(count))-int(s), 0)
	return count >> dropped << dropped
}

const nodesPerTask = 1 << 12

// Of returns the roles of the nodes of s as hashes: the coarse ones by depth, and then the fine ones.
// They do not depend on how nodes are named.
func Of(ctx context.Context, s *collection.Set) ([][]int64, error) {
	roles := make([][]int64, PerNode)
	for i := range roles {
		roles[i] = make([]int64, s.Nodes())
	}
	triangles, err := countTriangles(ctx, s.Graph)
	if err != nil {
		return nil, err
	}
	entering := make([]int64, s.Nodes())
	for _, v := range s.Neighbors {
		entering[v]++
	}
	for v := range s.Nodes() {
		leaving := s.Offsets[v+1] - s.Offsets[v]
		if roles[0][v] = join(coarse.bin(leaving), coarse.bin(entering[v])); s.Labels != nil {
			roles[0][v] = join(s.Labels[v], -1)
		}
		// Triangles grow as the square of the degree, so their bins are wider.
		roles[depths][v] = join(join(join(roles[0][v], fine.bin(leaving)), fine.bin(entering[v])), (fine - 1).bin(triangles[v]))
	}
	for depth := 1; depth < depths && err == nil; depth++ {
		err = parallel.Ranges(ctx, s.Nodes(), nodesPerTask, func(_, from, to int) {
			coarse.deepen(s.Graph, roles[depth-1], roles[depth], int32(from), int32(to))
			fine.deepen(s.Graph, roles[depths+depth-1], roles[depths+depth], int32(from), int32(to))
		})
	}
	return roles, err
}

// deepen sets the deeper roles of the nodes from from up to to.
func (s scale) deepen(g *graph.Graph, roles, deeper []int64, from, to int32) {
	var around []int64
	for v := from; v < to; v++ {
		around = around[:0]
		for _, next := range g.From(v) {
			around = append(around, roles[next])
		}
		if g.Weighted() && len(around) > 0 {
			total := alias.Sum(g.WeightsFrom(v))
			for k, weight := range g.WeightsFrom(v) { // By octaves around the node's mean, so the unit does not matter.
				_, octave := math.Frexp(total.Share(weight) * float64(len(around)) * math.Sqrt2)
				around[k] = join(around[k], int64(max(octave, -2)))
			}
		}
		slices.Sort(around)
		role := join(roles[v], -1)
		for first, end := 0, 0; first < len(around); first = end {
			for end < len(around) && around[end] == around[first] {
				end++
			}
			role = join(join(role, around[first]), s.bin(int64(end-first)))
		}
		deeper[v] = role
	}
}

func join(a, b int64) int64 { return int64(random.Mix(random.Mix(uint64(a)) + uint64(b))) }
