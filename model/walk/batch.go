package walk

// Batch is walks laid end to end.
type Batch struct {
	Nodes []int32
	Ends  []int // Walk i stops before Nodes[Ends[i]].
}

// Len returns the number of walks.
func (b *Batch) Len() int { return len(b.Ends) }

// Walk returns the nodes of walk i.
func (b *Batch) Walk(i int) []int32 {
	if i == 0 {
		return b.Nodes[:b.Ends[0]]
	}
	return b.Nodes[b.Ends[i-1]:b.Ends[i]]
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() { b.Nodes, b.Ends = b.Nodes[:0], b.Ends[:0] }

// Append adds a walk.
func (b *Batch) Append(nodes []int32) {
	b.Nodes = append(b.Nodes, nodes...)
	b.Ends = append(b.Ends, len(b.Nodes))
}

// Count adds to counts each occurrence of a node beside others. A walk of one node has no pair to
// learn from, and is left out.
func (b *Batch) Count(counts []int64) {
	for i := range b.Ends {
		if nodes := b.Walk(i); len(nodes) > 1 {
			for _, node := range nodes {
				counts[node]++
			}
		}
	}
}
