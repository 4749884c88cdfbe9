package pipelines

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/graphtable"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/io/tufolder"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/graphs"
)

// Graphs says how the input becomes many graphs. With the zero value it is a TU folder, edges with a
// column named graph, or else one graph.
type Graphs struct {
	Edges   `json:"-"`
	PerFile bool   `json:"graph_per_file,omitempty"` // Whether each file is a graph, named after it.
	Members string `json:"members,omitempty"`        // A table of subgraph and node ids. The edges are then one graph.
}

func (g Graphs) validate() error {
	if g.PerFile && g.Members != "" || g.Read.Graph != "" && (g.PerFile || g.Members != "") {
		return errors.New("only one of --graph, --graph-per-file and --members can say what the graphs are")
	}
	return g.withShape().validate()
}

func (g Graphs) withShape() Edges {
	if !g.PerFile && g.Members == "" {
		g.Read.Shape = edgetable.Graphs
	}
	return g.Edges
}

func (g Graphs) settings() []any { return []any{g, g.Read, g.Graph} }

// readGraphs is what reading many graphs gives.
type readGraphs struct {
	graphs.Collection
	parent    adjacency.Graph   // With members, the graph that they are subgraphs of.
	tu        *tufolder.Dataset // If that is what the input is.
	nodeTypes bool
}

// leastGraphsNeed is that of graphs too small to count.
var leastGraphsNeed = need{fixed: needs.Graphs(0).Least()}

// need is that of reading the graphs, and of working on shards that each take so much.
func (g readGraphs) need(each func(edgegraph.Size) int64) need {
	var largest, parent int64
	for _, shard := range g.Shards {
		largest = max(largest, each(shard.Size))
	}
	if len(g.Shards) > 0 && g.Shards[0].Whole == "" {
		parent = needs.Subgraphs(g.parent.Size)
	}
	return need{fixed: max(g.parent.Size.Building(), needs.Graphs(largest).Least()+parent)}
}

// buildGraphs reads the input in whichever form it has. trained says whether the nodes of a graph with members
// will be. The members and sideTables are no edges, should the input's folder hold them.
func (r *run) buildGraphs(ctx context.Context, input Graphs, trained bool, sideTables ...string) (g readGraphs, err error) {
	if err := leastGraphsNeed.check(" for whole graphs"); err != nil {
		return g, err
	}
	r.files = slices.DeleteFunc(r.files, func(file source.Input) bool {
		holds := func(side string) bool { return side != "" && storage.Within(file.Path, side) }
		return slices.ContainsFunc(append(sideTables, input.Members), holds) && !slices.Contains(r.Inputs, file.Path)
	})
	if len(r.files) == 0 {
		return g, fault.NoInput.Errorf("%s: %w", r.Inputs[0], edgetable.ErrNoEdges)
	}
	if !input.PerFile && input.Members == "" {
		if g.tu, err = tufolder.Find(r.files, !slices.Contains(r.Inputs, r.files[0].Path)); err != nil {
			return g, err
		}
	}
	if g.tu != nil {
		err = r.buildTU(ctx, input, &g)
	} else {
		err = r.buildFromEdges(ctx, input, trained, &g)
	}
	if err != nil {
		return g, err
	}
	r.manifest.Graphs = &output.Graphs{Count: g.Graphs, IDType: g.GraphIDType}
	return g, nil
}

func (r *run) buildTU(ctx context.Context, input Graphs, g *readGraphs) error {
	o := input.Read
	chosen := o.Src + o.Dst + o.Graph + o.SrcType + o.Format + o.Snapshot + string(o.Header) + strings.Join(o.Where, "")
	if chosen != "" || o.Weight != "" && o.Weight != edgetable.NoWeight {
		return fault.Usage.Errorf("%s belongs to a TU data set, which has no columns, types or format to choose", g.tu.Edges.Path)
	}
	for _, file := range []source.Input{g.tu.Edges, g.tu.Indicator} {
		r.manifest.Inputs = append(r.manifest.Inputs, edgetable.Input{Entry: file.Entry, Format: "tu"})
	}
	progress.Begin(ctx, "Reading", g.tu.Edges.Bytes, "bytes")
	params := graphs.Params{Graph: input.Graph, IDType: input.Read.IDType}
	return r.collect(ctx, &g.Collection, params, func(s beam.Scope, dir string) beam.PCollection {
		return graphs.ReadTU(s, beam.Create(s, *g.tu), graphs.ReadParams{MaxBadRows: input.Read.MaxBadRows, Dir: dir})
	})
}

