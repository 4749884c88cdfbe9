// Package vectors trains, refines and writes node vectors.
package vectors

import (
	"context"
	"math"
	"runtime/debug"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/transforms/stage"
	"github.com/walkbeam/walkbeam/transforms/vocabulary"
)

func init() {
	stage.RegisterRecord[Model]()
	stage.RegisterDoFn(&trainFn{})
}

// Model describes stored vectors.
type Model struct {
	Path       string // A file that [stagefile.ReadVectors] reads.
	Nodes, Dim int
	Graph      string // The file of the graph that they were trained on, if there is one.

	InstructionSet string
	Epochs         int
	Samples        int64 // For LINE.
	Loss           []float64
	ValidMRR       []float64 // For TransE.
	ZeroVectors    int64
	Refined        bool
}

// TrainParams configures [Train].
type TrainParams struct {
	SkipGram skipgram.Params // Required; start from [skipgram.Defaults].
	Dir      string          // Where the model goes. Every worker must reach it. Required.
}

// Train turns a PCollection<vocabulary.Corpus> of one element into a PCollection<Model> by
// skip-gram, on all cores of one worker. It panics if params are invalid.
func Train(s beam.Scope, corpus beam.PCollection, params TrainParams) beam.PCollection {
	s = s.Scope("vectors.Train")
	stage.Check("vectors.Train", params.Dir, params.SkipGram.Validate())
	return beam.ParDo(s, &trainFn{params}, corpus)
}

type trainFn struct{ Params TrainParams }

func (fn *trainFn) ProcessElement(ctx context.Context, c vocabulary.Corpus) (model Model, err error) {
	err = stage.Do(ctx, func() error {
		model, err = fn.train(ctx, c)
		return err
	})
	return model, err
}

func (fn *trainFn) train(ctx context.Context, c vocabulary.Corpus) (Model, error) {
	makeRoom(int(c.Nodes), fn.Params.SkipGram.Dim)
	known, release, err := stagefile.ReadVocabulary(ctx, c.Path)
	if err != nil {
		return Model{}, err
	}
	defer release()
	walks, err := readWalks(ctx, c, known.IDs)
	if err != nil {
		return Model{}, err
	}
	result, err := skipgram.Train(ctx, skipgram.Corpus{Counts: known.Counts, Walks: walks}, fn.Params.SkipGram)
	if err != nil {
		return Model{}, err
	}
	model := Model{Graph: c.Splits[0].Graph, Epochs: result.Epochs, Loss: result.Loss}
	for _, count := range known.Counts {
		if count == 0 {
			model.ZeroVectors++
		}
	}
	return model.store(ctx, storage.Join(fn.Params.Dir, "trained.arrow"), known.IDs, result.Vectors)
}

// store writes newly trained vectors to path, and returns m as their description.
func (m Model) store(ctx context.Context, path string, nodes ids.Column, vectors matrix.Matrix) (Model, error) {
	m.Path, m.Nodes, m.Dim, m.InstructionSet = path, nodes.Len(), vectors.Dim, matrix.InstructionSet()
	return m, stagefile.WriteVectors(ctx, path, vectortable.Table{IDs: nodes, Matrix: vectors})
}

// readWalks returns the whole corpus as walks over positions in nodes.
func readWalks(ctx context.Context, c vocabulary.Corpus, nodes ids.Column) (func(func(*walk.Batch, error) bool), error) {
	index := ids.NewIndex(nodes.Type())
	reader := corpus.Reader{MaxBadRows: math.MaxInt64, Number: func(column ids.Column, numbers []int32) error {
		index.Find(column, numbers)
		return nil
	}}
	return func(yield func(*walk.Batch, error) bool) {
		reader.Rows, reader.Bad.Count = 0, 0
		for _, split := range c.Splits {
			for batch, err := range reader.Walks(ctx, split) {
				if !yield(batch, err) {
					return
				}
			}
		}
		if reader.Rows != c.Rows.Read || reader.Bad.Count != c.Rows.Bad {
			yield(nil, fault.Temporary.Errorf("the corpus changed while it was read"))
		}
	}, index.Add(nodes, make([]int32, nodes.Len()))
}

// makeRoom gives the last stage's memory back before a large model is allocated. The collector
// would do so only afterwards, and the process would hold both at once.
func makeRoom(nodes, dim int) {
	const largeModel = 4 << 20 // Values.
	if nodes*dim >= largeModel {
		debug.FreeOSMemory()
	}
}
