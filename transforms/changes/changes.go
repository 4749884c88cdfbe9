// Package changes notes what a model is trained on, and finds how that has changed since an earlier one.
// See package [change].
package changes

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/change"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/knowledge"
	"github.com/walkbeam/walkbeam/transforms/vocabulary"
)

func init() {
	stage.RegisterRecord[Update]()
	stage.RegisterDoFn(&surveyFn{})
}

// Params configures [Survey]. Every worker must reach its folders.
type Params struct {
	Dir string // The folder of the model to be trained, where a later update looks. Required.

	// For an update: the model to start from, its number of nodes, and where the change goes.
	Earlier      Earlier
	EarlierNodes int64
	Work         string

	// Measure leaves the survey out if it does not fit in memory, for a caller that then refuses the job.
	Measure bool
}

// Survey stores the ids and sketches of the nodes of a PCollection of one adjacency.Graph, knowledge.Graph or
// vocabulary.Corpus. It returns a PCollection<Update> of one element, which is the zero value unless there is
// an earlier model. It panics if params are invalid.
func Survey(s beam.Scope, subject beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("changes.Survey")
	stage.Check("changes.Survey", params.Dir)
	return beam.ParDo(s, &surveyFn{params}, subject)
}

type surveyFn struct{ Params Params }

func (fn *surveyFn) ProcessElement(ctx context.Context, subject beam.T) (Update, error) {
	return stage.Alone(ctx, subject, func(ctx context.Context, subject beam.T) (Update, error) {
		s := survey{Params: fn.Params}
		defer s.held.Release()
		switch subject := subject.(type) {
		case adjacency.Graph:
			return s.run(ctx, subject.Size, subject.Digest, func() error { return s.ofGraph(ctx, subject.Path, subject.Names) })
		case knowledge.Graph:
			return s.run(ctx, subject.Size, subject.Digest, func() error { return s.ofTriples(ctx, subject.Dir) })
		case vocabulary.Corpus:
			return s.run(ctx, subject.Size, subject.Digest, func() error { return s.ofCorpus(ctx, subject) })
		}
		return Update{}, fmt.Errorf("a %T cannot be surveyed", subject)
	})
}

type survey struct {
	Params
	held stagefile.Releases

	nodes, shared change.Nodes
	graph         *graph.Graph
	counts        []int64 // Of a corpus with no graph.
}

// The files of a survey.
const nodesName, sharedName = "nodes", "shared"

func (s *survey) run(ctx context.Context, size edgegraph.Size, digest string, sketch func() error) (u Update, err error) {
	if s.Measure && (digest == "" || needs.Surveying(size, s.EarlierNodes) > memory.Room()) {
		return u, nil
	}
	if s.Earlier != nil {
		progress.Begin(ctx, "Finding what changed", 0, "")
	}
	if err := cmp.Or(s.Earlier.Verify(ctx), sketch()); err != nil {
		return u, err
	}
	u.Earlier = s.Earlier
	if u.Nodes, u.Summary, err = s.compare(ctx, nodesName, s.nodes, s.graph); err == nil && s.shared.IDs.Len() > 0 {
		u.Shared, _, err = s.compare(ctx, sharedName, s.shared, nil)
	}
	return u, err
}

// compare stores today's nodes, and their change if there are earlier ones.
func (s *survey) compare(ctx context.Context, name string, today change.Nodes, g *graph.Graph) (prefix string, _ change.Summary, err error) {
	if err := stagefile.WriteSketches(ctx, storage.Join(s.Dir, name+".arrow"), today); err != nil || s.Earlier == nil {
		return "", change.Summary{}, err
	}
	paths, err := s.Earlier.Files(name)
	if err != nil {
		return "", change.Summary{}, err
	}
	earlier, err := stagefile.Hold(ctx, &s.held, stagefile.ReadSketches, paths[0])
	if err != nil {
		return "", change.Summary{}, err
	}
	c := change.Between(earlier, today, g)
	for v, count := range s.counts {
		if count == 0 {
			c.Rates[v] = 0
		}
	}
	prefix = storage.Join(s.Work, name)
	return prefix, c.Summary, stagefile.WriteChange(ctx, prefix, c)
}

func (s *survey) ofGraph(ctx context.Context, path, names string) error {
	g, err := stagefile.Hold(ctx, &s.held, stagefile.ReadGraph, path)
	if s.graph, s.nodes.IDs = g.Graph, g.IDs; err == nil && names != "" {
		s.nodes.IDs, err = stagefile.Hold(ctx, &s.held, stagefile.ReadNodes, names)
	}
	if err == nil {
		s.nodes.Sketches, err = change.SketchGraph(ctx, s.graph, s.nodes.IDs)
	}
	return err
}

func (s *survey) ofTriples(ctx context.Context, dir string) error {
	g, err := stagefile.Hold(ctx, &s.held, stagefile.ReadTriples, dir)
	if s.nodes.IDs, s.shared.IDs = g.Entities, g.Relations; err == nil {
		s.nodes.Sketches, err = change.SketchTriples(ctx, g.List, g.Entities, g.Relations)
		s.shared.Sketches = change.SketchAlike(g.Relations.Len()) // Relations that stay put hold the space.
	}
	return err
}

func (s *survey) ofCorpus(ctx context.Context, c vocabulary.Corpus) error {
	if path := c.Splits[0].Graph; path != "" {
		return s.ofGraph(ctx, path, "")
	}
	known, err := stagefile.Hold(ctx, &s.held, stagefile.ReadVocabulary, c.Path)
	s.nodes.IDs, s.counts = known.IDs, known.Counts
	return err
}
