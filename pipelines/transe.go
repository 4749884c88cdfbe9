package pipelines

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/knowledge"
	"github.com/walkbeam/walkbeam/transforms/vectors"
)

// transESteps trains TransE on the input's triples.
func (e Embedding) transESteps(options edgetable.Options) steps {
	var g, valid knowledge.Graph
	options.Shape = edgetable.Triples
	return steps{
		subject: "triples",
		invalid: options.Validate(),
		reading: []any{options},
		making:  []any{e.TransE, map[string]any{"valid": len(e.Valid) > 0}},
		read: func(ctx context.Context, r *run) (err error) {
			if len(e.Valid) > 0 { // First, as it is the smaller: a mistake in it ends the run sooner.
				files, err := source.Find(ctx, e.Valid, output.Owned(r.Output)...)
				if err != nil {
					return nothingRead("validation triples", err)
				}
				whole := options
				whole.Selection = source.Selection{} // That picks from the input only.
				if valid, _, err = r.buildKnowledge(ctx, files, whole, "valid"); err != nil {
					return err
				}
			}
			if g, r.manifest.Inputs, err = r.buildKnowledge(ctx, r.files, options, "triples"); err != nil {
				return err
			}
			if r.manifest.Facts, r.manifest.Digest = g.Facts, g.Digest; len(e.Valid) > 0 {
				r.manifest.Digest, err = fingerprint(g.Digest, valid.Digest)
			}
			return err
		},
		make: func(ctx context.Context, r *run) error {
			size := tableBytes(g.Nodes+g.Relations, e.TransE.Dim)
			if err := r.folder.Reserve(size, size); err != nil {
				return err
			}
			r.manifest.Norm = e.TransE.Norm
			return r.stageVectors(ctx, func(s beam.Scope) beam.PCollection {
				params := vectors.TransEParams{TransE: e.TransE, Valid: valid.Dir, Dir: r.folder.Work("model")}
				entities, relations := vectors.TrainTransE(s, beam.Create(s, g), params)
				return beam.Flatten(s,
					vectors.Write(s, entities, vectors.WriteParams{Dir: r.folder.Staged(output.Embeddings)}),
					vectors.Write(s, relations, vectors.WriteParams{Dir: r.folder.Staged(output.Relations)}))
			})
		},
	}
}

// buildKnowledge reads triples, and stores their graph among the work files under name.
func (r *run) buildKnowledge(ctx context.Context, files []source.Input, options edgetable.Options, name string) (knowledge.Graph, []edgetable.Input, error) {
	plan, err := planEdges(ctx, files, options)
	if err != nil {
		return knowledge.Graph{}, nil, err
	}
	built, err := execute[knowledge.Graph](ctx, r, name, func(s beam.Scope) beam.PCollection {
		shards := edges.Read(s, beam.CreateList(s, plan.Splits), edges.Params{Options: options, Dir: r.folder.Work("edges")})
		return knowledge.Build(s, shards, knowledge.Params{Dir: r.folder.Work(name)})
	})
	if err != nil {
		return knowledge.Graph{}, nil, err
	}
	noteBadRows(ctx, built[0].Rows.Bad, built[0].LastBad)
	return built[0], plan.Inputs, r.folder.Discard(ctx, "edges")
}
