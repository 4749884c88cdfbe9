package pipelines

import (
	"context"

	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/model/census"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Inspection says how an input is read, what it holds, and what a run on it would need.
type Inspection struct {
	Inputs    []edgetable.Input `json:"inputs"`
	FirstRows []Row             `json:"first_rows"`
	output.Facts
	NodeTypes map[string]int64 `json:"node_types,omitempty"` // How many nodes each has.
	census.Census
	Hubs  []Hub `json:"hubs"`
	Needs Needs `json:"needs"`
}

// Row is an edge as it was read.
type Row struct {
	Src      string   `json:"src"`
	Dst      string   `json:"dst"`
	Weight   *float64 `json:"weight,omitempty"`
	Relation string   `json:"relation,omitempty"`
}

// Hub is a node of high degree.
type Hub struct {
	ID     string `json:"id"`
	Degree int    `json:"degree"`
}

const shownRows, shownHubs = 5, 10

// Inspect reads an input as [Embed] would, and writes nothing. The census of triples is that of the
// directed graph from heads to tails.
func Inspect(ctx context.Context, paths []string, input Edges, e Embedding) (*Inspection, error) {
	if err := e.validate(); err != nil {
		return nil, fault.Usage.Wrap(err)
	}
	if e.Method == TransE {
		input.Read.Shape, input.Graph = edgetable.Triples, graph.Params{Directed: true}
	}
	inputs, rows, err := loadRows(ctx, paths, input)
	if err != nil {
		return nil, err
	}
	found := &Inspection{Inputs: inputs, FirstRows: firstRows(rows.Chunks), Hubs: []Hub{}}
	g, facts, err := edgegraph.Build(ctx, rows, input.Graph)
	if err != nil {
		return nil, err
	}
	size := edgegraph.SizeOf(g)
	if e.Method == TransE {
		var knowledge stagefile.Triples
		if knowledge, facts, err = edgegraph.BuildTriples(ctx, rows); err != nil {
			return nil, err
		}
		size = edgegraph.SizeOfTriples(knowledge)
	}
	found.Facts, found.NodeTypes, found.Census = facts, countNodeTypes(g.IDs), census.Take(g.Graph)
	for _, v := range census.Hubs(g.Graph, shownHubs) {
		found.Hubs = append(found.Hubs, Hub{g.IDs.Text(int(v)), len(g.From(v))})
	}
	found.Needs = estimate(facts, size, e)
	return found, nil
}

func firstRows(chunks []edgetable.Rows) (rows []Row) {
	for _, chunk := range chunks {
		for i := range min(chunk.Src.Len(), shownRows-len(rows)) {
			row := Row{Src: chunk.Src.Text(i), Dst: chunk.Dst.Text(i)}
			if chunk.Weights != nil {
				row.Weight = new(chunk.Weights[i])
			} else if chunk.Keys.Len() > 0 {
				row.Relation = chunk.Keys.Text(i)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func countNodeTypes(nodes ids.Column) map[string]int64 {
	nodeTypes, _ := nodes.Split()
	counts := map[string]int64{}
	for i := range nodeTypes.Len() {
		counts[nodeTypes.Text(i)]++
	}
	return counts
}
