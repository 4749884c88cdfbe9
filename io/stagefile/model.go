package stagefile

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/io/internal/arrowfile"
	"github.com/walkbeam/walkbeam/model/change"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/model/training"
)

// Verify reports a file of a model that is not as it was written. Users keep and copy those.
func Verify(ctx context.Context, path string) error { return arrowfile.Verify(ctx, path) }

// WriteModel stores some nodes of a model.
func WriteModel(ctx context.Context, path string, nodes training.Nodes) error {
	return writeModel(ctx, path, map[string]string{}, map[string]matrix.Matrix{"vector": nodes.Vectors, "rest": nodes.Rest})
}

// ReadModel undoes [WriteModel].
func ReadModel(ctx context.Context, path string) (nodes training.Nodes, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		nodes = training.Nodes{Vectors: asMatrix(f, "vector"), Rest: asMatrix(f, "rest")}
	})
	return nodes, release, err
}

// Refinement is how vectors were refined.
type Refinement struct {
	Steps int
	Axes  matrix.Matrix
}

// WriteRefinement stores r.
func WriteRefinement(ctx context.Context, path string, r Refinement) error {
	return writeModel(ctx, path, map[string]string{"steps": strconv.Itoa(r.Steps)}, map[string]matrix.Matrix{"axes": r.Axes})
}

// ReadRefinement undoes [WriteRefinement].
func ReadRefinement(ctx context.Context, path string) (r Refinement, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) { r = Refinement{number(f, "steps"), asMatrix(f, "axes")} })
	return r, release, err
}

// WriteSketches stores the nodes of a model.
func WriteSketches(ctx context.Context, path string, nodes change.Nodes) error {
	return writeModel(ctx, path, map[string]string{}, map[string]matrix.Matrix{"sketch": nodes.Sketches}, arrowfile.IDs("id", nodes.IDs))
}

// ReadSketches undoes [WriteSketches].
func ReadSketches(ctx context.Context, path string) (nodes change.Nodes, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) { nodes = change.Nodes{IDs: f.IDs("id"), Sketches: asMatrix(f, "sketch")} })
	return nodes, release, err
}

// writeModel stores columns, and each matrix that has any dimensions. The note of its name is their number.
func writeModel(ctx context.Context, path string, notes map[string]string, matrices map[string]matrix.Matrix, columns ...column) error {
	for _, name := range slices.Sorted(maps.Keys(matrices)) {
		m := matrices[name]
		if notes[name] = strconv.Itoa(m.Dim); m.Dim > 0 {
			columns = append(columns, column{Name: name, Data: arrowfile.Rows(m.Stride(), m.Values)})
		}
	}
	return arrowfile.WriteSealed(ctx, path, notes, columns...)
}

func asMatrix(f arrowfile.File, name string) matrix.Matrix {
	return matrix.Matrix{Dim: number(f, name), Values: arrowfile.AsElements[float32](f.Column(name))}
}

func number(f arrowfile.File, note string) int {
	n, err := strconv.Atoi(f.Note(note))
	if err != nil {
		panic(err)
	}
	return n
}

// WriteChange stores c, without its summary, in two files that start with prefix.
func WriteChange(ctx context.Context, prefix string, c change.Change) error {
	return errors.Join(
		arrowfile.Write(ctx, prefix+"-rates.arrow", nil, column{Name: "rate", Data: arrowfile.Numbers(c.Rates)}),
		arrowfile.Write(ctx, prefix+"-heirs.arrow", nil, column{Name: "heir", Data: arrowfile.Rows(3, memory.Cast[int32](c.Heirs))}))
}

// ReadRates reads the rates that [WriteChange] stored.
func ReadRates(ctx context.Context, prefix string) (rates []float32, release func(), err error) {
	release, err = arrowfile.Read(ctx, prefix+"-rates.arrow", func(f arrowfile.File) { rates = arrowfile.AsNumbers[float32](f.Column("rate")) })
	return rates, release, err
}

// ReadHeirs reads the heirs that [WriteChange] stored.
func ReadHeirs(ctx context.Context, prefix string) (heirs []change.Heir, release func(), err error) {
	release, err = arrowfile.Read(ctx, prefix+"-heirs.arrow", func(f arrowfile.File) {
		heirs = memory.Cast[change.Heir](arrowfile.AsElements[int32](f.Column("heir")))
	})
	return heirs, release, err
}

// WriteTokens stores t.
func WriteTokens(ctx context.Context, path string, t skipgram.Tokens) error {
	return arrowfile.Write(ctx, path, nil, column{Name: "row", Data: arrowfile.Numbers(t.Rows)}, column{Name: "place", Data: arrowfile.Numbers(t.Places)})
}

// ReadTokens undoes [WriteTokens].
func ReadTokens(ctx context.Context, path string) (t skipgram.Tokens, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		t = skipgram.Tokens{Rows: arrowfile.AsNumbers[int32](f.Column("row")), Places: arrowfile.AsNumbers[int32](f.Column("place"))}
	})
	return t, release, err
}
