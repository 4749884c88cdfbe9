// Package vocabulary finds the ids of a corpus and how often each occurs.
package vocabulary

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/io/digest"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

func init() {
	stage.RegisterRecord[corpus.Split]()
	stage.RegisterRecord[shard]()
	stage.RegisterRecord[Corpus]()
	stage.RegisterDoFn(&countFn{})
	stage.RegisterDoFn(&mergeFn{})
}

// Corpus is a corpus and its vocabulary.
type Corpus struct {
	Path   string         // A file that [stagefile.ReadVocabulary] reads. Its ids ascend.
	Splits []corpus.Split // In the order of reading.
	output.Facts
	Size    edgegraph.Size // Of its ids.
	Digest  string
	LastBad string
}

// Params configures [Count].
type Params struct {
	MaxBadRows int64  // How many rows with a null or empty id may be skipped.
	Dir        string // Where the vocabulary goes. Every worker must reach it. Required.

	// Receipts, if set, is a folder of notes on finished shards, which a pipeline that is run again passes over.
	// It must belong to one input and one set of settings.
	Receipts string
}

// Count turns a PCollection<corpus.Split> into a PCollection<Corpus> of one element.
// It panics if params are invalid.
func Count(s beam.Scope, splits beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("vocabulary.Count")
	stage.Check("vocabulary.Count", params.Dir, table.ValidateRules("", params.MaxBadRows))
	shards := beam.ParDo(s, &countFn{Params: params}, stage.Spread(s, splits))
	return beam.ParDo(s, &mergeFn{params}, stage.Gather(s, shards))
}

// shard is the vocabulary of one split.
type shard struct {
	Split  corpus.Split
	Path   string
	Rows   int64
	Bad    table.BadRows
	Digest string
}

type countFn struct {
	Params Params
	pool   stage.Pool[shard]
}

func (fn *countFn) ProcessElement(ctx context.Context, split corpus.Split, _ func(shard)) error {
	progress.Continue(ctx, "Counting ids", 0, "walks")
	// Of any other corpus, each id takes at least some bytes of the file.
	size := edgegraph.Size{Nodes: cmp.Or(split.IDs, split.Part.Bytes/8), IDBytes: cmp.Or(split.IDBytes, 2*split.Part.Bytes)}
	return fn.pool.Go(ctx, needs.Counting(size), func(ctx context.Context) ([]shard, error) {
		counted, err := stage.Once(ctx, fn.Params.Receipts, fmt.Sprint("count-", split.Number), func(ctx context.Context) (shard, error) {
			return fn.count(ctx, split)
		})
		counted.Split = split
		return []shard{counted}, err
	})
}

func (fn *countFn) FinishBundle(emit func(shard)) error { return fn.pool.Finish(emit) }

func (fn *countFn) count(ctx context.Context, split corpus.Split) (shard, error) {
	index, sum := ids.NewIndex(split.HeldAs()), digest.New()
	var counts []int64
	var alone []bool // Seen in a walk of one node, which gives a row but no count.
	reader := corpus.Reader{MaxBadRows: fn.Params.MaxBadRows, Number: func(c ids.Column, numbers []int32) error {
		err := index.Add(c, numbers)
		counts = append(counts, make([]int64, index.Len()-len(counts))...)
		alone = append(alone, make([]bool, index.Len()-len(alone))...)
		return fault.BadData.Wrap(err)
	}}
	for batch, err := range reader.Walks(ctx, split) {
		if err != nil {
			return shard{}, err
		}
		batch.Count(counts)
		for i := range batch.Len() {
			if nodes := batch.Walk(i); len(nodes) == 1 {
				alone[nodes[0]] = true
			}
		}
		digest.Add(sum, batch.Nodes)
		digest.Add(sum, batch.Ends)
		progress.Add(ctx, batch.Len())
	}
	all := index.IDs()
	sum.AddIDs(all)

	occurring := make([]int32, 0, len(counts)) // A dictionary may hold ids that no row does.
	for number, count := range counts {
		if count > 0 || alone[number] {
			counts[len(occurring)], occurring = count, append(occurring, int32(number))
		}
	}
	counted := shard{split, stage.PartName(fn.Params.Dir, split.Number, ".arrow"), reader.Rows, reader.Bad, sum.String()}
	return counted, stagefile.WriteVocabulary(ctx, counted.Path, stagefile.Vocabulary{
		IDs: all.Take(occurring, ids.Column{}), Counts: counts[:len(occurring)],
	})
}

type mergeFn struct{ Params Params }

func (fn *mergeFn) ProcessElement(ctx context.Context, _ string, next func(*shard) bool) (Corpus, error) {
	return stage.Alone(ctx, stage.All(next), fn.merge)
}

func (fn *mergeFn) merge(ctx context.Context, shards []shard) (Corpus, error) {
	slices.SortFunc(shards, func(a, b shard) int { return a.Split.Number - b.Split.Number })
	merged := Corpus{Path: storage.Join(fn.Params.Dir, "vocabulary.arrow")}
	index, sum := ids.NewIndex(shards[0].Split.HeldAs()), digest.New()
	var counts []int64
	var numbers []int32
	var bad table.BadRows
	for _, each := range shards {
		if err := bad.Add(each.Bad, fn.Params.MaxBadRows); err != nil {
			return Corpus{}, err
		}
		part, release, err := stagefile.ReadVocabulary(ctx, each.Path)
		if err != nil {
			return Corpus{}, err
		}
		numbers = slices.Grow(numbers[:0], len(part.Counts))[:len(part.Counts)]
		if err = index.Add(part.IDs, numbers); err == nil {
			counts = append(counts, make([]int64, index.Len()-len(counts))...)
			for i, number := range numbers {
				counts[number] += part.Counts[i]
			}
		}
		if release(); err != nil || ctx.Err() != nil {
			return Corpus{}, cmp.Or(context.Cause(ctx), fault.BadData.Wrap(err))
		}
		digest.Add(sum, []byte(each.Digest))
		merged.Splits, merged.Rows.Read = append(merged.Splits, each.Split), merged.Rows.Read+each.Rows
	}
	if index.Len() == 0 {
		return Corpus{}, fault.NoInput.Errorf("%s: no walks were read", shards[0].Split.Path)
	}

	all := index.IDs()
	order := all.Ascending()
	sorted := stagefile.Vocabulary{IDs: all.Take(order, ids.Column{}), Counts: make([]int64, len(order))}
	for rank, number := range order {
		sorted.Counts[rank] = counts[number]
	}
	merged.Nodes, merged.IDType, merged.Digest, merged.LastBad = int64(len(order)), all.IDType(), sum.String(), bad.Last
	merged.Rows.Used, merged.Rows.Bad = merged.Rows.Read-bad.Count, bad.Count
	merged.Size = edgegraph.Size{Nodes: merged.Nodes, IDBytes: sorted.IDs.Size()}
	return merged, stagefile.WriteVocabulary(ctx, merged.Path, sorted)
}
