package use

import (
	"cmp"
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/triples"
)

// Edges is edge tables and how to read them. Beside an [Table], what is left open is read as the
// embedding's own input was: with its node types, its direction and, if they are there, its columns.
type Edges struct {
	Paths []string // Files, folders, globs and tables.
	Read  edgetable.Options
	Graph graph.Params
}

// rows reads the tables, with the first of some preferred options that suits them, or else with their own.
func (in Edges) rows(ctx context.Context, preferred ...edgetable.Options) (rows edgegraph.Rows, err error) {
	if len(in.Paths) == 0 {
		return rows, fault.Usage.Errorf("no edge table was given")
	}
	files, err := in.Read.Find(ctx, in.Paths)
	if err != nil {
		return rows, err
	}
	var plan *edgetable.Plan
	var options edgetable.Options
	for _, options = range append(preferred, in.Read) {
		if plan, err = edgetable.NewPlan(ctx, files, options); fault.KindOf(err) != fault.BadData {
			break
		}
	}
	if err != nil {
		return rows, err
	}
	for _, notice := range plan.Notices {
		progress.Notice(ctx, "%s", notice)
	}
	if rows, err = edgegraph.Read(progress.Without(ctx), plan, options); err == nil {
		table.NoteBadRows(ctx, rows.Bad.Count, rows.Bad.Last)
	}
	return rows, err
}

func (in Edges) build(ctx context.Context, preferred ...edgetable.Options) (stagefile.Graph, error) {
	if err := in.Graph.Validate(); err != nil {
		return stagefile.Graph{}, fault.Usage.Wrap(err)
	}
	rows, err := in.rows(ctx, preferred...)
	if err != nil {
		return stagefile.Graph{}, err
	}
	g, _, err := edgegraph.Build(ctx, rows, in.Graph)
	return g, err
}

// likeInput fills in what in leaves open from the run that made the table. It also returns options that
// name that run's columns, which the tables may or may not have.
func (e *Table) likeInput(in Edges) (Edges, edgetable.Options) {
	var run struct {
		edgetable.Options
		graph.Params
	}
	e.settings(&run)
	if in.Read.SrcType == "" && in.Read.DstType == "" {
		in.Read.SrcType, in.Read.DstType = run.SrcType, run.DstType
	}
	in.Graph.Directed = in.Graph.Directed || e.Manifest != nil && e.Manifest.Directed
	in.Graph.Repeats = cmp.Or(in.Graph.Repeats, run.Repeats)
	if run.Weight == edgetable.NoWeight {
		in.Read.Weight = cmp.Or(in.Read.Weight, run.Weight)
	}
	named := in.Read
	if e.Manifest == nil || len(e.Manifest.Inputs) == 0 || named.Src != "" || named.Dst != "" {
		return in, named
	}
	name := func(c *edgetable.Choice, flag string) string {
		if c != nil {
			if _, isPosition := ids.ParseInt([]byte(c.Name)); !isPosition {
				return c.Name
			}
		}
		return flag
	}
	columns := e.Manifest.Inputs[0].Columns
	named.Src, named.Dst = name(columns.Src, run.Src), name(columns.Dst, run.Dst)
	if named.Shape == edgetable.Triples {
		named.Relation = cmp.Or(named.Relation, name(columns.Key, run.Relation))
	} else {
		named.Weight = cmp.Or(named.Weight, name(columns.Weight, run.Weight))
	}
	return in, named
}

// graph builds the graph of in, and finds the row of each of its nodes, or [ids.Absent].
func (e *Table) graph(ctx context.Context, in Edges) (g stagefile.Graph, rows []int32, err error) {
	in, named := e.likeInput(in)
	if g, err = in.build(ctx, named); err != nil {
		return g, nil, err
	}
	if rows, err = e.find(g.IDs); err != nil {
		return g, nil, err
	}
	missing := slices.Index(rows, ids.Absent)
	for v := range int32(len(rows)) {
		if rows[v] != ids.Absent && slices.ContainsFunc(g.From(v), func(u int32) bool { return rows[u] != ids.Absent }) {
			if missing >= 0 {
				progress.Notice(ctx, "%s: nodes that have no vector, such as %s: %d", in.Paths[0], quote(g.IDs.Text(missing)), absent(rows))
			}
			return g, rows, nil
		}
	}
	if missing < 0 {
		return g, rows, nil
	}
	return g, nil, fault.BadData.Errorf("%s: no edge joins two ids of the table: %w", in.Paths[0], e.unknown(g.IDs.Text(missing)))
}

func absent(rows []int32) (count int) {
	for _, row := range rows {
		if row == ids.Absent {
			count++
		}
	}
	return count
}

// flatten joins the chunks of rows.
func flatten(rows edgegraph.Rows) (all edgetable.Rows) {
	for _, chunk := range rows.Chunks {
		all.Append(chunk)
	}
	return all
}

// ends finds the rows of both ends of each edge.
func (n *Nodes) ends(edges edgetable.Rows) (src, dst []int32, err error) {
	if src, err = n.find(edges.Src); err == nil {
		dst, err = n.find(edges.Dst)
	}
	return src, dst, err
}

// triples reads facts, and numbers them by the table and its relations.
func (e *Table) triples(ctx context.Context, relations *Table, in Edges) ([]triples.Triple, edgetable.Rows, error) {
	in.Read.Shape = edgetable.Triples
	in, named := e.likeInput(in)
	chunks, err := in.rows(ctx, named)
	if err != nil {
		return nil, edgetable.Rows{}, err
	}
	rows := flatten(chunks)
	heads, tails, err := e.ends(rows)
	if err != nil {
		return nil, rows, err
	}
	keys, err := relations.find(rows.Keys)
	facts := make([]triples.Triple, len(keys))
	for i, relation := range keys {
		facts[i] = triples.Triple{Head: heads[i], Relation: relation, Tail: tails[i]}
	}
	if err != nil || slices.ContainsFunc(facts, triples.Triple.Seen) {
		return facts, rows, err
	}
	switch {
	case len(facts) == 0:
		return nil, rows, fault.NoInput.Errorf("%s: %w", in.Paths[0], edgetable.ErrNoEdges)
	case heads[0] == ids.Absent:
		err = e.unknown(rows.Src.Text(0))
	case tails[0] == ids.Absent:
		err = e.unknown(rows.Dst.Text(0))
	default:
		err = relations.unknown(rows.Keys.Text(0))
	}
	return nil, rows, fault.BadData.Errorf("%s: no triple matches the table: %w", in.Paths[0], err)
}
