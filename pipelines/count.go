package pipelines

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/io/counttable"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/anonymous"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/transforms/graphs"
	"github.com/walkbeam/walkbeam/transforms/patterns"
)

// Count publishes how often each graph has each pattern of anonymous walks.
func Count(ctx context.Context, job Job, input Graphs, params anonymous.Params) (*Result, error) {
	var g readGraphs
	return job.run(ctx, steps{
		command: "count",
		invalid: errors.Join(input.validate(), params.Validate()),
		options: input.Read,
		reading: input.settings(),
		making:  []any{params},
		read: func(ctx context.Context, r *run) (err error) {
			g, err = r.buildGraphs(ctx, input, false)
			return err
		},
		need: func(*run) need { return g.need(needs.Sampling) },
		make: func(ctx context.Context, r *run) error {
			const bytesPerRow = 8 // Only one row for each graph is certain.
			if err := r.folder.Reserve(0, uint64(g.Graphs)*bytesPerRow); err != nil {
				return err
			}
			return r.count(ctx, g.Collection, params, output.Counts, patterns.Count)
		},
	})
}

// count stages a table by a transform of package patterns, and notes how the graphs were counted.
func (r *run) count(ctx context.Context, c graphs.Collection, walks anonymous.Params, table string,
	transform func(beam.Scope, beam.PCollection, patterns.Params) beam.PCollection,
) error {
	parts, err := execute[graphs.Part](ctx, r, table, func(s beam.Scope) beam.PCollection {
		params := patterns.Params{Walks: walks, Work: r.folder.Work("tallies"), Dir: r.folder.Staged(table)}
		return transform(s, beam.Create(s, c), params)
	})
	counting := &output.Counting{Patterns: anonymous.Patterns(walks.Length), Samples: walks.Samples()}
	for _, part := range parts {
		counting.Enumerated, counting.Sampled = counting.Enumerated+part.Enumerated, counting.Sampled+part.Sampled
	}
	r.manifest.Graphs.Counting = counting
	return err
}

// HoldsCounts reports whether a job's input is a table of counts, for which [EmbedGraphs] needs few settings.
func HoldsCounts(ctx context.Context, job Job) bool {
	files, err := source.Find(ctx, job.Inputs[:min(1, len(job.Inputs))], output.Owned(job.Output)...)
	return err == nil && len(files) > 0 && counttable.Is(ctx, files[0].Path)
}

func embedCounts(ctx context.Context, job Job, idType ids.Type, scaling patterns.Scaling) (*Result, error) {
	var c graphs.Collection
	var length int
	return job.run(ctx, steps{
		command: "embed-graphs",
		subject: "counts",
		invalid: edgetable.Options{IDType: idType}.Validate(),
		making:  []any{scaling, map[string]any{"method": Anon}},
		read: func(ctx context.Context, r *run) (err error) {
			length, err = r.readCounts(ctx, &c, idType)
			return err
		},
		need: func(*run) need { return leastGraphsNeed },
		make: func(ctx context.Context, r *run) error {
			if err := r.folder.Reserve(0, tableBytes(c.Graphs, anonymous.Patterns(length))); err != nil {
				return err
			}
			_, err := execute[graphs.Part](ctx, r, "embeddings", func(s beam.Scope) beam.PCollection {
				params := patterns.StoredParams{Length: length, Dir: r.folder.Staged(output.Embeddings)}
				return patterns.EmbedCounts(s, beam.Create(s, c), params, scaling)
			})
			return err
		},
	})
}

func (r *run) readCounts(ctx context.Context, c *graphs.Collection, idType ids.Type) (length int, err error) {
	var entries []storage.Entry
	for _, file := range r.files {
		if file.Kind != source.Plain {
			return 0, fault.BadData.Errorf("%s: counts are read from plain Parquet files, and not from a %s table",
				file.Path, file.Kind)
		}
		entries = append(entries, file.Entry)
	}
	files, err := output.FindCounts(ctx, entries)
	if err != nil {
		return 0, err
	}
	var paths []string
	var size int64
	for _, file := range files {
		paths, size = append(paths, file.Path), size+file.Bytes
		r.manifest.Inputs = append(r.manifest.Inputs, edgetable.Input{Entry: file, Format: "parquet"})
	}
	splits, length, err := counttable.Plan(ctx, paths)
	if err != nil {
		return 0, err
	}
	progress.Begin(ctx, "Reading", size, "bytes")
	err = r.collect(ctx, c, graphs.Params{IDType: idType}, func(s beam.Scope, dir string) beam.PCollection {
		return patterns.ReadCounts(s, beam.CreateList(s, splits), patterns.StoredParams{Length: length, Dir: dir})
	})
	if err != nil {
		return 0, err
	}
	if c.Rows.Repeats > 0 {
		return 0, fault.BadData.Errorf("%s: %d rows repeat the id and pattern of another, as when two runs counted the same graph",
			r.Inputs[0], c.Rows.Repeats)
	}
	r.manifest.Facts = output.Facts{IDType: c.GraphIDType, Rows: c.Rows}
	r.manifest.Graphs = &output.Graphs{Count: c.Graphs, IDType: c.GraphIDType}
	r.manifest.Digest = fingerprint(c.Digest, length)
	return length, nil
}
