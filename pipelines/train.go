package pipelines

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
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

// bytes estimates the disk space for the models and for the table.
func (t Training) bytes(nodes int64) (work, table uint64) {
	table = tableBytes(nodes, t.SkipGram.Dim)
	if t.Refine {
		return 2 * table, table
	}
	return table, table
}

func tableBytes(rows int64, dim int) uint64 { return uint64(rows) * 4 * uint64(dim) }

// Train publishes one vector for each id of a corpus: the output of [Walk], or any Parquet table
// with a list column of ids.
func Train(ctx context.Context, job Job, options corpus.Options, t Training) (*Result, error) {
	var c vocabulary.Corpus
	return job.run(ctx, steps{
		command: "train",
		subject: "walks",
		invalid: errors.Join(options.Validate(), t.SkipGram.Validate()),
		reading: []any{options},
		making:  []any{t, t.SkipGram},
		read: func(ctx context.Context, r *run) (err error) {
			c, err = r.countCorpus(ctx, options, t.Refine)
			return err
		},
		make: func(ctx context.Context, r *run) error {
			if err := r.folder.Reserve(t.bytes(c.Nodes)); err != nil {
				return err
			}
			return r.train(ctx, t, func(s beam.Scope) beam.PCollection { return beam.Create(s, c) })
		},
	})
}

func (r *run) countCorpus(ctx context.Context, options corpus.Options, refine bool) (vocabulary.Corpus, error) {
	set, graph, err := r.openCorpus(ctx, options)
	if err != nil {
		return vocabulary.Corpus{}, err
	}
	splits, err := corpus.Plan(ctx, set.Files, options)
	if err != nil {
		return vocabulary.Corpus{}, err
	}
	if refine && graph == "" {
		progress.Notice(ctx, "the corpus has no %s/ beside it, so the vectors are not refined", output.Graph)
	}
	for i := 0; refine && i < len(splits); i++ {
		splits[i].Graph = graph
	}
	counted, err := execute[vocabulary.Corpus](ctx, r, "vocabulary", func(s beam.Scope) beam.PCollection {
		params := vocabulary.Params{MaxBadRows: options.MaxBadRows, Dir: r.folder.Work("vocabulary")}
		return vocabulary.Count(s, beam.CreateList(s, splits), params)
	})
	if err != nil {
		return vocabulary.Corpus{}, err
	}
	c := counted[0]
	noteBadRows(ctx, c.Rows.Bad, c.LastBad)
	r.manifest.Facts, r.manifest.Digest = c.Facts, c.Digest
	if c.Splits[0].Graph != "" {
		err = r.adoptGraph(ctx, c)
	}
	return c, err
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
func (r *run) adoptGraph(ctx context.Context, c vocabulary.Corpus) error {
	g, releaseGraph, err := stagefile.ReadGraph(ctx, c.Splits[0].Graph)
	if err != nil {
		return err
	}
	defer releaseGraph()
	known, release, err := stagefile.ReadVocabulary(ctx, c.Path)
	if err != nil {
		return err
	}
	defer release()
	r.manifest.Directed, r.manifest.Weighted = g.Directed, g.Weighted()
	r.manifest.Digest, err = fingerprint(c.Digest, g.Digest())
	return errors.Join(err, vectors.CheckGraph(g.IDs, known.IDs, c.Splits[0].Graph))
}

// train stages the embedding table of the corpus that counted describes.
func (r *run) train(ctx context.Context, t Training, counted func(beam.Scope) beam.PCollection) error {
	return r.stageVectors(ctx, func(s beam.Scope) beam.PCollection {
		dir := r.folder.Work("model")
		model := vectors.Train(s, counted(s), vectors.TrainParams{SkipGram: t.SkipGram, Dir: dir})
		if t.Refine {
			model = vectors.Refine(s, model, vectors.RefineParams{Dir: dir})
		}
		return vectors.Write(s, model, vectors.WriteParams{Normalize: t.Normalize, Dir: r.folder.Staged(output.Embeddings)})
	})
}

// stageVectors runs a pipeline that ends in the parts of tables of one training, and notes that in the manifest.
func (r *run) stageVectors(ctx context.Context, build func(beam.Scope) beam.PCollection) error {
	parts, err := execute[vectors.Part](ctx, r, "embeddings", build)
	if err != nil {
		return err
	}
	m, model := &r.manifest, parts[0].Model
	m.Plan.InstructionSet, m.Epochs, m.Refined, m.ZeroVectors = model.InstructionSet, model.Epochs, model.Refined, model.ZeroVectors
	m.Samples, m.ValidMRR = model.Samples, model.ValidMRR
	if m.LossCurve = model.Loss; len(model.Loss) > 0 {
		m.Loss = &model.Loss[len(model.Loss)-1]
	}
	if m.ZeroVectors > 0 {
		progress.Notice(ctx, "nodes with no edge to learn from, which get the zero vector: %d", m.ZeroVectors)
	}
	return nil
}
