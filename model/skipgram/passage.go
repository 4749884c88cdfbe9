package skipgram

import (
	"iter"
	"slices"

	"github.com/walkbeam/walkbeam/model/partition"
	"github.com/walkbeam/walkbeam/model/walk"
)

// Tokens is what some walks have of one partition: the row of each node, and its place. Places ascend,
// and leave more than a window between two walks. They may wrap around, so only their differences count.
type Tokens struct{ Rows, Places []int32 }

// Reset empties t and keeps its memory.
func (t *Tokens) Reset() { t.Rows, t.Places = t.Rows[:0], t.Places[:0] }

// extend appends the tokens of other from from up to to, moved by shift places.
func (t *Tokens) extend(other Tokens, from, to int, shift int32) {
	start := len(t.Places)
	t.Rows, t.Places = append(t.Rows, other.Rows[from:to]...), append(t.Places, other.Places[from:to]...)
	for i := range t.Places[start:] {
		t.Places[start+i] += shift
	}
}

// Passage is whole walks, as one bucket sees them.
type Passage struct {
	Centres, Contexts Tokens
	First             int64 // How many centres of the corpus come before it.
}

// Cutter cuts walks into the tokens of each partition.
type Cutter struct {
	Tokens []Tokens // By partition.

	layout partition.Layout
	window int32
	next   int32
}

// NewCutter returns a cutter for training with the given window.
func NewCutter(layout partition.Layout, window int) *Cutter {
	return &Cutter{Tokens: make([]Tokens, layout.Count), layout: layout, window: int32(window)}
}

// Reset empties the tokens and keeps their memory.
func (c *Cutter) Reset() {
	for i := range c.Tokens {
		c.Tokens[i].Reset()
	}
	c.next = 0
}

// Add appends the tokens of a batch. As in [walk.Batch.Count], a walk of one node has none.
func (c *Cutter) Add(batch *walk.Batch) {
	for i := range batch.Len() {
		if nodes := batch.Walk(i); len(nodes) > 1 {
			c.add(nodes)
			c.next += int32(len(nodes)) + c.window
		}
	}
}

func (c *Cutter) add(nodes []int32) {
	if all := &c.Tokens[0]; len(c.Tokens) == 1 {
		start, next := len(all.Places), c.next
		all.Rows, all.Places = append(all.Rows, nodes...), slices.Grow(all.Places, len(nodes))[:start+len(nodes)]
		for k, places := 0, all.Places[start:]; k < len(places); k++ {
			places[k] = next + int32(k)
		}
		return
	}
	for k, node := range nodes {
		partition, row := c.layout.Place(node)
		t := &c.Tokens[partition]
		t.Rows, t.Places = append(t.Rows, row), append(t.Places, c.next+int32(k))
	}
}

// passages returns the corpus as a bucket sees it, from about the centre numbered first.
func (m *method) passages(centres, contexts int, first int64) iter.Seq2[Passage, error] {
	if m.corpus.Passages != nil {
		return m.corpus.Passages(centres, contexts, first)
	}
	return func(yield func(Passage, error) bool) {
		cutter, before := NewCutter(m.Layout, m.Window), int64(0)
		for batch, err := range m.corpus.Walks {
			if cutter.Reset(); err == nil {
				cutter.Add(batch)
			}
			if !yield(Passage{cutter.Tokens[centres], cutter.Tokens[contexts], before}, err) {
				return
			}
			before += int64(len(cutter.Tokens[centres].Rows))
		}
	}
}
