// Package vectors trains, refines and writes node vectors.
//
// [SkipGram], [LINE] and [TransE] each give tasks, which [Train] turns into models. A model of several
// partitions is trained in rounds, whose pairs of partitions go to different workers.
package vectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/training"
)

func init() {
	stage.RegisterRecord[Model]()
	beam.RegisterFunction(join)
	beam.RegisterFunction(relationsOf)
}

// Grid is vectors that are stored in parts of their rows and bands of their columns.
type Grid struct {
	Name       string // Tells it from the other models of a job.
	IDs        string // A file that [stagefile.ReadNodes] reads.
	Nodes, Dim int
	PartRows   int
	Bands      []string // How the paths of each band's files start.
	UnitBands  bool     // Whether each band of a row is to be read at length one.
}

// Model describes trained vectors.
type Model struct {
	Grid
	Graph     string // The file of the graph that they were trained on, if there is one.
	Size      edgegraph.Size
	Relations Grid `json:",omitzero"` // For TransE.

	Summary
}

// Summary says how vectors came to be.
type Summary struct {
	InstructionSet string
	Epochs         int
	Samples        int64 // For LINE.
	Loss           []float64
	ValidMRR       []float64 // For TransE.
	ZeroVectors    int64
	Refined        bool
}

func (m Grid) parts() int { return (m.Nodes + m.PartRows - 1) / m.PartRows }

// rowsOf returns the rows in a part.
func (m Grid) rowsOf(part int) (from, to int) {
	return part * m.PartRows, min(m.Nodes, (part+1)*m.PartRows)
}

func partPath(band string, part int) string { return fmt.Sprintf("%s-%06d.arrow", band, part) }

// readPart copies the columns of a part from first on into the rows of into, as far as those reach.
func (m Grid) readPart(ctx context.Context, part, first int, into matrix.Matrix) error {
	column := -first // Where in into the next band starts.
	for _, band := range m.Bands {
		nodes, release, err := stagefile.ReadModel(ctx, partPath(band, part))
		if err != nil {
			return err
		}
		from, to := max(column, 0), min(column+nodes.Vectors.Dim, into.Dim)
		for i := 0; i < into.Rows() && from < to; i++ {
			if copy(into.Row(i)[from:to], nodes.Vectors.Row(i)[from-column:]); m.UnitBands {
				matrix.SetLength(into.Row(i)[from:to], 1)
			}
		}
		column += nodes.Vectors.Dim
		release()
	}
	return nil
}

// readColumns returns count columns of all rows, from first on.
func (m Grid) readColumns(ctx context.Context, first, count int) (matrix.Matrix, error) {
	all := matrix.New(m.Nodes, count)
	for part := range m.parts() {
		if err := cmp.Or(context.Cause(ctx), m.readPart(ctx, part, first, all.Slice(m.rowsOf(part)))); err != nil {
			return all, err
		}
	}
	return all, nil
}

// Read returns the whole model. Its ids are valid until release.
func (m Grid) Read(ctx context.Context) (t vectortable.Table, release func(), err error) {
	if t.Matrix, err = m.readColumns(ctx, 0, m.Dim); err != nil {
		return t, nil, err
	}
	t.IDs, release, err = stagefile.ReadNodes(ctx, m.IDs)
	return t, release, err
}

// writeBand stores some columns of all rows.
func (m Grid) writeBand(ctx context.Context, band string, columns matrix.Matrix) error {
	return parallel.For(ctx, m.parts(), func(_, part int) error {
		return stagefile.WriteModel(ctx, partPath(band, part), training.Nodes{Vectors: columns.Slice(m.rowsOf(part))})
	})
}

// Store writes a table to the folder dir as a model.
func Store(ctx context.Context, dir string, nodes ids.Column, vectors matrix.Matrix) (Model, error) {
	m := Grid{
		IDs: storage.Join(dir, "ids.arrow"), Nodes: nodes.Len(), Dim: vectors.Dim,
		PartRows: needs.PartRows(nodes.Len(), vectors.Dim), Bands: []string{storage.Join(dir, "vectors")},
	}
	return Model{Grid: m}, errors.Join(stagefile.WriteNodes(ctx, m.IDs, nodes), m.writeBand(ctx, m.Bands[0], vectors))
}

// Join turns the PCollection<Model> of LINE's orders into one of one element, which has them side by side,
// each at length one.
func Join(s beam.Scope, models beam.PCollection) beam.PCollection {
	s = s.Scope("vectors.Join")
	return beam.ParDo(s, join, stage.Gather(s, models))
}

func join(_ string, next func(*Model) bool) Model {
	models := stage.All(next)
	slices.SortFunc(models, func(a, b Model) int { return strings.Compare(a.Name, b.Name) })
	joined := models[0]
	for i, m := range models[1:] {
		joined.Bands, joined.Dim = append(joined.Bands, m.Bands...), joined.Dim+m.Dim
		for k := range min(len(m.Loss), len(joined.Loss)) {
			joined.Loss[k] += (m.Loss[k] - joined.Loss[k]) / float64(i+2)
		}
	}
	joined.UnitBands = true
	return joined
}

// Relations turns the PCollection<Model> of TransE's entities into that of its relations.
func Relations(s beam.Scope, model beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("vectors.Relations"), relationsOf, model)
}

func relationsOf(m Model) Model { return Model{Grid: m.Relations, Summary: m.Summary} }
