package vectors

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/partition"
	"github.com/walkbeam/walkbeam/model/skipgram"
)

func init() {
	stage.RegisterRecord[cutSplit]()
	beam.RegisterFunction(emitSplits)
	stage.RegisterDoFn(&cutSplitFn{})
	beam.RegisterFunction(listPassages)
}

// cutCorpus turns a PCollection<Task> of one element into one whose corpus is cut into passages, each with a
// file of tokens for each partition. A bucket then reads only the files of its two.
func cutCorpus(s beam.Scope, task beam.PCollection) beam.PCollection {
	s = s.Scope("cutCorpus")
	cut := beam.ParDo(s, &cutSplitFn{}, stage.Spread(s, beam.ParDo(s, emitSplits, task)))
	return beam.ParDo(s, listPassages, stage.Gather(s, cut))
}

// cutSplit is a split of a task's corpus, and the passages that it was cut into.
type cutSplit struct {
	Task     Task
	Split    corpus.Split
	Passages []passage
}

type passage struct {
	Prefix string
	Tokens []int64 // By partition.
}

func (p passage) path(partition int) string { return fmt.Sprintf("%s-%03d.arrow", p.Prefix, partition) }

func emitSplits(ctx context.Context, t Task, emit func(cutSplit)) {
	progress.Begin(ctx, "Cutting the corpus", 0, "walks")
	own := *t.SkipGram
	splits := own.Splits
	own.Splits, t.SkipGram = nil, &own
	for _, split := range splits {
		emit(cutSplit{Task: t, Split: split})
	}
}

type cutSplitFn struct {
	pool  stage.Pool[cutSplit]
	index stage.Shared[*ids.Index]
}

func (fn *cutSplitFn) ProcessElement(ctx context.Context, c cutSplit, _ func(cutSplit)) error {
	return fn.pool.Go(ctx, needs.Cutting(c.Task.Model.Size), func(ctx context.Context) (_ []cutSplit, err error) {
		c.Passages, err = stage.Once(ctx, c.Task.work(tokensFolder), fmt.Sprint("receipt-", c.Split.Number),
			func(ctx context.Context) ([]passage, error) { return fn.cut(ctx, c.Task, c.Split) })
		return []cutSplit{c}, err
	}, &fn.index)
}

func (fn *cutSplitFn) FinishBundle(emit func(cutSplit)) error { return fn.pool.Finish(emit) }

const tokensFolder = "tokens"

func (fn *cutSplitFn) cut(ctx context.Context, t Task, split corpus.Split) (passages []passage, err error) {
	index, err := fn.index.Get(func() (*ids.Index, func(), error) {
		nodes, release, err := stagefile.ReadNodes(ctx, t.SkipGram.Vocabulary)
		if err != nil {
			return nil, nil, err
		}
		defer release()
		index, err := ids.IndexOf(nodes)
		return index, nil, err
	})
	if err != nil {
		return nil, err
	}
	const passageTokens = 1 << 21
	cutter, held := skipgram.NewCutter(partition.Layout{Nodes: t.Model.Nodes, Count: t.Partitions}, t.SkipGram.Window), 0
	flush := func() error {
		defer cutter.Reset()
		p := passage{Prefix: stage.PartName(t.work(tokensFolder), split.Number, fmt.Sprintf("-%06d", len(passages)))}
		for partition, tokens := range cutter.Tokens {
			if err := stagefile.WriteTokens(ctx, p.path(partition), tokens); err != nil {
				return err
			}
			p.Tokens = append(p.Tokens, int64(len(tokens.Rows)))
		}
		passages, held = append(passages, p), 0
		return nil
	}
	for batch, err := range readWalks(ctx, index, split) {
		if err == nil && held >= passageTokens {
			err = flush()
		}
		if err != nil {
			return nil, err
		}
		cutter.Add(batch)
		held += len(batch.Nodes)
		progress.Add(ctx, batch.Len())
	}
	err = flush()
	return passages, err
}

func listPassages(ctx context.Context, _ string, next func(*cutSplit) bool) (Task, error) {
	return stage.Make(ctx, stage.All(next), func(ctx context.Context, splits []cutSplit) (Task, error) {
		slices.SortFunc(splits, func(a, b cutSplit) int { return a.Split.Number - b.Split.Number })
		var all []passage
		for _, split := range splits {
			all = append(all, split.Passages...)
		}
		t := splits[0].Task
		t.SkipGram.Passages = storage.Join(t.work(tokensFolder), "passages.json")
		return t, storage.WriteJSON(ctx, t.SkipGram.Passages, all)
	})
}

// readPassages returns [skipgram.Corpus.Passages] for the list at path.
func readPassages(ctx context.Context, path string) (func(int, int, int64) iter.Seq2[skipgram.Passage, error], error) {
	var all []passage
	err := storage.ReadJSON(ctx, path, &all)
	return func(centres, contexts int, first int64) iter.Seq2[skipgram.Passage, error] {
		return func(yield func(skipgram.Passage, error) bool) {
			var held stagefile.Releases
			defer held.Release()
			var before int64
			for _, p := range all {
				read := skipgram.Passage{First: before}
				if before += p.Tokens[centres]; before <= first {
					continue
				}
				var noCentres, noContexts error
				read.Centres, noCentres = stagefile.Hold(ctx, &held, stagefile.ReadTokens, p.path(centres))
				read.Contexts, noContexts = stagefile.Hold(ctx, &held, stagefile.ReadTokens, p.path(contexts))
				if !yield(read, cmp.Or(noCentres, noContexts)) {
					return
				}
				held.Release()
			}
		}
	}, err
}
