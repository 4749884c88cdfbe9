package training

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/partition"
)

const rowsPerTask = 1 << 10

// SharedBlock stands for the shared rows, which are in no partition.
var SharedBlock = Block{Side: Shared}

// layoutOf returns the layout of a side's rows.
func (s Shape) layoutOf(side Side) partition.Layout {
	if side == Shared {
		return partition.Layout{Nodes: s.Shared, Count: 1}
	}
	return s.Layout
}

// NewRows returns zeros for the rows of a bucket: those of each block, the shared ones, and the spare ones.
// It also returns a view of each block, and last of the shared rows.
func (s Shape) NewRows(b Bucket) (all matrix.Matrix, blocks []matrix.Matrix, err error) {
	own := len(b.Blocks) * s.Rows()
	if count := own + s.Shared + s.Spare; count > math.MaxInt32 {
		return all, nil, fmt.Errorf("a bucket needs %d rows, and holds fewer than 2^31; use more partitions", count)
	}
	all = matrix.New(own+s.Shared+s.Spare, s.Width)
	for i := range b.Blocks {
		blocks = append(blocks, all.Slice(i*s.Rows(), (i+1)*s.Rows()))
	}
	return all, append(blocks, all.Slice(own, own+s.Shared)), nil
}

// Origin is an earlier model. It calls give for each part of an earlier node that a node of a side inherits.
type Origin func(side Side, give func(node int32, weight float32, from Node)) error

// Fill gives the zero rows of a block their values before training: what they inherit from origin,
// which may be nil, and otherwise fresh ones.
func Fill(ctx context.Context, m Method, block Block, rows matrix.Matrix, origin Origin) error {
	layout, inherits := m.Shape().layoutOf(block.Side), make([]bool, rows.Rows())
	if origin != nil && rows.Rows() > 0 {
		err := origin(block.Side, func(node int32, weight float32, from Node) {
			if partition, row := layout.Place(node); partition == block.Partition {
				m.Inherit(block.Side, int(node), rows.Padded(int(row)), weight, from)
				inherits[row] = true
			}
		})
		if err != nil {
			return err
		}
	}
	return parallel.Ranges(ctx, rows.Rows(), rowsPerTask, func(_, from, to int) {
		for row := from; row < to; row++ {
			if !inherits[row] {
				m.Initialise(block.Side, layout.Node(block.Partition, int32(row)), rows.Padded(row))
			}
		}
	})
}

// Trained gives the rows of a block from from up to to. They are valid until the next call.
type Trained func(block Block, from, to int) (matrix.Matrix, error)

// Pack returns the nodes from from up to to of a trained model, or those of its shared rows, in the memory
// of nodes, which may be empty.
func Pack(ctx context.Context, m Method, trained Trained, shared bool, from, to int, nodes Nodes) (Nodes, error) {
	shape := m.Shape()
	nodes.Vectors, nodes.Rest = nodes.Vectors.Resize(to-from, shape.Dim), nodes.Rest.Resize(to-from, shape.Rest)
	clear(nodes.Vectors.Values)
	clear(nodes.Rest.Values)
	blocks := shape.Blocks()
	if shared {
		blocks = []Block{SharedBlock}
	}
	for _, block := range blocks {
		layout := shape.layoutOf(block.Side)
		first := from / layout.Count
		rows, err := trained(block, first, (to+layout.Count-1)/layout.Count)
		if err != nil {
			return nodes, err
		}
		err = parallel.Ranges(ctx, rows.Rows(), rowsPerTask, func(_, start, end int) {
			for row := start; row < end; row++ {
				if node := layout.Node(block.Partition, int32(first+row)); from <= node && node < to {
					m.Pack(block.Side, node, rows.Padded(row), nodes.At(node-from))
				}
			}
		})
		if err != nil {
			return nodes, err
		}
	}
	if !matrix.Finite(nodes.Vectors.Values) {
		return nodes, ErrDiverged
	}
	return nodes, nil
}

// InMemory takes the whole training of a model in one partition, which is a single bucket. origin and
// checkpoints may be nil.
func InMemory(ctx context.Context, m Method, origin Origin, checkpoints Checkpoints) (_ Trained, report Report, err error) {
	shape := m.Shape()
	progress.Begin(ctx, "Training", shape.Units, shape.Unit)
	b := shape.Round(0)[0]
	b.Checkpoints = checkpoints
	all, blocks, err := shape.NewRows(b)
	for i, block := range append(b.Blocks, SharedBlock) {
		if err == nil {
			err = Fill(ctx, m, block, blocks[i], origin)
		}
	}
	if err == nil {
		report, err = m.Train(ctx, b, all)
	}
	if err == nil {
		err = m.Check(report.Loss())
	}
	return func(block Block, from, to int) (matrix.Matrix, error) {
		return blocks[min(int(block.Side), len(blocks)-1)].Slice(from, to), nil
	}, report, err
}

// MergeShared sets each shared row to the mean of the versions in which a round's buckets changed it.
func MergeShared(before matrix.Matrix, versions []matrix.Matrix) {
	sum := make([]float32, before.Dim)
	for row := range before.Rows() {
		clear(sum)
		changed, old := float32(0), before.Row(row)
		for _, version := range versions {
			if now := version.Row(row); !slices.Equal(now, old) {
				for k, value := range now {
					sum[k] += value
				}
				changed++
			}
		}
		for k := 0; changed > 0 && k < len(sum); k++ {
			old[k] = sum[k] / changed
		}
	}
}

// Learn trains a model of one partition from scratch, and returns the vectors of its nodes and then those
// of its shared rows.
func Learn(ctx context.Context, m Method) (matrix.Matrix, Report, error) {
	trained, report, err := InMemory(ctx, m, nil, nil)
	if err != nil {
		return matrix.Matrix{}, report, err
	}
	const atOnce = 1 << 15
	shape := m.Shape()
	vectors := matrix.New(shape.Nodes+shape.Shared, shape.Dim)
	rest, nodes := vectors.Values, Nodes{}
	for i, count := range []int{shape.Nodes, shape.Shared} {
		for from := 0; from < count; from += atOnce {
			if nodes, err = Pack(ctx, m, trained, i == 1, from, min(count, from+atOnce), nodes); err != nil {
				return matrix.Matrix{}, report, err
			}
			rest = rest[copy(rest, nodes.Vectors.Values):]
		}
	}
	return vectors, report, nil
}
