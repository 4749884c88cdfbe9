// Package needs estimates the memory of each stage, in bytes, beside that of the program itself. Transforms
// ask it how many shards they can work on at once, and jobs what plan fits.
//
// No estimate of a least need follows the thread count, since the plan must not.
package needs

import (
	"math/bits"

	"github.com/dustin/go-humanize"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/model/change"
	"github.com/walkbeam/walkbeam/model/matrix"
)

const mebibyte = 1 << 20

// Need is the memory of a stage that works on several shards at once.
type Need struct{ Shared, Each int64 }

// Least returns the memory for one shard at a time.
func (n Need) Least() int64 { return n.Shared + n.Each }

// Shards returns how many shards fit in the process's memory at once, and at least one.
func (n Need) Shards() int64 { return memory.Shards(n.Shared, n.Each) }

// Refuse returns the error for a need that does not fit. detail says what it is for.
func Refuse(need int64, detail string) error {
	return fault.Usage.Errorf("%s of memory is too little%s; the least that would do is --memory %dMiB",
		humanize.IBytes(uint64(memory.Room()+memory.Overhead())), detail, (memory.Overhead()+need+mebibyte-1)/mebibyte)
}

// Reading is the need of splits of edge tables, and the least of any job.
func Reading() Need { return Need{Each: 48 * mebibyte} }

// Graphs is the need of shards of whole graphs, of which the largest takes so many bytes.
func Graphs(largest int64) Need {
	return Need{Shared: 32 * mebibyte, Each: max(160*mebibyte, 64*mebibyte+largest)}
}

// Subgraphs is what it takes to hold the graph that subgraphs are cut from.
func Subgraphs(parent edgegraph.Size) int64 { return parent.Bytes() + index(parent) }

// Grouping is what it takes to build the graphs of so many rows.
func Grouping(rows int64) int64 {
	return BuildingAtOnce(edgegraph.Extent{Rows: rows, Bytes: 16 * rows})
}

// Sampling is what it takes to draw anonymous walks on some graphs.
func Sampling(s edgegraph.Size) int64 { return s.Bytes() + arcTables(s) + 8*s.Nodes }

// Pooling is what it takes to find the roles of the nodes of some graphs, and to pool their vectors.
func Pooling(s edgegraph.Size) int64 { return s.Bytes() + 160*s.Nodes + 80*s.Arcs }

// BuildingAtOnce bounds what it takes to build a graph with all of its rows in memory.
func BuildingAtOnce(rows edgegraph.Extent) int64 {
	const perRow = 192 // Mostly for the case that every id is a new one.
	return 3*rows.Bytes + perRow*rows.Rows
}

// index returns the memory of an index of all ids, while it grows.
func index(s edgegraph.Size) int64 { return 24<<bits.Len64(uint64(2*s.Nodes)) + 2*s.IDBytes }

// arcTables returns the memory of the alias tables of a graph.
func arcTables(s edgegraph.Size) int64 {
	if !s.Weighted {
		return 0
	}
	return 8*s.Arcs + 16*s.Nodes
}

// Walking is the need of files of walks. A walker can use more, to be faster.
func Walking(s edgegraph.Size) Need {
	need := Need{Shared: s.Bytes() + arcTables(s) + s.Arcs/8, Each: 8*mebibyte + 12*s.Nodes}
	if s.IDBytes > 8*s.Nodes { // Strings are copied: apart from their node types, and into each file's dictionary.
		need.Shared, need.Each = need.Shared+2*s.IDBytes, need.Each+s.IDBytes
	}
	return need
}

// Counting is the need of splits of a corpus whose ids are counted.
func Counting(s edgegraph.Size) Need {
	return Need{Each: 8*mebibyte + index(s) + 4*s.IDBytes + 32*s.Nodes}
}

