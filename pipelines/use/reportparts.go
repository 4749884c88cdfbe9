package use

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/walkbeam/walkbeam/internal/io/report"
	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/layout"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/nearest"
	"github.com/walkbeam/walkbeam/model/walk"
)

// ownGraph is [Table.graph] for the input that the table was made from. It gives no rows if that is gone or
// has changed, or lies on another machine, which is not called unasked.
func (e *Table) ownGraph(ctx context.Context) (g stagefile.Graph, rows []int32) {
	m, local := e.Manifest, true
	if m == nil || m.Command != "embed" {
		return g, nil
	}
	var in Edges
	for _, input := range m.Inputs {
		_, onDisk := storage.Local(input.Path)
		in.Paths, local = append(in.Paths, input.Path), local && onDisk
	}
	if e.settings(&in.Read); local {
		g, rows, err := e.graph(progress.Without(ctx), in)
		if err == nil && (g.Digest() == m.Digest || m.Norm != 0 && g.Nodes() == e.IDs.Len()) { // Triples have a digest of their own.
			return g, rows
		}
	}
	progress.Notice(ctx, "the run's input is not on this disk as it was, so the graph has no charts; --edges gives it")
	return g, nil
}

// degrees counts the edges at each node, in either direction.
func degrees(g *graph.Graph) []int64 {
	counts := make([]int64, g.Nodes())
	for v := range counts {
		counts[v] = g.Offsets[v+1] - g.Offsets[v]
	}
	for i := 0; g.Directed && i < len(g.Neighbors); i++ {
		counts[g.Neighbors[i]]++
	}
	return counts
}

// visits counts how often each node is in the run's walks, or in the first of them if they are many. It
// gives nil for a run with no walks.
func (e *Table) visits(ctx context.Context, g *graph.Graph) ([]int64, error) {
	const mostSteps = 40_000_000
	var params walk.Params
	if e.settings(&params); params.Walks == 0 {
		return nil, nil
	}
	walker, err := walk.New(ctx, g, params)
	if err != nil {
		return nil, err
	}
	progress.Begin(ctx, "Walking", 0, "")
	counts := make([][]int64, min(parallel.Workers(), 4))
	total := min(walker.Count(), int64(mostSteps/params.Length))
	err = parallel.Each(ctx, len(counts), func(_, i int) {
		counts[i] = make([]int64, g.Nodes())
		for batch := range walker.Walks(total*int64(i)/int64(len(counts)), total*int64(i+1)/int64(len(counts))) {
			for _, node := range batch.Nodes {
				counts[i][node]++
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for _, more := range counts[1:] {
		for node, count := range more {
			counts[0][node] += count
		}
	}
	return counts[0], nil
}

func (d *draft) addMap(ctx context.Context) error {
	const shownNeighbors = 10
	picks := matrix.Sample(matrix.Every(len(d.rows)), d.Points, d.Seed)
	rows, byCluster := make([]int32, len(picks)), report.Grouping{Name: "cluster"}
	for i, pick := range picks {
		rows[i], byCluster.Of = d.rows[pick], append(byCluster.Of, []int32{d.clusters.Clusters[pick]})
	}
	for number := range d.clusters.Sizes {
		byCluster.Groups = append(byCluster.Groups, strconv.Itoa(number+1))
	}
	vectors, every := d.Matrix.Take(rows, matrix.Matrix{}), matrix.Every(len(rows))
	neighbors, err := nearest.New(vectors, every, matrix.Dot).Others(progress.Without(ctx), every, layout.Neighbors, nil)
	if err != nil {
		return err
	}
	points, err := layout.Place(ctx, vectors, neighbors, d.Seed)
	if err != nil {
		return err
	}

	m := &d.page.Map
	round := func(x float64) float32 { return float32(math.Round(x*1000) / 1000) }
	for i, row := range rows {
		var others []int32
		var cosines []int16
		for _, hit := range neighbors[i][:min(len(neighbors[i]), shownNeighbors)] {
			others, cosines = append(others, hit.Row), append(cosines, int16(math.Round(1000*float64(hit.Score))))
		}
		m.IDs, m.X, m.Y = append(m.IDs, d.IDs.Text(int(row))), append(m.X, round(points[i].X)), append(m.Y, round(points[i].Y))
		m.Neighbors, m.Cosines = append(m.Neighbors, others), append(m.Cosines, cosines)
	}
	if len(rows) < len(d.rows) {
		m.Note = fmt.Sprintf("A sample of %s rows, with neighbours from within it.", humanize.Comma(int64(len(rows))))
	}
	if zeros := d.Matrix.Rows() - len(d.rows); zeros > 0 {
		m.Note += fmt.Sprintf(" Zero vectors left out: %s.", humanize.Comma(int64(zeros)))
	}
	m.Groupings = slices.Concat(d.byLabel(rows), []report.Grouping{byCluster}, d.byType(rows))
	return nil
}

// byLabel groups ascending rows by their labels, if there are any.
func (d *draft) byLabel(rows []int32) []report.Grouping {
	if d.labels == nil {
		return nil
	}
	grouping := report.Grouping{Name: "label", Groups: texts(d.labels.names), Of: make([][]int32, len(rows))}
	for i, row := range d.labels.Rows {
		if at, shown := slices.BinarySearch(rows, row); shown {
			grouping.Of[at] = d.labels.Labels[i]
		}
	}
	return []report.Grouping{grouping}
}

// byType groups rows by their node types, if there are any.
func (d *draft) byType(rows []int32) []report.Grouping {
	if d.types == nil {
		return nil
	}
	grouping := report.Grouping{Name: "type", Groups: d.typeNames}
	for _, row := range rows {
		grouping.Of = append(grouping.Of, []int32{d.types[row]})
	}
	return []report.Grouping{grouping}
}
