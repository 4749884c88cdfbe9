// Package pool turns the vectors of a graph's nodes into one vector for the graph.
package pool

import (
	"slices"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Nodes is a vector for each node of a set: that of node v is the mean of the rows Rows[v*Each:][:Each] of Vectors.
type Nodes struct {
	Vectors matrix.Matrix
	Rows    []int32
	Each    int
}

func (n Nodes) rowsOf(g collection.View) []int32 {
	return n.Rows[int(g.First)*n.Each : int(g.End)*n.Each]
}

// Pooler pools one graph after another. It is not safe for concurrent use. A graph with no nodes gets the zero vector.
type Pooler struct {
	nodes   Nodes
	weights []float64 // Of each node of the graph.
	factors [rowsAtOnce]float32
	partial []float32
	total   []float64
	tree    tree
}

// rowsAtOnce is how many rows are added in float32. Longer sums would lose the small terms.
const rowsAtOnce = 256

// New returns a pooler of the given vectors.
func New(nodes Nodes) *Pooler {
	return &Pooler{nodes: nodes, partial: make([]float32, nodes.Vectors.Stride()), total: make([]float64, nodes.Vectors.Dim)}
}

// Sum sets vector to the sum of the vectors of g's nodes.
func (p *Pooler) Sum(vector []float32, g collection.View) { p.combine(vector, g, p.equal(g, 1)) }

// Mean sets vector to the mean of the vectors of g's nodes.
func (p *Pooler) Mean(vector []float32, g collection.View) {
	p.combine(vector, g, p.equal(g, 1/float64(g.Nodes())))
}

func (p *Pooler) equal(g collection.View, weight float64) []float64 {
	p.weights = p.weights[:0]
	for range g.Nodes() {
		p.weights = append(p.weights, weight)
	}
	return p.weights
}

// combine sets vector to a weighted sum of the vectors of g's nodes.
func (p *Pooler) combine(vector []float32, g collection.View, weights []float64) {
	clear(p.total)
	n, done := p.nodes, 0
	for rows := range slices.Chunk(n.rowsOf(g), rowsAtOnce) {
		for k, row := range rows {
			_ = n.Vectors.Values[int(row)*len(p.partial)] // The kernel checks no bounds.
			p.factors[k] = float32(weights[(done+k)/n.Each])
		}
		kernel.Active.Combine(p.partial, n.Vectors.Values, len(p.partial), rows, p.factors[:])
		for i := range p.total {
			p.total[i] += float64(p.partial[i])
		}
		done += len(rows)
	}
	for i, sum := range p.total {
		vector[i] = float32(sum / float64(n.Each))
	}
}
