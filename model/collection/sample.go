package collection

import "github.com/walkbeam/walkbeam/model/graph"

// sampleSize is the nodes and arcs that fill a [Sample].
const sampleSize = 1 << 21

// Sample is the first graphs of a collection, which are a random choice as they are in order of [Hash].
// What all graphs share is learned from it, so that learning takes bounded time. The zero value is empty.
type Sample struct{ Set }

// Full reports whether the sample takes no more graphs.
func (s *Sample) Full() bool { return s.Graph != nil && s.Nodes()+len(s.Neighbors) >= sampleSize }

// Add copies the structure and labels of graphs from the start of from, until the sample is full.
// Sets must be added in the order of their graphs.
func (s *Sample) Add(from *Set) {
	if s.Graph == nil {
		s.Graph, s.Starts = &graph.Graph{Offsets: []int64{0}, Directed: from.Directed}, []int64{0}
	}
	for i := 0; i < from.Len() && !s.Full(); i++ {
		g := from.At(i)
		shift := int32(s.Nodes()) - g.First
		for v := g.First; v < g.End; v++ {
			for _, next := range g.From(v) {
				s.Neighbors = append(s.Neighbors, next+shift)
			}
			if s.Offsets = append(s.Offsets, int64(len(s.Neighbors))); g.Weighted() {
				s.Weights = append(s.Weights, g.WeightsFrom(v)...)
			}
		}
		if s.Starts = append(s.Starts, int64(s.Nodes())); from.Labels != nil {
			s.Labels = append(s.Labels, from.Labels[g.First:g.End]...)
		}
	}
}
