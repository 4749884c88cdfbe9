// Package use puts a finished embedding table to use: it scores, searches, clusters, draws and exports
// the vectors. None of it needs Beam.
//
// [Open] loads a table. The methods that give a table of their own return an [Answer], and those that
// judge the vectors return an [Evaluation].
package use

import (
	"context"
	"encoding/json"
	"path"
	"slices"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Embedding is a table of vectors in memory. Its methods do not change it, and may overlap.
type Embedding struct {
	*Nodes
	Matrix   matrix.Matrix
	Manifest *output.Manifest // Nil for a table that is in no output folder.

	home string // The output folder, if there is one.
}

// Open loads the embeddings of an output folder, which must be finished. The path may also be one of its
// tables, such as out/relations, or any Parquet file or folder with the columns id and embedding.
func Open(ctx context.Context, location string) (*Embedding, error) {
	home, name := location, output.Embeddings
	if base := storage.Base(location); base == output.Embeddings || base == output.Relations {
		if own, err := storage.Exists(ctx, storage.Join(location, output.ManifestName)); err != nil {
			return nil, err
		} else if !own {
			home, name = storage.Dir(storage.Join(location)), base
		}
	}
	manifest, err := finishedManifest(ctx, home, name)
	if err != nil {
		return nil, err
	}
	if manifest == nil {
		home = ""
	} else {
		location = storage.Join(home, name)
	}
	table, err := vectortable.Read(ctx, location)
	if err != nil {
		return nil, err
	}
	if manifest != nil {
		now, err := finishedManifest(ctx, home, name)
		if err != nil || now == nil || !slices.Equal(filesOf(now, name), filesOf(manifest, name)) {
			return nil, fault.Temporary.Errorf("%s changed while it was read", location)
		}
	}
	nodes, err := NewNodes(location, table.IDs)
	if err != nil {
		return nil, err
	}
	return &Embedding{Nodes: nodes, Matrix: table.Matrix, Manifest: manifest, home: home}, nil
}

// finishedManifest returns the manifest of an output folder that holds the whole of a table, nil for a
// path that is no output folder, and otherwise an error.
func finishedManifest(ctx context.Context, home, table string) (*output.Manifest, error) {
	m, err := output.ReadFinished(ctx, home)
	if m == nil && fault.KindOf(err) == fault.NoInput {
		if begun, err := output.Begun(ctx, home); err != nil || !begun {
			return nil, err
		}
		return nil, fault.NoInput.Errorf("%s is unfinished: its run is under way, or was stopped and must be run again", home)
	} else if err != nil {
		return nil, err
	}
	listed := filesOf(m, table)
	if len(listed) == 0 {
		return nil, fault.NoInput.Errorf("%s has no %s/: it was written by %s", home, table, m.Command)
	}
	present, err := storage.List(ctx, storage.Join(home, table))
	if err != nil {
		return nil, err
	}
	sizes := map[string]int64{}
	for _, file := range present {
		if name := storage.Base(file.Path); !storage.Hidden(name) {
			sizes[table+"/"+name] = file.Bytes
		}
	}
	for _, file := range listed {
		if sizes[file.Path] != file.Bytes {
			return nil, fault.NoInput.Errorf("%s is unfinished or damaged: %s is missing, or not of the size in %s",
				home, file.Path, output.ManifestName)
		}
		delete(sizes, file.Path)
	}
	for name := range sizes {
		return nil, fault.BadData.Errorf("%s has %s, which %s does not list", home, name, output.ManifestName)
	}
	return m, nil
}

func filesOf(m *output.Manifest, table string) []storage.Entry {
	return slices.DeleteFunc(slices.Clone(m.Files), func(file storage.Entry) bool { return path.Dir(file.Path) != table })
}

// settings fills the fields of a struct from the settings of the run that made the table, if that is known.
func (e *Embedding) settings(into any) {
	if e.Manifest != nil {
		encoded, _ := json.Marshal(e.Manifest.Settings)
		_ = json.Unmarshal(encoded, into) // A setting of another type is as good as absent.
	}
}

// ofGraphs reports whether each row stands for a graph.
func (e *Embedding) ofGraphs() bool { return e.Manifest != nil && e.Manifest.Command == "embed-graphs" }

// nonZero returns the rows of a node type, or of all if it is empty, that have a direction.
func (e *Embedding) nonZero(nodeType string) ([]int32, error) {
	rows, err := e.ofType(nodeType)
	if rows = slices.DeleteFunc(rows, e.isZero); err == nil && len(rows) == 0 {
		err = fault.BadData.Errorf("%s: every vector is zero", e.Name)
	}
	return rows, err
}

func (e *Embedding) isZero(row int32) bool {
	return matrix.IsZero(e.Matrix.Row(int(row)))
}

// protect refuses to write at a path where that would spoil the table or its output folder.
func (e *Embedding) protect(target string) error {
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
