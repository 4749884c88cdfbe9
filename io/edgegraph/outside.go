package edgegraph

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/graph"
)

// Outside builds graphs from rows that do not fit in memory, by a distribution sort: ids are numbered a
// group of rows at a time, arcs go to files by their sources, and each range of sources is built by itself.
// The results are those of [Build] and [BuildTriples].
type Outside struct {
	Dir  string // For scratch files, which the caller removes.
	Room int64  // Bytes. The result must fit in them.

	// Size is that of the graph. After [ErrNoRoom] it may lack nodes, or count repeated arcs.
	Size Size
}

// ErrNoRoom reports a graph that cannot be built in the memory that there is.
var ErrNoRoom = errors.New("the graph does not fit in memory")

// scratch returns the memory for a group of rows, and half that for a range of arcs.
func (o *Outside) scratch() int64 { return o.Room / 4 }

// cut returns the ranges in which the arcs of spills are built.
func (o *Outside) cut(spills ...*spill) (all []cellRange, err error) {
	var most int64
	for _, s := range spills {
		s.sorted, most = arcs{}, most+s.total
	}
	if all, o.Size.Crowd = ranges(o.scratch()/sortBytes*2, spills...); o.Size.Building() > o.Room {
		o.Size.Arcs = most
		return nil, ErrNoRoom
	}
	return all, nil
}

// piece is a range of sources that is built, and stored.
type piece struct {
	path         string
	first, count int // Its nodes.
	arcs         int64
}

func (o *Outside) newPiece(s *spill, r cellRange) piece {
	first := r.from << s.shift
	return piece{path: storage.Join(o.Dir, fmt.Sprint("piece-", r.from)), first: first, count: min(r.to<<s.shift, int(o.Size.Nodes)) - first}
}

// Build returns the graph of some rows, and what became of them.
func (o *Outside) Build(ctx context.Context, rows Stored, params graph.Params) (g stagefile.Graph, _ output.Facts, err error) {
	progress.Begin(ctx, "Building the graph", 0, "")
	params.Directed = params.Directed || rows.Directed
	n, err := rows.number(ctx, o.Dir, o.scratch())
	if n != nil {
		o.Size = Size{Nodes: int64(n.nodes.Len()), IDBytes: n.nodes.Size(), Weighted: rows.Weighted || params.Repeats == graph.Sum, Directed: params.Directed}
	}
	if err != nil {
		return g, output.Facts{}, err
	}
	g.IDs = n.nodes
	written, back, zeros, err := o.spillArcs(ctx, n, rows.Weighted, params.Directed)
	if err != nil {
		return g, output.Facts{}, err
	}
	all, err := o.cut(written, back)
	pieces, tally := make([]piece, len(all)), graph.Tally{ZeroWeight: zeros}
	for i := 0; i < len(all) && err == nil; i++ {
		pieces[i] = o.newPiece(written, all[i])
		err = o.buildRange(ctx, &pieces[i], &tally, all[i], written, back, params)
		err = explainOverflow(err, g.IDs, pieces[i].first)
	}
	if err == nil {
		g.Graph, err = o.join(ctx, pieces)
	}
	if err != nil {
		return g, output.Facts{}, err
	}
	if !params.Directed { // So far its arcs were counted, and its loops twice.
		tally.Edges /= 2
	}
	tally.Repeats = rows.Rows - tally.ZeroWeight - tally.Used()
	return g, factsOf(g, tally, rows.Bad.Count), nil
}

// spillArcs stores the arc that each row is, and apart from those the reverse of each that runs both ways.
func (o *Outside) spillArcs(ctx context.Context, n *numbered, weighted, directed bool) (written, back *spill, zeros int64, err error) {
	written, back = newSpill(storage.Join(o.Dir, "written"), n.nodes.Len(), weighted), newSpill(storage.Join(o.Dir, "back"), n.nodes.Len(), weighted)
	err = n.each(ctx, func(rows stagefile.Numbered, nodes, _ []int32) error {
		arcsOf := func(reversed bool) func(func(src, dst int32, weight float64)) {
			return func(give func(src, dst int32, weight float64)) {
				for i, src := range rows.Src {
					dst, weight := rows.Dst[i], 1.0
					if weighted {
						weight = rows.Weights[i]
					}
					if weight != 0 && !reversed {
						give(nodes[src], nodes[dst], weight)
					} else if weight != 0 && src != dst && (!directed || rows.Mutual != nil && rows.Mutual[i] != 0) {
						give(nodes[dst], nodes[src], weight)
					}
				}
			}
		}
		if err := written.add(ctx, arcsOf(false)); err != nil {
			return err
		}
		zeros += int64(len(rows.Src) - len(written.sorted.src))
		return back.add(ctx, arcsOf(true))
	})
	return written, back, zeros, err
}

func (o *Outside) buildRange(ctx context.Context, p *piece, tally *graph.Tally, r cellRange, written, back *spill, params graph.Params) error {
	var batches []graph.Edges
	for _, s := range []*spill{written, back} {
		read, err := s.read(ctx, r)
		if err != nil {
			return err
		}
		for _, batch := range read {
			batches = append(batches, graph.Edges{Src: batch.src, Dst: batch.dst, Weights: batch.values})
		}
	}
	part, err := graph.BuildRange(ctx, int(o.Size.Nodes), p.count, batches, params.Repeats)
	if err != nil {
		return err
	}
	p.arcs = int64(len(part.Neighbors))
	tally.Edges, o.Size.Arcs = tally.Edges+p.arcs, o.Size.Arcs+p.arcs
	for v := 0; !params.Directed && v < p.count; v++ {
		if _, loop := part.Arc(int32(v), int32(p.first+v)); loop {
			tally.Edges++
		}
	}
	if err := stagefile.WriteValues(ctx, p.path, nil, memory.Bytes(part.Offsets[1:]), memory.Bytes(part.Neighbors), memory.Bytes(part.Weights)); err != nil {
		return err
	}
	if asWritten := batches[:len(written.starts)]; params.Directed && slices.ContainsFunc(batches[len(asWritten):], func(b graph.Edges) bool { return len(b.Src) > 0 }) {
		if part, err = graph.BuildRange(ctx, int(o.Size.Nodes), p.count, asWritten, params.Repeats); err == nil {
			tally.WaysBack += p.arcs - int64(len(part.Neighbors))
		}
	}
	return err
}

// join reads the pieces into one graph, if that fits.
func (o *Outside) join(ctx context.Context, pieces []piece) (*graph.Graph, error) {
	if o.Size.Building() > o.Room {
		return nil, ErrNoRoom
	}
	g := &graph.Graph{Offsets: memory.Make[int64](int(o.Size.Nodes) + 1), Neighbors: memory.Make[int32](int(o.Size.Arcs)), Directed: o.Size.Directed}
	if o.Size.Weighted {
		g.Weights = memory.Make[float64](int(o.Size.Arcs))
	}
	for _, p := range pieces {
		first, ends := g.Offsets[p.first], g.Offsets[p.first+1:][:p.count]
		values := [][]byte{memory.Bytes(ends), memory.Bytes(g.Neighbors[first:][:p.arcs])}
		if g.Weighted() {
			values = append(values, memory.Bytes(g.Weights[first:][:p.arcs]))
		}
		if err := stagefile.ReadValues(ctx, p.path, nil, values...); err != nil {
			return nil, err
		}
		for i := range ends {
			ends[i] += first
		}
	}
	return g, nil
}
