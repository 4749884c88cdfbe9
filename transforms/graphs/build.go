package graphs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
)

func init() {
	stage.RegisterRecord[built]()
	stage.RegisterDoFn(&buildFn{})
	beam.RegisterFunction(collect)
}

// Params configures [Build].
type Params struct {
	Graph  graph.Params
	IDType ids.Type // Pins the type of the graphs' ids.
	Parent string   // For the rows of [ReadMembers], the path of the adjacency.Graph that they are subgraphs of.
	Dir    string   // Where the graphs go. Every worker must reach it. Required.
}

// Build turns a PCollection<Rows> into a PCollection<Collection> of one element. It sorts each file of rows
// by a hash of the graph's id, and then builds a shard from each range of hashes. It panics if params are invalid.
func Build(s beam.Scope, rows beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("graphs.Build")
	stage.Check("graphs.Build", params.Dir, params.Graph.Validate(), table.ValidateRules(params.IDType, 0))
	batches := stage.Spread(s, beam.ParDo(s, &batchFn{}, stage.Gather(s, rows)))
	files := beam.ParDo(s, &sortFn{Dir: storage.Join(params.Dir, SortedFolder)}, batches)
	ranges := stage.Spread(s, beam.ParDo(s, &cutFn{params}, stage.Gather(s, files)))
	return beam.ParDo(s, collect, stage.Gather(s, beam.ParDo(s, &buildFn{Params: params}, ranges)))
}

// SortedFolder lies below [Params.Dir], and has files that are not needed once the collection is built.
const SortedFolder = "sorted"

// built is a shard, and what it adds to the collection.
type built struct {
	Shard
	Part        Collection
	Fingerprint uint64
}

type buildFn struct {
	Params Params
	pool   stage.Pool[built]
	parent stage.Shared[parent]
}

// parent is the graph that subgraphs are cut from.
type parent struct {
	stagefile.Graph
	index *ids.Index
}

func (fn *buildFn) ProcessElement(ctx context.Context, r hashRange, _ func(built)) error {
	return fn.pool.Go(ctx, needs.Graphs(needs.Grouping(r.Rows)), func(ctx context.Context) ([]built, error) {
		var files []sorted
		if err := storage.ReadJSON(ctx, r.Files, &files); err != nil {
			return nil, err
		}
		shards, err := fn.build(ctx, r, files)
		if errors.As(err, new(collection.RowError)) || errors.Is(err, ids.ErrTooMany) {
			err = fault.BadData.Errorf("%s: %w", files[0].Input.Source, err)
		}
		return shards, err
	}, &fn.parent)
}

func (fn *buildFn) FinishBundle(emit func(built)) error {
	return fn.pool.Finish(emit)
}

func (fn *buildFn) build(ctx context.Context, r hashRange, files []sorted) ([]built, error) {
	edges, members, err := fn.gather(ctx, r, files)
	if err != nil || edges.Len()+members[0].Graphs.Len()+members[1].Graphs.Len() == 0 {
		return nil, err
	}
	var set *collection.Set
	var tally graph.Tally
	if fn.Params.Parent == "" {
		batches := []collection.Edges{{Graphs: edges.Keys, Src: edges.Src, Dst: edges.Dst, Weights: edges.Weights, Mutual: edges.Mutual}}
		params := fn.Params.Graph
		params.Directed = params.Directed || files[0].Input.Directed
		set, tally, err = collection.Build(ctx, batches, members[:], params)
	} else {
		set, err = fn.induce(ctx, members[:])
	}
	if err != nil {
		return nil, err
	}
	stage.Count(ctx, map[string]int64{"graphs": int64(set.Len())})
	bad := files[0].Input.Bad
	size := edgegraph.SizeOf(stagefile.Graph{Graph: set.Graph, IDs: set.NodeIDs})
	shard := built{Shard{Path: stage.PartName(fn.Params.Dir, r.Number, ".arrow"), Graphs: set.Len(), Size: size}, Collection{
		GraphIDType: set.IDs.Type(), LastBad: bad.Last,
		Facts: output.Facts{
			Nodes: int64(set.Nodes()), Edges: tally.Edges, Directed: set.Directed, Weighted: set.Weighted(),
			IDType: set.NodeIDs.IDType(),
			Rows:   output.Rows{Used: tally.Used(), Repeats: tally.Repeats, ZeroWeight: tally.ZeroWeight, Bad: bad.Count},
		},
	}, set.Fingerprint()}
	return []built{shard}, stagefile.WriteSet(ctx, shard.Path, set)
}