// Cutting is the need of splits of a corpus that are cut by partition.
func Cutting(s edgegraph.Size) Need {
	return Need{Shared: index(s) + s.IDBytes, Each: 32*mebibyte + 3*s.IDBytes + 4*s.Nodes}
}

// Surveying is the need of the sketches of a graph, and of their comparison with those of so many earlier nodes.
func Surveying(s edgegraph.Size, earlier int64) int64 {
	const sketch = 4 * change.SketchDim
	need := s.Bytes() + (sketch+8)*s.Nodes
	if earlier > 0 {
		need += (sketch+4)*earlier + s.IDBytes + index(s) + 32*s.Nodes
	}
	return need
}

func rowBytes(dim int) int64 { return 4 * int64(matrix.Matrix{Dim: dim}.Stride()) }

// PartRows returns the rows in each file of a model or a table: enough files to share out, of 2 to 16 MiB.
func PartRows(nodes, dim int) int {
	const leastParts, leastValues, mostValues, block = 8, 1 << 19, 1 << 22, 256
	return (max(min(nodes/leastParts+1, mostValues/dim), leastValues/dim) + block - 1) / block * block
}

func part(s edgegraph.Size, dim int) int64 {
	return min(s.Nodes, int64(PartRows(int(s.Nodes), dim))) * rowBytes(dim)
}

// Writing is the need of files of a table.
func Writing(s edgegraph.Size, dim int) Need {
	return Need{Shared: s.IDBytes, Each: 4*mebibyte + 4*part(s, dim)}
}

// Model is what the needs of a training follow from.
type Model struct {
	edgegraph.Size // Of the graph or triples that each bucket draws from, or else only of the ids.
	Dim, Sides     int
	Corpus         bool // Whether buckets draw from a corpus.

	Shared    int64 // Rows.
	Updated   bool  // Whether it starts from an earlier model.
	Validated bool  // Whether it keeps the best vectors of its checks.
}

// Training returns the need of a bucket.
func Training(m Model, partitions int) int64 {
	rows := (m.Nodes + int64(partitions) - 1) / int64(partitions)
	width, lanes := rowBytes(m.Dim), min(max(rows/1024, 2), 64)
	if m.Triples {
		width = rowBytes(m.Dim) + 64
	}
	blocks := int64(max(m.Sides, min(partitions, 2)))
	need := blocks*rows*width + 48*rows + lanes*(min(640, 2*rows)*width+512<<10)
	if m.Updated { // Each block reads the heirs, and the earlier model a file at a time.
		need += 4*m.Nodes + blocks*(12*m.Nodes+2*part(m.Size, m.Dim))
	}
	switch {
	case m.Corpus && partitions == 1:
		return need + 12*m.Nodes + Cutting(m.Size).Least() + 2*part(m.Size, m.Dim)
	case m.Corpus:
		return need + 12*m.Nodes + 8*mebibyte
	case m.Triples:
		need += m.Bytes() + m.Nodes + 24*m.Arcs/int64(partitions*partitions) + int64(partitions)*m.Shared*width
		if m.Validated {
			need += 2*(m.Nodes+m.Shared)*width + 3*m.Bytes()
		}
	default:
		need += m.Bytes() + arcTables(m.Size) + 24*m.Nodes
	}
	return need + 2*part(m.Size, m.Dim)
}

// Refining returns the need of refinement on so many columns at a time.
func Refining(s edgegraph.Size, dim, columns int) int64 {
	graph := s.Bytes()
	if s.Directed { // Its undirected form is built beside it.
		graph += 8*s.Nodes + 32*s.Arcs
		if s.Weighted {
			graph += 32 * s.Arcs
		}
	}
	steps := int64(0)
	if s.Arcs < 16*s.Nodes { // More than one step needs a copy of a few columns.
		steps = rowBytes(1)
	}
	return graph + s.Nodes*(2*rowBytes(columns)+steps+1) + 2*part(s, dim) + max(8*mebibyte, 40*int64(dim*dim))
}
