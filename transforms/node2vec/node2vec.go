// Package node2vec chains walkbeam's transforms from edges to an embedding table, for use inside
// another pipeline.
package node2vec

import (
	"crypto/rand"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/vectors"
	"github.com/walkbeam/walkbeam/transforms/vocabulary"
	"github.com/walkbeam/walkbeam/transforms/walks"
)

// Params configures [Embed]. Start from [Defaults].
type Params struct {
	Graph     graph.Params
	Walk      walk.Params
	SkipGram  skipgram.Params
	Refine    bool
	Normalize bool // Whether to scale vectors to length one.

	Partitions int // Of the model, if it does not fit in one worker's memory. Zero is one.

	// Dir is where the shards and the table go. Every worker must reach it, and the caller removes it.
	Dir string
}

// Defaults returns the settings that the command has by default.
func Defaults(dir string) Params {
	return Params{Walk: walk.Defaults(), SkipGram: skipgram.Defaults(), Refine: true, Dir: dir}
}

// Embed turns a PCollection<edges.Shard> into a PCollection<vectors.Part> with the values that the
// command gives. It panics if params are invalid.
func Embed(s beam.Scope, shards beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("node2vec.Embed")
	stage.Check("node2vec.Embed", params.Dir)
	in := func(name string) string { return storage.Join(params.Dir, name) }
	g := adjacency.Build(s, shards, adjacency.Params{Graph: params.Graph, Building: edges.Building{Dir: in("graph")}})
	corpus := walks.Generate(s, g, walks.Params{Walk: params.Walk, Dir: in(output.Walks)})
	counted := vocabulary.Count(s, corpus, vocabulary.Params{Dir: in("vocabulary")})
	setup := vectors.Setup{Partitions: params.Partitions, Dir: in("model")}
	if params.Partitions > 1 { // Under a new name, so that no run takes another's rounds for its own.
		setup.Work = in("rounds-" + rand.Text())
	}
	model := vectors.Train(s, vectors.SkipGram(s, counted, params.SkipGram, setup), params.Partitions)
	if params.Refine {
		model = vectors.Refine(s, model, vectors.RefineParams{Dir: in("model")})
	}
	return vectors.Write(s, model, vectors.WriteParams{Normalize: params.Normalize, Dir: in(output.Embeddings)})
}
