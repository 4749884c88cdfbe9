package collection

import (
	"fmt"
	"slices"

	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/internal/radix"
	"github.com/walkbeam/walkbeam/model/internal/random"
)

// Labels is the label of each node that has one, all as hashes.
type Labels struct {
	ByGraph bool    // Whether a key stands for a graph and a node id, or for that id in any graph.
	Keys    []int64 // Ascending.
	Values  []int64
}

// NewLabels takes the columns of a table, of which graphs may be empty. A node may be listed twice, but with one label.
func NewLabels(graphs, nodes, labels ids.Column) (Labels, error) {
	l := Labels{ByGraph: graphs.Len() > 0}
	keys, rows := make([]uint64, nodes.Len()), make([]int32, nodes.Len())
	for row := range keys {
		keys[row], rows[row] = l.key(&graphs, row, &nodes, row), int32(row)
	}
	new(radix.Sorter[int32]).Sort(keys, rows)
	for i, key := range keys {
		label := int64(labels.Hash(int(rows[i])))
		if i == 0 || key != keys[i-1] {
			l.Keys, l.Values = append(l.Keys, int64(key)), append(l.Values, label)
		} else if label != l.Values[len(l.Values)-1] {
			return Labels{}, RowError(fmt.Sprintf("node %q has the labels %q and %q; where graphs reuse ids, the columns are graph,id,label",
				nodes.Text(int(rows[i])), labels.Text(int(rows[i-1])), labels.Text(int(rows[i]))))
		}
	}
	return l, nil
}

func (l Labels) key(graphs *ids.Column, graph int, nodes *ids.Column, node int) uint64 {
	key := nodes.Hash(node)
	if l.ByGraph {
		key ^= random.Mix(graphs.Hash(graph))
	}
	return key >> 1 // So that it sorts alike with a sign.
}

// Apply sets the labels of the graphs of s from from up to to, and returns how many of their nodes have none.
func (l Labels) Apply(s *Set, from, to int) (unlabelled int64) {
	s.Labels = make([]int64, s.Nodes())
	for i := from; i < to; i++ {
		for node := s.Starts[i]; node < s.Starts[i+1]; node++ {
			if at, found := slices.BinarySearch(l.Keys, int64(l.key(&s.IDs, i, &s.NodeIDs, int(node)))); found {
				s.Labels[node] = l.Values[at]
			} else {
				unlabelled++
			}
		}
	}
	return unlabelled
}
