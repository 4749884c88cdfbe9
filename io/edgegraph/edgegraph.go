// Package edgegraph turns the rows of edge tables into a graph over the user's ids.
package edgegraph

import (
	"context"
	"errors"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
)

// ChunkRows is the grain at which a graph is built in parallel.
const ChunkRows = 1 << 18

// Rows is all the rows of an input.
type Rows struct {
	Source string // A file of the input, for messages.
	Chunks []edgetable.Rows
	Nodes  []ids.Column // That exist even if no row names them.
	Bad    table.BadRows

	Directed bool // Whether the input declares it, which has the graph built so.
}

// Read loads the rows of a plan into memory, in the order of its splits.
func Read(ctx context.Context, plan *edgetable.Plan, options edgetable.Options) (Rows, error) {
	chunks, bad := make([][]edgetable.Rows, len(plan.Splits)), make([]table.BadRows, len(plan.Splits))
	nodes := make([]ids.Column, len(plan.Splits))
	err := parallel.For(ctx, len(plan.Splits), func(_, i int) (err error) {
		var held edgetable.Rows
		bad[i], err = edgetable.Read(ctx, plan.Splits[i], options, func(rows edgetable.Rows) error {
			nodes[i].Append(rows.Nodes)
			rows.Nodes = ids.Column{}
			if held.Append(rows); held.Len() >= ChunkRows {
				chunks[i], held = append(chunks[i], held), roomLike(held)
			}
			return nil
		})
		if held.Len() > 0 {
			chunks[i] = append(chunks[i], held)
		}
		return err
	})
	all := Rows{Source: plan.Splits[0].Path, Chunks: slices.Concat(chunks...), Nodes: nodes, Directed: plan.Directed}
	for i := 0; i < len(bad) && err == nil; i++ {
		err = all.Bad.Add(bad[i], options.MaxBadRows)
	}
	return all, err
}

// roomLike returns no rows, with the memory for about as many as full has. Growing each chunk from
// nothing would copy it several times over.
func roomLike(full edgetable.Rows) edgetable.Rows {
	column := func(c ids.Column) ids.Column {
		empty := ids.Column{Ints: room(c.Ints), Offsets: room(c.Offsets), Bytes: room(c.Bytes)}
		empty.Reset(c.Type())
		return empty
	}
	return edgetable.Rows{Src: column(full.Src), Dst: column(full.Dst), Keys: column(full.Keys), Weights: room(full.Weights)}
}

func room[T any](full []T) []T { return slices.Grow([]T(nil), len(full)+len(full)/16) }

// Build numbers the ids of rows in ascending order, and returns their graph and what became of the rows.
func Build(ctx context.Context, rows Rows, params graph.Params) (stagefile.Graph, output.Facts, error) {
	progress.Begin(ctx, "Building the graph", 0, "")
	g, tally, err := build(ctx, rows, params)
	if err != nil {
		return stagefile.Graph{}, output.Facts{}, err
	}
	return g, factsOf(g, tally, rows.Bad.Count), nil
}

func factsOf(g stagefile.Graph, tally graph.Tally, bad int64) output.Facts {
	return output.Facts{
		Nodes: int64(g.Nodes()), Edges: tally.Edges, Directed: g.Directed, Weighted: g.Weighted(), IDType: g.IDs.IDType(),
		Rows: output.Rows{
			Read: tally.Used() + tally.Repeats + tally.ZeroWeight + bad,
			Used: tally.Used(), Repeats: tally.Repeats, ZeroWeight: tally.ZeroWeight, Bad: bad,
		},
	}
}

// ends returns the sources and then the destinations of each chunk, and last the declared nodes.
func (r Rows) ends() (columns []ids.Column) {
	for _, chunk := range r.Chunks {
		columns = append(columns, chunk.Src, chunk.Dst)
	}
	return append(columns, r.Nodes...)
}

func (r Rows) keys() (columns []ids.Column) {
	for _, chunk := range r.Chunks {
		columns = append(columns, chunk.Keys)
	}
	return columns
}

// numberEnds returns the distinct ids of rows, and for each chunk the numbers of its sources and then of its destinations.
func numberEnds(ctx context.Context, rows Rows) (ids.Column, [][]int32, error) {
	if len(rows.Chunks) == 0 {
		return ids.Column{}, nil, fault.NoInput.Errorf("%s: %w", rows.Source, edgetable.ErrNoEdges)
	}
	return number(ctx, rows.ends())
}

func number(ctx context.Context, columns []ids.Column) (ids.Column, [][]int32, error) {
	distinct, numbers, err := ids.Number(ctx, columns)
	return distinct, numbers, badIfTooMany(err)
}

func badIfTooMany(err error) error {
	if errors.Is(err, ids.ErrTooMany) {
		return fault.BadData.Wrap(err)
	}
	return err
}

func build(ctx context.Context, rows Rows, params graph.Params) (g stagefile.Graph, tally graph.Tally, err error) {
	var numbers [][]int32
	if g.IDs, numbers, err = numberEnds(ctx, rows); err != nil {
		return g, tally, err
	}
	batches := make([]graph.Edges, len(rows.Chunks))
	for i, chunk := range rows.Chunks {
		batches[i] = graph.Edges{Src: numbers[2*i], Dst: numbers[2*i+1], Weights: chunk.Weights, Mutual: chunk.Mutual}
	}
	params.Directed = params.Directed || rows.Directed
	g.Graph, tally, err = graph.Build(ctx, g.IDs.Len(), batches, params)
	return g, tally, explainOverflow(err, g.IDs, 0)
}

// explainOverflow names the pair in an overflow, whose source is counted from the node first.
func explainOverflow(err error, nodes ids.Column, first int) error {
	if pair, ok := errors.AsType[graph.OverflowError](err); ok {
		return fault.BadData.Errorf("the weights of the rows for the pair %q, %q add up to more than a float64 holds",
			nodes.Text(first+int(pair.Src)), nodes.Text(int(pair.Dst)))
	}
	return err
}
