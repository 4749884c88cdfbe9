package stagefile

import (
	"context"

	"github.com/walkbeam/walkbeam/io/internal/arrowfile"
	"github.com/walkbeam/walkbeam/model/awe"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/role"
)

// WriteRoles stores m.
func WriteRoles(ctx context.Context, path string, m role.Model) error {
	return writeModel(ctx, path, map[string]string{}, map[string]matrix.Matrix{"vector": m.Vectors},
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
	return writeModel(ctx, path, map[string]string{}, map[string]matrix.Matrix{"pattern": m.Patterns, "layer": m.Layer},
		column{Name: "count", Data: arrowfile.Numbers(m.Counts)})
}

// ReadAWE undoes [WriteAWE].
func ReadAWE(ctx context.Context, path string) (m awe.Model, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		m.Counts, m.Patterns, m.Layer = arrowfile.AsNumbers[int64](f.Column("count")), asMatrix(f, "pattern"), asMatrix(f, "layer")
	})
	return m, release, err
}
