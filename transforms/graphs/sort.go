package graphs

import (
	"context"
	"fmt"
	"slices"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/ids"
)

func init() {
	stage.RegisterRecord[batch]()
	stage.RegisterRecord[sorted]()
	stage.RegisterDoFn(&batchFn{})
	stage.RegisterDoFn(&sortFn{})
}

// holding is what the rows of a file say.
type holding int

const (
	holdsEdges holding = iota
	holdsMembers
	holdsGraphs // Only that their keys exist.
)

// batch is files that are sorted together.
type batch struct {
	Number int
	Holds  holding
	Files  []unsorted
	Input  input
}

type unsorted struct {
	Path, Graph string
	NodesOnly   bool // Whether it is one of [edges.Shard.NodePaths].
}

// input is what is known of all rows before they are sorted.
type input struct {
	Source   string // Of the first.
	Bad      table.BadRows
	Directed bool // Whether the input declares it.
}

// batchFn joins small files, since each shard will have to open every sorted one.
type batchFn struct{}

func (*batchFn) ProcessElement(ctx context.Context, _ string, next func(*Rows) bool, emit func(batch)) error {
	const mostBatches = 256
	all := stage.All(next)
	slices.SortFunc(all, func(a, b Rows) int { return a.Number - b.Number })
	var files [holdsGraphs + 1][]unsorted
	in := input{Source: all[0].Source}
	err := stage.Do(ctx, func(context.Context) error {
		for _, rows := range all {
			if err := in.Bad.Add(rows.Bad, rows.MaxBadRows); err != nil {
				return err
			}
			in.Directed = in.Directed || rows.Directed
			holds := holdsEdges
			if rows.Members {
				holds = holdsMembers
			}
			for _, path := range rows.Paths {
				files[holds] = append(files[holds], unsorted{path, rows.Graph, false})
			}
			for i := 0; i < len(rows.NodePaths) && rows.Graph != ""; i++ { // With a graph column, a node by itself is in none.
				files[holdsMembers] = append(files[holdsMembers], unsorted{rows.NodePaths[i], rows.Graph, true})
			}
			if len(rows.Paths) == 0 && rows.Graph != "" {
				files[holdsGraphs] = append(files[holdsGraphs], unsorted{Graph: rows.Graph})
			}
		}
		if len(files[holdsEdges])+len(files[holdsMembers]) == 0 {
			return fault.NoInput.Errorf("%s: %w", in.Source, edgetable.ErrNoEdges)
		}
		return nil
	})
	progress.Begin(ctx, "Grouping by graph", 0, "")
	for holds, number := holdsEdges, 0; holds <= holdsGraphs && err == nil; holds++ {
		for some := range slices.Chunk(files[holds], len(files[holds])/mostBatches+1) {
			emit(batch{number, holds, some, in})
			number++
		}
	}
	return err
}

// sorted is a file whose rows are in ascending order of the [ids.Column.Hash] of their keys.
type sorted struct {
	Path              string
	Holds             holding
	Rows              int64
	KeyType, NodeType ids.Type
	Inner             ids.Type // See [ids.Column].
	Input             input
}

type sortFn struct {
	Dir  string
	pool stage.Pool[sorted]
}

func (fn *sortFn) ProcessElement(ctx context.Context, b batch, _ func(sorted)) error {
	return fn.pool.Go(ctx, needs.Graphs(0), func(ctx context.Context) (files []sorted, err error) {
		var held edgetable.Rows
		for i, file := range b.Files {
			if err := file.appendTo(ctx, &held); err != nil {
				return nil, err
			}
			if held.Len() < fileRows && i < len(b.Files)-1 {
				continue
			}
			files = append(files, sorted{
				Path:  stage.PartName(fn.Dir, b.Number, fmt.Sprintf("-%06d.arrow", len(files))),
				Holds: b.Holds, Rows: int64(held.Len()), Input: b.Input,
				KeyType: held.Keys.Type(), NodeType: ids.Wider(held.Src.Type(), held.Dst.Type()),
				Inner: ids.Wider(held.Src.Inner, held.Dst.Inner),
			})
			if err := stagefile.WriteEdges(ctx, files[len(files)-1].Path, sortByKey(held)); err != nil {
				return nil, err
			}
			held.Reset()
		}
		return files, nil
	})
}

func (fn *sortFn) FinishBundle(emit func(sorted)) error { return fn.pool.Finish(emit) }

func (f unsorted) appendTo(ctx context.Context, held *edgetable.Rows) error {
	rows, release, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer release()
	if f.Graph != "" {
		id := ids.Strings(f.Graph)
		if number, ok := ids.ParseInt([]byte(f.Graph)); ok {
			id = ids.Column{Ints: []int64{number}}
		}
		rows.Keys = id.Take(make([]int32, rows.Len()), ids.Column{})
	}
	if rows.Keys.Len() != rows.Len() {
		return fault.Usage.Errorf("the edges have no graph column")
	}
	held.Append(rows)
	return nil
}

func (f unsorted) open(ctx context.Context) (edgetable.Rows, func(), error) {
	switch {
	case f.Path == "": // A graph with no rows needs one to carry its id.
		filler := ids.Column{Ints: []int64{0}}
		return edgetable.Rows{Src: filler, Dst: filler}, func() {}, nil
	case f.NodesOnly:
		nodes, release, err := stagefile.ReadNodes(ctx, f.Path)
		return edgetable.Rows{Src: nodes, Dst: nodes}, release, err
	}
	return stagefile.ReadEdges(ctx, f.Path)
}

func sortByKey(rows edgetable.Rows) edgetable.Rows {
	order := collection.HashOrder(rows.Keys)
	take := func(c ids.Column) ids.Column { return c.Take(order, ids.Column{Ints: make([]int64, 0, len(c.Ints))}) }
	result := edgetable.Rows{Src: take(rows.Src), Dst: take(rows.Dst), Keys: take(rows.Keys)}
	for i := range rows.Weights {
		result.Weights = append(result.Weights, rows.Weights[order[i]])
	}
	for i := range rows.Mutual {
		result.Mutual = append(result.Mutual, rows.Mutual[order[i]])
	}
	return result
}
