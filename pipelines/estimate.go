package pipelines

import (
	"math/bits"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/change"
	"github.com/walkbeam/walkbeam/model/line"
	"github.com/walkbeam/walkbeam/model/walk"
)

// Needs is an estimate of what [Embed] takes, in bytes.
type Needs struct {
	Memory uint64 `json:"memory_bytes"` // Resident, at the peak.
	Disk   uint64 `json:"disk_bytes"`   // At the peak, the output included.
	Output uint64 `json:"output_bytes"`
}

// estimate takes the plan of one partition, on all cores.
func estimate(facts output.Facts, g edgegraph.Size, e Embedding) Needs {
	const headroom = 1.25 // What the collector lets the heap grow by.
	rows := float64(facts.Rows.Read)
	id, weight := float64(g.IDBytes)/float64(g.Nodes), 0.0
	if g.Weighted {
		weight = 8
	}
	unsorted := rows
	if !g.Directed {
		unsorted *= 2
	}
	shards, graph := rows*(2*id+weight), float64(g.Bytes())
	building := shards + headroom*(8*rows+unsorted*(8+weight)+graph)

	// The model is kept as state for updates, and as a checkpoint meanwhile.
	var training int64
	var table, model uint64
	stored := graph
	switch r := new(run); e.Method {
	case LINE:
		dim := e.LINE.Dim
		training, table = max(r.lineNeed(g, e.lineParams()).at(1), needs.Refining(g, dim/2, dim/2)), tableBytes(g.Nodes, dim)
		for _, order := range e.LINE.Orders(g.Directed) {
			if model += tableBytes(g.Nodes, order.Dim); order.Order == line.Second {
				model += tableBytes(g.Nodes, order.Dim)
			}
		}
	case TransE:
		training, table = r.transENeed(g, facts.Relations, e).at(1), tableBytes(g.Nodes+facts.Relations, e.TransE.Dim)
		model = table
	default:
		dim := e.Training.SkipGram.Dim
		training, table = max(r.walksNeed(g, e.Training).at(1), needs.Refining(g, dim, dim)), tableBytes(g.Nodes, dim)
		model = 2 * table
		stored = 1.15 * (graph + float64(corpusBytes(output.Facts{Nodes: facts.Nodes, Edges: facts.Edges}, e.Walk))) // Each file of walks repeats the ids.
	}
	state := model + uint64(g.IDBytes) + tableBytes(g.Nodes, change.SketchDim)
	found := Needs{Memory: uint64(memory.Overhead() + max(int64(building), training)), Output: table + uint64(g.IDBytes) + state}
	if found.Disk = uint64(max(shards+graph, stored+float64(table+model+found.Output))); e.KeepWalks {
		found.Output += uint64(stored)
	}
	return found
}

// corpusTokens estimates the nodes in a corpus. In a directed graph walks may end at once, so it counts
// only what is certain: a run that would fit is never refused.
func corpusTokens(g output.Facts, params walk.Params) float64 {
	tokens := float64(g.Nodes) * float64(params.Walks)
	if !g.Directed {
		tokens += float64(min(g.Nodes, 2*g.Edges)) * float64(params.Walks) * float64(params.Length-1)
	}
	return tokens
}

func corpusBytes(g output.Facts, params walk.Params) uint64 {
	return uint64(min(corpusTokens(g, params)*float64(bits.Len64(uint64(g.Nodes)))/8, 1<<60))
}