func (r *run) buildFromEdges(ctx context.Context, input Graphs, trained bool, g *readGraphs) error {
	read := input.withShape()
	plan, err := planEdges(ctx, r.files, read.Read)
	if err != nil {
		return err
	}
	g.nodeTypes = read.Read.SrcType != "" || plan.Splits[0].Declared.NodeTypes[0]+plan.Splits[0].NodeTypes[0] != ""
	if slices.ContainsFunc(plan.Splits, func(s edgetable.Split) bool { return s.Weighted != plan.Splits[0].Weighted }) && input.Members == "" {
		return fault.BadData.Errorf("only some inputs have weights; whole graphs need them in all, or --weight none")
	}
	hasColumn := slices.ContainsFunc(plan.Inputs, func(in edgetable.Input) bool { return in.Columns.Key != nil })
	if !hasColumn && !input.PerFile {
		if g.parent, err = r.buildPlanned(ctx, plan, read, r.folder.Work("parent"), trained); err != nil {
			return err
		}
		if input.Members != "" {
			return r.buildSubgraphs(ctx, input, g)
		}
		progress.Notice(ctx, "the input is one graph, with the id %d; --graph, --graph-per-file or --members makes it many",
			graphs.WholeID)
		g.Collection = graphs.Whole(g.parent, read.Read.IDType)
		return nil
	}

	var roots []string
	var empty []edges.Shard
	if input.PerFile {
		roots = folders(r.Inputs, r.files)
		if empty, err = checkFiles(plan, roots); err != nil {
			return err
		}
		for i := 0; i < len(plan.Splits) && plan.Directed && !read.Graph.Directed; i++ {
			declared := &plan.Splits[i].Declared // One file's direction is no other graph's.
			declared.AllMutual = !declared.Directed
		}
	}
	r.manifest.Inputs = plan.Inputs
	params := graphs.Params{Graph: read.Graph, IDType: read.Read.IDType}
	return r.collect(ctx, &g.Collection, params, func(s beam.Scope, dir string) beam.PCollection {
		shards := edges.Read(s, beam.CreateList(s, plan.Splits), edges.Params{Options: read.Read, Dir: dir})
		if len(empty) > 0 {
			shards = beam.Flatten(s, shards, beam.CreateList(s, empty))
		}
		return graphs.FromEdges(s, shards, roots...)
	})
}

// folders returns the folder that each input is, or lies in. For a glob it is the part before the first pattern.
func folders(inputs []string, files []source.Input) (roots []string) {
	isFile := map[string]bool{}
	for _, file := range files {
		isFile[storage.Join(file.Path)] = true
	}
	for _, input := range inputs {
		input = storage.Join(input)
		if pattern := strings.IndexAny(input, "*?[{"); isFile[input] {
			input = storage.Dir(input)
		} else if pattern >= 0 {
			input = storage.Dir(input[:pattern] + "x")
		}
		roots = append(roots, input)
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// checkFiles makes sure that each file names a graph of its own, and returns a shard for each that has no rows.
func checkFiles(plan *edgetable.Plan, roots []string) (empty []edges.Shard, err error) {
	hasRows, owners := map[string]bool{}, map[string]string{}
	for _, split := range plan.Splits {
		hasRows[split.Path] = true
	}
	for _, file := range plan.Inputs {
		name := graphs.NameOf(file.Path, roots)
		if file.Files > 0 {
			return nil, fault.Usage.Errorf("%s is a table, whose files mean nothing; name its graph column with --graph", file.Path)
		} else if other, taken := owners[name]; taken {
			return nil, fault.BadData.Errorf("%s and %s would both be the graph %q", other, file.Path, name)
		}
		if owners[name] = file.Path; !hasRows[file.Path] {
			empty = append(empty, edges.Shard{Number: len(plan.Splits) + len(empty), Source: file.Path})
		}
	}
	return empty, nil
}

func (r *run) buildSubgraphs(ctx context.Context, input Graphs, g *readGraphs) error {
	shared, err := r.sharedPaths(input.Members)
	if err != nil {
		return err
	}
	members := graphtable.Members{Path: shared[0], IDType: g.parent.IDType, NodeTypes: g.nodeTypes}
	params := graphs.Params{IDType: input.Read.IDType, Parent: g.parent.Path}
	err = r.collect(ctx, &g.Collection, params, func(s beam.Scope, dir string) beam.PCollection {
		return graphs.ReadMembers(s, beam.Create(s, members), graphs.ReadParams{Dir: dir})
	})
	if err == nil {
		r.manifest.Facts = g.parent.Facts
		r.manifest.Digest = fingerprint(g.parent.Digest, g.Digest)
	}
	return err
}

// collect builds a collection from the rows that read stores in a folder, and describes it in the manifest.
func (r *run) collect(
	ctx context.Context, c *graphs.Collection, params graphs.Params, read func(s beam.Scope, dir string) beam.PCollection,
) error {
	params.Dir = r.folder.Work("graphs")
	built, err := execute[graphs.Collection](ctx, r, "graphs", func(s beam.Scope) beam.PCollection {
		return graphs.Build(s, read(s, r.folder.Work("rows")), params)
	})
	if err != nil {
		return err
	}
	*c = built[0]
	table.NoteBadRows(ctx, c.Rows.Bad, c.LastBad)
	r.manifest.Facts, r.manifest.Digest = c.Facts, c.Digest
	return errors.Join(r.folder.Discard(ctx, "rows"), r.folder.Discard(ctx, path.Join("graphs", graphs.SortedFolder)))
}
