package pipelines

import (
	"context"
	"errors"

	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/model/census"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Loaded is an input's graph, in memory.
type Loaded struct {
	Inputs []edgetable.Input
	Graph  stagefile.Graph
	Facts  output.Facts

	firstRows []Row
}

// LoadGraph reads the graph that a job would, with no pipeline, and writes nothing.
func LoadGraph(ctx context.Context, paths []string, input Edges) (*Loaded, error) {
	if err := input.validate(); err != nil {
		return nil, fault.Usage.Wrap(err)
	}
	files, err := input.Read.Find(ctx, paths)
	if err != nil {
		return nil, nothingRead("edges", err)
	}
	plan, err := planEdges(ctx, files, input.Read)
	if err != nil {
		return nil, err
	}
	rows, err := edgegraph.Read(ctx, plan, input.Read)
	if err != nil {
		return nil, err
	}
	noteBadRows(ctx, rows.Bad.Count, rows.Bad.Last)
	loaded := &Loaded{Inputs: plan.Inputs, firstRows: firstRows(rows.Chunks)}
	loaded.Graph, loaded.Facts, err = edgegraph.Build(ctx, rows, plan.GraphParams(input.Graph))
	return loaded, err
}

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
	Src    string   `json:"src"`
	Dst    string   `json:"dst"`
	Weight *float64 `json:"weight,omitempty"`
}

// Hub is a node of high degree.
type Hub struct {
	ID     string `json:"id"`
	Degree int    `json:"degree"`
}

const shownRows, shownHubs = 5, 10

// Inspect reads an input as [Embed] would, and writes nothing.
func Inspect(ctx context.Context, paths []string, input Edges, e Embedding) (*Inspection, error) {
	if err := errors.Join(input.validate(), e.validate()); err != nil {
		return nil, fault.Usage.Wrap(err)
	}
	loaded, err := LoadGraph(ctx, paths, input)
	if err != nil {
		return nil, err
	}
	g := loaded.Graph
	found := &Inspection{
		Inputs: loaded.Inputs, FirstRows: loaded.firstRows, Facts: loaded.Facts,
		NodeTypes: countNodeTypes(g.IDs), Census: census.Take(g.Graph), Hubs: []Hub{},
	}
	for _, v := range census.Hubs(g.Graph, shownHubs) {
		found.Hubs = append(found.Hubs, Hub{g.IDs.Text(int(v)), len(g.From(v))})
	}
	found.Needs = estimate(found.Facts, edgegraph.SizeOf(g), e)
	return found, nil
}

func firstRows(chunks []edgetable.Rows) (rows []Row) {
	for _, chunk := range chunks {
		for i := range min(chunk.Src.Len(), shownRows-len(rows)) {
			row := Row{Src: chunk.Src.Text(i), Dst: chunk.Dst.Text(i)}
			if chunk.Weights != nil {
				row.Weight = new(chunk.Weights[i])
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
