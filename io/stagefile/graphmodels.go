package stagefile

import (
	"context"
	"strconv"

	"github.com/walkbeam/walkbeam/io/internal/arrowfile"
	"github.com/walkbeam/walkbeam/model/awe"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/role"
)

// WriteRoles stores m.
func WriteRoles(ctx context.Context, path string, m role.Model) error {
	return arrowfile.Write(ctx, path, map[string]string{"vector": strconv.Itoa(m.Vectors.Dim)}, matrixColumn("vector", m.Vectors),
		column{Name: "role", Data: arrowfile.Numbers(m.Roles)}, column{Name: "count", Data: arrowfile.Numbers(m.Counts)})
}

// ReadRoles undoes [WriteRoles].
func ReadRoles(ctx context.Context, path string) (m role.Model, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		m.Roles, m.Counts = arrowfile.AsNumbers[int64](f.Column("role")), arrowfile.AsNumbers[int64](f.Column("count"))
		m.Vectors = asMatrix(f, "vector")
	})
	return m, release, err
}

// WriteAWE stores m.
func WriteAWE(ctx context.Context, path string, m awe.Model) error {
	return arrowfile.Write(ctx, path, map[string]string{"pattern": strconv.Itoa(m.Patterns.Dim), "layer": strconv.Itoa(m.Layer.Dim)},
		matrixColumn("pattern", m.Patterns), matrixColumn("layer", m.Layer), column{Name: "count", Data: arrowfile.Numbers(m.Counts)})
}

// ReadAWE undoes [WriteAWE].
func ReadAWE(ctx context.Context, path string) (m awe.Model, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		m.Counts, m.Patterns, m.Layer = arrowfile.AsNumbers[int64](f.Column("count")), asMatrix(f, "pattern"), asMatrix(f, "layer")
	})
	return m, release, err
}

func matrixColumn(name string, m matrix.Matrix) column {
	return column{Name: name, Data: arrowfile.Rows(m.Stride(), m.Values)}
}

// asMatrix undoes matrixColumn. The note of the column's name is its number of dimensions.
func asMatrix(f arrowfile.File, name string) matrix.Matrix {
	dim, err := strconv.Atoi(f.Note(name))
	if err != nil {
		panic(err)
	}
	return matrix.Matrix{Dim: dim, Values: arrowfile.AsElements[float32](f.Column(name))}
}
