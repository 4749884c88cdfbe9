package cluster

import (
	"slices"

	"github.com/walkbeam/walkbeam/model/graph"
)

// Modularity returns the share of a graph's weight that lies within clusters, less the share expected
// from the degrees alone (Newman and Girvan, 2004; with direction, Leicht and Newman, 2008). clusters has
// a number below count for each node, or a negative one for a node in no cluster.
func Modularity(g *graph.Graph, clusters []int32, count int) (modularity float64) {
	if len(g.Neighbors) == 0 {
		return 0
	}
	unit := 1.0
	if g.Weighted() {
		unit = slices.Max(g.Weights) // Keeps the sums finite.
	}
	var total, within float64
	leaving, entering := make([]float64, count), make([]float64, count)
	for v, from := range clusters {
		for i, u := range g.From(int32(v)) {
			weight, to := 1.0, clusters[u]
			if g.Weighted() {
				weight = g.WeightsFrom(int32(v))[i] / unit
			}
			if int(u) == v && !g.Directed {
				weight *= 2 // A loop has one arc and two ends.
			}
			if total += weight; from >= 0 {
				leaving[from] += weight
			}
			if to >= 0 {
				entering[to] += weight
			}
			if to >= 0 && to == from {
				within += weight
			}
		}
	}
	for c := range count {
		modularity -= leaving[c] / total * entering[c] / total
	}
	return modularity + within/total
}