// gather copies the rows of a range from all files: its edges, and then its members and its graphs with
// no rows. Their ids have the types of the whole input, since those set the order of nodes.
func (fn *buildFn) gather(
	ctx context.Context, r hashRange, files []sorted,
) (edges edgetable.Rows, members [2]collection.Members, err error) {
	var rows [holdsGraphs + 1]edgetable.Rows
	var nodeType, inner ids.Type
	keyType := fn.Params.IDType
	for _, file := range files {
		keyType, nodeType, inner = ids.Wider(keyType, file.KeyType), ids.Wider(nodeType, file.NodeType), ids.Wider(inner, file.Inner)
		all, release, err := stagefile.ReadEdges(ctx, file.Path)
		if err != nil {
			return edges, members, err
		}
		if all.Weights != nil && rows[file.Holds].Weights == nil {
			rows[file.Holds].Weights = []float64{}
		}
		rows[file.Holds].Append(r.of(all))
		release()
	}
	for i := range rows {
		if fn.Params.IDType == ids.Int64 {
			if rows[i].Keys, err = asInts(rows[i].Keys); err != nil {
				return edges, members, err
			}
		} else if keyType == ids.String {
			rows[i].Keys = rows[i].Keys.AsStrings()
		}
		if nodeType == ids.String {
			rows[i].Src = rows[i].Src.AsStrings()
			rows[i].Src.Inner = inner
		}
	}
	members = [2]collection.Members{{Graphs: rows[holdsMembers].Keys, Nodes: rows[holdsMembers].Src}, {Graphs: rows[holdsGraphs].Keys}}
	return rows[holdsEdges], members, nil
}

func asInts(graphs ids.Column) (ints ids.Column, err error) {
	column := table.Column{Kind: table.Int, Column: graphs}
	if graphs.Type() == ids.String {
		column.Kind = table.Text
	}
	ints = column.IDs(ids.Int64, new(ids.Column), func(_ int, cause string) { err = collection.RowError("the graph " + cause) })
	return ints, err
}

func (fn *buildFn) induce(ctx context.Context, members []collection.Members) (*collection.Set, error) {
	whole, err := fn.parent.Get(func() (p parent, release func(), err error) {
		if p.Graph, release, err = stagefile.ReadGraph(ctx, fn.Params.Parent); err == nil {
			p.index, err = ids.IndexOf(p.IDs)
		}
		return p, release, err
	})
	if err != nil {
		return nil, err
	}
	return collection.Induce(ctx, whole.Graph.Graph, whole.index, members)
}

func collect(_ string, next func(*built) bool) Collection {
	shards := stage.All(next)
	slices.SortFunc(shards, func(a, b built) int { return strings.Compare(a.Path, b.Path) })
	c, fingerprint := shards[0].Part, uint64(0)
	for i, shard := range shards {
		c.Shards, c.Graphs, fingerprint = append(c.Shards, shard.Shard), c.Graphs+int64(shard.Graphs), fingerprint+shard.Fingerprint
		if part := shard.Part; i > 0 {
			c.Nodes, c.Edges = c.Nodes+part.Nodes, c.Edges+part.Edges
			c.Rows.Used += part.Rows.Used
			c.Rows.Repeats += part.Rows.Repeats
			c.Rows.ZeroWeight += part.Rows.ZeroWeight
		}
	}
	c.Rows.Read = c.Rows.Used + c.Rows.Repeats + c.Rows.ZeroWeight + c.Rows.Bad
	c.Digest = fmt.Sprintf("%016x-%s-%s-%t", fingerprint, c.GraphIDType, c.IDType, c.Directed)
	return c
}
