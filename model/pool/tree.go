package pool

import (
	"math"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/internal/radix"
)

// Hierarchical sets vector to the root of a tree of clusters over g's nodes. A cluster's vector is the sum
// of its k parts divided by √k, which keeps the length of unrelated parts and lets like ones add up.
// So a small cluster counts for more than its share of the nodes.
//
// At each level, every cluster joins the neighbour that it is most strongly tied to (Sarfraz, Sharma and
// Stiefelhagen, CVPR 2019), by the weight between them over the product of their total weights (Bonald
// et al., "Hierarchical Graph Clustering using Node Pair Sampling", 2018). It joins all that are tied
// for the first place, so the tree does not depend on how nodes or clusters are numbered.
func (p *Pooler) Hierarchical(vector []float32, g collection.View) {
	weights, t := p.equal(g, 1), &p.tree
	for t.start(g); len(t.links) > 0; {
		parts := t.join()
		for v, cluster := range t.clusters {
			weights[v] /= math.Sqrt(float64(parts[cluster]))
		}
	}
	for v := range weights { // What is left has no edges between it, and makes up the root.
		weights[v] /= math.Sqrt(float64(len(t.volumes)))
	}
	p.combine(vector, g, weights)
}

// tree is one level of the clustering.
type tree struct {
	clusters []int32   // Of each node.
	volumes  []float64 // For each cluster, the weight of all arcs at its nodes.
	links    []uint64  // Pairs of clusters with arcs between them, the lower in the high half.
	weights  []float64 // Of those arcs.

	best           []float64
	parents, parts []int32
	sorter         radix.Sorter[float64]
}

func pair(a, b int32) uint64 { return uint64(min(a, b))<<32 | uint64(max(a, b)) }

func unpair(link uint64) (a, b int32) { return int32(link >> 32), int32(link) }

// start makes each node a cluster. Arcs count whatever their direction.
func (t *tree) start(g collection.View) {
	t.clusters, t.links, t.weights = t.clusters[:0], t.links[:0], t.weights[:0]
	t.volumes = append(t.volumes[:0], make([]float64, g.Nodes())...)
	largest := 0.0
	for arc := g.Offsets[g.First]; g.Weighted() && arc < g.Offsets[g.End]; arc++ {
		largest = max(largest, g.Weights[arc])
	}
	for v := range int32(g.Nodes()) {
		t.clusters = append(t.clusters, v)
		for k, next := range g.From(g.First + v) {
			weight := 1.0
			if g.Weighted() { // Scaled so that no sum overflows and no product underflows.
				weight = max(g.WeightsFrom(g.First + v)[k]/largest, 1e-100)
			}
			t.links, t.weights = append(t.links, pair(v, next-g.First)), append(t.weights, weight)
			t.volumes[v] += weight
			t.volumes[next-g.First] += weight
		}
	}
	t.mergeLinks()
}

// mergeLinks leaves one link for each pair of different clusters.
func (t *tree) mergeLinks() {
	t.sorter.Sort(t.links, t.weights)
	kept := 0
	for i, link := range t.links {
		if a, b := unpair(link); a == b {
			continue
		}
		if kept > 0 && t.links[kept-1] == link {
			t.weights[kept-1] += t.weights[i]
		} else {
			t.links[kept], t.weights[kept], kept = link, t.weights[i], kept+1
		}
	}
	t.links, t.weights = t.links[:kept], t.weights[:kept]
}

// join goes up one level, which at least halves the clusters that have links. It returns how many parts
// each new cluster has.
func (t *tree) join() []int32 {
	const tie = 1 - 1e-9 // Sums of weights differ in their last bits by their order.
	strength := func(i int) float64 {
		a, b := unpair(t.links[i])
		return t.weights[i] / (t.volumes[a] * t.volumes[b])
	}
	t.best, t.parents = append(t.best[:0], make([]float64, len(t.volumes))...), t.parents[:0]
	for cluster := range t.volumes {
		t.parents = append(t.parents, int32(cluster))
	}
	for i, link := range t.links {
		a, b := unpair(link)
		t.best[a], t.best[b] = max(t.best[a], strength(i)), max(t.best[b], strength(i))
	}
	for i, link := range t.links {
		if a, b := unpair(link); strength(i) >= tie*min(t.best[a], t.best[b]) {
			a, b = t.root(a), t.root(b)
			t.parents[max(a, b)] = min(a, b)
		}
	}

	// A parent comes before its children, so one pass turns parents into the numbers of the new clusters.
	t.parts = t.parts[:0]
	for cluster, parent := range t.parents {
		volume, number := t.volumes[cluster], t.parents[parent]
		if int(parent) == cluster {
			number, t.parts = int32(len(t.parts)), append(t.parts, 0)
			t.volumes[number] = 0
		}
		t.parents[cluster] = number
		t.parts[number]++
		t.volumes[number] += volume
	}
	t.volumes = t.volumes[:len(t.parts)]
	for v, cluster := range t.clusters {
		t.clusters[v] = t.parents[cluster]
	}
	for i, link := range t.links {
		a, b := unpair(link)
		t.links[i] = pair(t.parents[a], t.parents[b])
	}
	t.mergeLinks()
	return t.parts
}

func (t *tree) root(cluster int32) int32 {
	for t.parents[cluster] != cluster {
		t.parents[cluster] = t.parents[t.parents[cluster]]
		cluster = t.parents[cluster]
	}
	return cluster
}
