package collection

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/internal/radix"
)

// Edges is a batch of rows, each an edge of the graph that it names.
type Edges struct {
	Graphs, Src, Dst ids.Column
	Weights          []float64 // As in [graph.Edges].
	Mutual           []bool    // Likewise.
}

// Members is a batch of rows that each put a node in a graph, with or without edges.
type Members struct {
	Graphs ids.Column
	Nodes  ids.Column // Empty where the rows only say that the graphs exist.
}

// Build returns the set of the given rows. A node belongs to one graph: the same id in two graphs is two nodes.
func Build(ctx context.Context, edges []Edges, members []Members, params graph.Params) (*Set, graph.Tally, error) {
	var columns []Members
	for _, batch := range edges {
		columns = append(columns, Members{batch.Graphs, batch.Src}, Members{Nodes: batch.Dst})
	}
	s, numbers, err := number(ctx, append(columns, members...))
	if err != nil {
		return nil, graph.Tally{}, err
	}
	batches := make([]graph.Edges, len(edges))
	for i, batch := range edges {
		batches[i] = graph.Edges{Src: numbers[2*i], Dst: numbers[2*i+1], Weights: batch.Weights, Mutual: batch.Mutual}
	}
	var tally graph.Tally
	s.Graph, tally, err = graph.Build(ctx, s.NodeIDs.Len(), batches, params)
	if pair, ok := errors.AsType[graph.OverflowError](err); ok {
		err = RowError(fmt.Sprintf("the weights of the rows for the pair %q, %q in graph %q add up to more than a float64 holds",
			s.NodeIDs.Text(int(pair.Src)), s.NodeIDs.Text(int(pair.Dst)), s.ownerOf(int(pair.Src))))
	}
	return s, tally, err
}

// RowError reports rows that make no set.
type RowError string

func (e RowError) Error() string { return string(e) }

// ownerOf returns the id of the graph that has a node.
func (s *Set) ownerOf(node int) string {
	next, _ := slices.BinarySearch(s.Starts, int64(node)+1)
	return s.IDs.Text(next - 1)
}

// number returns a set with no adjacency yet, and the number of each node of each batch. A batch
// with no graphs has those of the batch before it.
func number(ctx context.Context, batches []Members) (*Set, [][]int32, error) {
	graphColumns, nodeColumns := make([]ids.Column, len(batches)), make([]ids.Column, len(batches))
	for i, batch := range batches {
		graphColumns[i], nodeColumns[i] = batch.Graphs, batch.Nodes
	}
	graphIDs, owners, err := ids.Number(ctx, graphColumns)
	if err != nil {
		return nil, nil, err
	}
	nodeIDs, numbers, err := ids.Number(ctx, nodeColumns)
	if err != nil || graphIDs.Len() == 1 {
		return &Set{IDs: graphIDs, Starts: []int64{0, int64(nodeIDs.Len())}, NodeIDs: nodeIDs}, numbers, err
	}
	order := HashOrder(graphIDs)
	ranks := make([]int64, len(order))
	for rank, number := range order {
		ranks[number] = int64(rank)
	}

	// A node is a pair of a graph and an id. Numbering the pairs sorts them by graph and then by id.
	pairs := make([]ids.Column, len(batches))
	for i, nodes := range numbers {
		if len(owners[i]) == 0 && len(nodes) > 0 {
			owners[i] = owners[i-1]
		}
		pairs[i].Ints = make([]int64, len(nodes))
		for row, node := range nodes {
			pairs[i].Ints[row] = ranks[owners[i][row]]<<32 | int64(node)
		}
	}
	distinct, numbers, err := ids.Number(ctx, pairs)
	if err != nil {
		return nil, nil, err
	}
	s := &Set{IDs: graphIDs.Take(order, ids.Column{}), Starts: make([]int64, len(order)+1)}
	positions := make([]int32, len(distinct.Ints))
	for node, pair := range distinct.Ints {
		positions[node] = int32(pair)
		s.Starts[pair>>32+1]++
	}
	for i := range order {
		s.Starts[i+1] += s.Starts[i]
	}
	s.NodeIDs = nodeIDs.Take(positions, ids.Column{})
	return s, numbers, nil
}

// HashOrder returns the positions of ids in ascending order of [Hash]. Equal hashes keep their order.
func HashOrder(c ids.Column) (order []int32) {
	// Rows of one graph usually come together, and then each run is sorted as one.
	var runs []int32
	var hashes []uint64
	var last uint64
	for i := range c.Len() {
		if i > 0 && c.Type() == ids.Int64 && c.Ints[i] == c.Ints[i-1] {
			continue
		}
		if hash := c.Hash(i); i == 0 || hash != last {
			runs, hashes, last = append(runs, int32(i)), append(hashes, hash), hash
		}
	}
	sorted := make([]int32, len(runs))
	for run := range sorted {
		sorted[run] = int32(run)
	}
	new(radix.Sorter[int32]).Sort(hashes, sorted)
	runs, order = append(runs, int32(c.Len())), make([]int32, 0, c.Len())
	for _, run := range sorted {
		for i := runs[run]; i < runs[run+1]; i++ {
			order = append(order, i)
		}
	}
	return order
}
