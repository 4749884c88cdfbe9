package pipelines

import (
	"math/bits"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/walk"
)

// Needs is an estimate of what [Embed] takes, in bytes.
type Needs struct {
	Memory uint64 `json:"memory_bytes"` // Resident, at the peak.
	Disk   uint64 `json:"disk_bytes"`   // At the peak, the output included.
	Output uint64 `json:"output_bytes"`
}

// estimate adds up the arrays of the two largest stages. textBytes is the size of all string ids.
func estimate(facts output.Facts, textBytes int64, e Embedding) Needs {
	const (
		program  = 96 << 20 // Its code, and the buffers of readers and writers.
		headroom = 1.25     // What the collector lets the heap grow by.
	)
	nodes, rows, arcs := float64(facts.Nodes), float64(facts.Rows.Read), float64(facts.Edges)
	id, weight := 8+float64(textBytes)/nodes, 0.0
	if facts.Weighted {
		weight = 8
	}
	unsorted := rows
	if !facts.Directed {
		arcs, unsorted = 2*arcs, 2*rows
	}
	shards, graph := rows*(2*id+weight), nodes*(id+8)+arcs*(4+weight)
	building := shards + headroom*(8*rows+unsorted*(8+weight)+graph)
	model := nodes * 2 * 4 * float64(matrix.Matrix{Dim: e.Training.SkipGram.Dim}.Stride())
	training := headroom * (model + graph)

	work, table := e.Training.bytes(facts.Nodes)
	stored := graph + float64(corpusBytes(output.Facts{Nodes: facts.Nodes, Edges: facts.Edges}, e.Walk))
	needs := Needs{
		Memory: program + uint64(max(building, training)),
		Disk:   uint64(max(shards+graph, 1.15*stored+float64(work+table))), // Each file of walks repeats the ids.
		Output: table + uint64(nodes*id),
	}
	if e.KeepWalks {
		needs.Output += uint64(1.15 * stored)
	}
	return needs
}

// corpusBytes estimates the size of a corpus. In a directed graph walks may end at once, so it counts
// only what is certain: a run that would fit is never refused.
func corpusBytes(g output.Facts, params walk.Params) uint64 {
	nodes := float64(g.Nodes) * float64(params.Walks)
	if !g.Directed {
		nodes += float64(min(g.Nodes, 2*g.Edges)) * float64(params.Walks) * float64(params.Length-1)
	}
	return uint64(min(nodes*float64(bits.Len64(uint64(g.Nodes)))/8, 1<<60))
}
