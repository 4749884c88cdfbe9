// Package use puts a finished embedding table to use: it scores, searches, clusters, draws and exports
// the vectors. None of it needs Beam.
//
// [Open] loads a table. The methods that give a table of their own return an [Answer], and those that
// judge the vectors return an [Evaluation].
package use

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Table is a table of vectors in memory. Its methods do not change it, and may overlap.
type Table struct {
	*Nodes
	Matrix   matrix.Matrix
	Manifest *output.Manifest // Nil for a table that is in no output folder.

	home string // The output folder, if there is one.
}

// Open loads the embeddings of an output folder, which must be finished. The path may also be one of its
// tables, such as out/relations, or any Parquet file or folder with the columns id and embedding.
func Open(ctx context.Context, location string) (*Table, error) {
	found, err := output.FindTable(ctx, location)
	if err != nil {
		return nil, err
	}
	table, err := vectortable.Read(ctx, found.Path)
	if err := cmp.Or(found.Unchanged(ctx), err); err != nil {
		return nil, err
	}
	nodes, err := newNodes(found.Path, table.IDs)
	if err != nil {
		return nil, err
	}
	return &Table{Nodes: nodes, Matrix: table.Matrix, Manifest: found.Manifest, home: found.Home}, nil
}

// settings fills the fields of a struct from the settings of the run that made the table, if that is known.
func (e *Table) settings(into any) {
	if e.Manifest != nil {
		encoded, _ := json.Marshal(e.Manifest.Settings)
		_ = json.Unmarshal(encoded, into) // A setting of another type is as good as absent.
	}
}

// ofGraphs reports whether each row stands for a graph.
func (e *Table) ofGraphs() bool { return e.Manifest != nil && e.Manifest.Command == "embed-graphs" }

// nonZero returns the rows of a node type, or of all if it is empty, that have a direction.
func (e *Table) nonZero(nodeType string) ([]int32, error) {
	rows, err := e.ofType(nodeType)
	if rows = slices.DeleteFunc(rows, e.isZero); err == nil && len(rows) == 0 {
		err = fault.BadData.Errorf("%s: every vector is zero", e.Name)
	}
	return rows, err
}

func (e *Table) isZero(row int32) bool {
	return matrix.IsZero(e.Matrix.Row(int(row)))
}

// protect refuses to write at a path where that would spoil the table or its output folder.
func (e *Table) protect(target string) error {
	owned := []string{e.Name}
	if e.home != "" {
		owned = append(output.Owned(e.home), storage.Join(e.home, output.SuccessName))
	}
	for _, each := range owned {
		if storage.Within(target, each) {
			return fault.Exists.Errorf("writing %s would spoil %s; choose another output", target, each)
		}
	}
	return nil
}
