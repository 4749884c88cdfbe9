package graphvectors

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/awe"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/pool"
	"github.com/walkbeam/walkbeam/model/role"
	"github.com/walkbeam/walkbeam/transforms/graphs"
)

func init() {
	stage.RegisterRecord[Part]()
	stage.RegisterDoFn(&cutFn{})
	stage.RegisterDoFn(&writeFn{})
}

// Pooling is how the vectors of a graph's nodes become the graph's; see package [pool].
type Pooling string

// The poolings.
const (
	Sum          Pooling = "sum"
	Mean         Pooling = "mean"
	Hierarchical Pooling = "hierarchical"
	Virtual      Pooling = "virtual" // Only for a model of roles.
)

// WriteParams configures [Write].
type WriteParams struct {
	Pooling   Pooling // Required for a model of roles or of nodes, and not used by others.
	Normalize bool    // Whether to scale each vector that is not zero to length one.
	Dir       string  // Where the table goes. Every worker must reach it. Required.
}

// Part is one file of an embedding table.
type Part struct {
	graphs.Part
	Model Model // Without the list of its shards.
}

// Write turns a PCollection<Model> of one element into a PCollection<Part>, with one Parquet file of graphs'
// ids and vectors for each. It panics if params are invalid.
func Write(s beam.Scope, model beam.PCollection, params WriteParams) beam.PCollection {
	s = s.Scope("graphvectors.Write")
	stage.Check("graphvectors.Write", params.Dir)
	return beam.ParDo(s, &writeFn{Params: params}, stage.Spread(s, beam.ParDo(s, &cutFn{params.Dir}, model)))
}

type cutFn struct{ Dir string }

func (fn *cutFn) ProcessElement(ctx context.Context, model Model, emit func(Part)) {
	progress.Begin(ctx, "Embedding", model.Collection.Graphs, "graphs")
	parts := model.Collection.Parts(fn.Dir, 4*model.Vectors.Dim)
	model.Collection.Shards = nil
	for _, part := range parts {
		emit(Part{part, model})
	}
}

type writeFn struct {
	Params WriteParams
	pool   stage.Pool[Part]
	model  stage.Shared[opened]
}

// opened is a mapped model, in the field for its kind.
type opened struct {
	roles    role.Model
	patterns awe.Model
	nodes    vectortable.Table
	index    *ids.Index
}

func (fn *writeFn) ProcessElement(ctx context.Context, part Part, _ func(Part)) error {
	each := needs.Pooling
	if part.Model.Kind == OfPatterns {
		each = needs.Sampling
	}
	return fn.pool.Go(ctx, needs.Graphs(each(part.Shard.Size)), func(ctx context.Context) ([]Part, error) {
		set, release, err := part.Shard.Open(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
		err = fn.write(ctx, set, &part)
		return []Part{part}, err
	}, &fn.model)
}

func (fn *writeFn) FinishBundle(emit func(Part)) error {
	return fn.pool.Finish(emit)
}

func (fn *writeFn) write(ctx context.Context, set *collection.Set, part *Part) error {
	shared, err := fn.model.Get(func() (opened, func(), error) { return open(ctx, part.Model) })
	if err != nil {
		return err
	}
	vectors := matrix.New(part.To-part.From, part.Model.Vectors.Dim)
	switch part.Model.Kind {
	case OfVirtualNodes:
		first := shared.nodes.Matrix.Rows() - int(part.Model.Collection.Graphs-part.First)
		copy(vectors.Values, shared.nodes.Matrix.Slice(first, first+vectors.Rows()).Values)
	case OfPatterns:
		err = part.Each(ctx, func() func(int) error {
			embedder := awe.NewEmbedder(shared.patterns, part.Model.Training)
			return func(i int) error { return embedder.Embed(ctx, vectors.Row(i), set.At(part.From+i)) }
		})
	default:
		err = fn.poolNodes(ctx, set, part, shared, vectors)
	}
	if err != nil {
		return err
	}
	for i := range vectors.Rows() {
		if !matrix.Finite(vectors.Row(i)) {
			return fault.BadData.Errorf("the vectors of the nodes of %q do not add up to finite values", set.IDs.Text(part.From+i))
		}
	}
	return part.WriteVectors(ctx, set, vectors, fn.Params.Normalize)
}

func open(ctx context.Context, model Model) (o opened, release func(), err error) {
	switch path := model.Path; model.Kind {
	case OfRoles:
		o.roles, release, err = stagefile.ReadRoles(ctx, path)
	case OfPatterns:
		o.patterns, release, err = stagefile.ReadAWE(ctx, path)
	default:
		if o.nodes, release, err = model.Vectors.Read(ctx); err == nil && model.Kind == OfNodes {
			if model.Collection.IDType == ids.String { // Then 7 matches "7".
				o.nodes.IDs = o.nodes.IDs.AsStrings()
			}
			if o.index, err = ids.IndexOf(o.nodes.IDs); err == nil && o.index.Len() < o.nodes.IDs.Len() {
				err = fault.BadData.Errorf("the table of node vectors has an id twice")
			}
		}
	}
	return o, release, err
}

func (fn *writeFn) poolNodes(ctx context.Context, set *collection.Set, part *Part, shared opened, vectors matrix.Matrix) (err error) {
	nodes := pool.Nodes{Vectors: shared.nodes.Matrix, Each: 1}
	if part.Model.Kind == OfNodes {
		nodes.Rows, err = set.Locate(shared.index, "has no row in the table of node vectors")
		err = fault.BadData.Wrap(err)
	} else if part.Unlabelled, err = label(ctx, set, part.Model.Labels, part.From, part.To); err == nil {
		nodes, err = shared.roles.Nodes(ctx, set)
	}
	if err != nil {
		return err
	}
	return part.Each(ctx, func() func(int) error {
		pooler := pool.New(nodes)
		embed := map[Pooling]func([]float32, collection.View){
			Sum: pooler.Sum, Mean: pooler.Mean, Hierarchical: pooler.Hierarchical,
		}[fn.Params.Pooling]
		if fn.Params.Pooling == Virtual && part.Model.Kind == OfRoles {
			embed = pool.NewVirtual(nodes, shared.roles.Counts, part.Model.Training.Params).Embed
		}
		return func(i int) error {
			if embed == nil {
				return fault.Usage.Errorf("a model of %s has no pooling %q", part.Model.Kind, fn.Params.Pooling)
			}
			embed(vectors.Row(i), set.At(part.From+i))
			return nil
		}
	})
}
