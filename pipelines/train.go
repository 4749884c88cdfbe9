package pipelines

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/transforms/vectors"
	"github.com/walkbeam/walkbeam/transforms/vocabulary"
)

// Training says how a corpus becomes vectors. Start from [DefaultTraining].
type Training struct {
	SkipGram  skipgram.Params `json:"-"`
	Refine    bool            `json:"refine"`    // Whether to propagate over the graph afterwards, where there is one.
	Normalize bool            `json:"normalize"` // Whether to scale vectors to length one.
}

// DefaultTraining returns the settings that the command has by default.
func DefaultTraining() Training { return Training{SkipGram: skipgram.Defaults(), Refine: true} }

// Train publishes one vector for each id of a corpus: the output of [Walk], or any Parquet table
// with a list column of ids.
func Train(ctx context.Context, job Job, options corpus.Options, t Training) (*Result, error) {
	var c vocabulary.Corpus
	var size edgegraph.Size
	return job.run(ctx, steps{
		command: "train",
		subject: "walks",
		invalid: errors.Join(options.Validate(), t.SkipGram.Validate()),
		trains:  true,
		options: edgetable.Options{IDType: options.IDType},
		reading: []any{options},
		making:  []any{t, t.SkipGram},
		read: func(ctx context.Context, r *run) (err error) {
			c, size, err = r.countCorpus(ctx, options, t.Refine)
			return err
		},
		need: func(r *run) need { return r.corpusNeed(size, t) },
		make: func(ctx context.Context, r *run) error {
			if err := r.reserveSkipGram(c.Nodes, 0, t.SkipGram.Dim, 0, 0); err != nil {
				return err
			}
			return r.unlessChanged(ctx, r.learnTables(ctx, func(s beam.Scope, setup vectors.Setup) beam.PCollection {
				return vectors.SkipGram(s, beam.Create(s, c), t.SkipGram, setup)
			}, r.finishTraining(t)))
		},
	})
}

// corpusNeed returns that of training on a corpus, given the size of its graph or else of its ids.
func (r *run) corpusNeed(g edgegraph.Size, t Training) need {
	model := needs.Model{Size: edgegraph.Size{Nodes: g.Nodes, IDBytes: g.IDBytes}, Dim: t.SkipGram.Dim, Sides: 2, Corpus: true}
	n := r.nodeNeed(g, model, model.Dim, t.Refine && g.Arcs > 0)
	n.fixed = max(n.fixed, needs.Counting(g).Least(), needs.Cutting(g).Least())
	return n
}

// reserveSkipGram is [run.reserveModel] for skip-gram on at least so many tokens.
func (r *run) reserveSkipGram(nodes int64, tokens float64, dim int, work, tables uint64) error {
	const tokenBytes = 8
	if r.manifest.Plan.Partitions > 1 {
		work += uint64(min(tokens*tokenBytes, 1<<60))
	}
	return r.reserveModel(2*tableBytes(nodes, dim), tableBytes(nodes, dim), work, tables)
}

func (r *run) finishTraining(t Training) finish {
	return func(s beam.Scope, model beam.PCollection) beam.PCollection {
		return r.written(s, r.refined(s, model, t.Refine), output.Embeddings, t.Normalize)
	}
}

// countCorpus also returns the size of the corpus's graph, or else of its ids.
func (r *run) countCorpus(ctx context.Context, options corpus.Options, refine bool) (c vocabulary.Corpus, size edgegraph.Size, err error) {
	set, graph, err := r.openCorpus(ctx, options)
	if err != nil {
		return c, size, err
	}
	splits, err := corpus.Plan(ctx, set.Files, options)
	if err != nil {
		return c, size, err
	}
	if refine && graph == "" {
		progress.Notice(ctx, "the corpus has no %s/ beside it, so the vectors are not refined", output.Graph)
	}
	for i := 0; refine && i < len(splits); i++ {
		splits[i].Graph = graph
	}
	c, err = executeOne[vocabulary.Corpus](ctx, r, "vocabulary", true, func(s beam.Scope) beam.PCollection {
		params := vocabulary.Params{MaxBadRows: options.MaxBadRows, Dir: r.folder.Work("vocabulary")}
		return vocabulary.Count(s, beam.CreateList(s, splits), params)
	})
	if err != nil {
		return c, size, err
	}
	table.NoteBadRows(ctx, c.Rows.Bad, c.LastBad)
	r.manifest.Facts, r.manifest.Digest, r.nodeIDs = c.Facts, c.Digest, c.Path
	if size = c.Size; c.Splits[0].Graph != "" {
		size, err = r.adoptGraph(ctx, c)
	}
	return c, size, err
}

// openCorpus finds the corpus's files, which it notes in the manifest, and the graph that was walked.
func (r *run) openCorpus(ctx context.Context, options corpus.Options) (set *source.Set, graph string, err error) {
	var plain []storage.Entry
	for _, input := range r.files {
		if input.Kind == source.Plain {
			plain = append(plain, input.Entry)
		}
	}
	walks := map[string]bool{}
	if len(plain) > 0 {
		if plain, graph, err = output.FindCorpus(ctx, plain); err != nil {
			return nil, "", err
		}
		for _, file := range plain {
			walks[file.Path] = true
		}
	}
	inputs := slices.DeleteFunc(slices.Clone(r.files), func(in source.Input) bool { return in.Kind == source.Plain && !walks[in.Path] })
	if set, err = source.Open(ctx, inputs, options.Selection); err != nil {
		return nil, "", err
	}
	for _, notice := range set.Notices {
		progress.Notice(ctx, "%s", notice)
	}
	for _, file := range set.Files {
		if file.Table == nil {
			r.manifest.Inputs = append(r.manifest.Inputs, edgetable.Input{Entry: file.Entry, Format: "parquet"})
		}
	}
	for _, t := range set.Tables { // No graph that walk wrote describes these.
		r.manifest.Inputs, graph = append(r.manifest.Inputs, edgetable.TableInput(t)), ""
	}
	return set, graph, nil
}

// adoptGraph checks, before the long part, that the corpus's graph fits it, and makes the graph part
// of what the manifest describes.
func (r *run) adoptGraph(ctx context.Context, c vocabulary.Corpus) (edgegraph.Size, error) {
	var held stagefile.Releases
	defer held.Release()
	g, noGraph := stagefile.Hold(ctx, &held, stagefile.ReadGraph, c.Splits[0].Graph)
	known, noIDs := stagefile.Hold(ctx, &held, stagefile.ReadNodes, c.Path)
	if err := cmp.Or(noGraph, noIDs); err != nil {
		return edgegraph.Size{}, err
	}
	r.manifest.Directed, r.manifest.Weighted, r.manifest.Digest = g.Directed, g.Weighted(), fingerprint(c.Digest, g.Digest())
	return edgegraph.SizeOf(g), vectors.CheckGraph(g.IDs, known, c.Splits[0].Graph)
}
