// Package lake is what table formats have in common: a snapshot is a schema, and Parquet files of
// which some rows may be deleted.
package lake

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

// MaxDepth is how deep the structs of a schema may nest.
const MaxDepth = 100

// Request says what to read of a table.
type Request struct {
	Snapshot string            // Empty for the latest. A time is the last one made by then.
	Where    []table.Condition // Files in which no row can pass are left out.
}

// Snapshot is one version of a table.
type Snapshot struct {
	ID      string // As [Request.Snapshot] takes it.
	Columns []Column
	Files   []File
	Skipped int // How many files [Request.Where] left out.
	Notices []string
}

// Fields describes the snapshot's columns.
func (s *Snapshot) Fields() []table.Field {
	fields := make([]table.Field, len(s.Columns))
	for i, column := range s.Columns {
		fields[i] = column.Field
	}
	return fields
}

// Column is a column of a table. Inside a struct its names are dotted.
type Column struct {
	table.Field
	ByID        bool        // Whether to find it by its ID, in files that have ids.
	StoredNames []string    // What it is called in other files.
	Default     table.Value // Its value in files that are older than it is.
}

// File is a data file.
type File struct {
	storage.Entry
	Values  map[int]table.Value // Of partition columns, by their index.
	Deletes Deletes
}

// Deletes says which rows of a file are deleted.
type Deletes struct {
	Vector *Vector `json:",omitempty"`

	// Positions are Parquet files of the columns file_path and pos, in which this file is called Name.
	Positions []storage.Entry `json:",omitempty"`
	Name      string          `json:",omitempty"`

	Equalities []Equality `json:",omitempty"`
}

// Equality deletes each row that, in Columns, equals a row of one of the Parquet files.
type Equality struct {
	Columns []Column
	Files   []storage.Entry
}

// FieldOf returns the field for a type by the name that Delta Lake or Iceberg gives it.
func FieldOf(name, typeName string) table.Field {
	field := table.Field{Name: name, Type: typeName, Kind: table.Unsupported}
	switch family, _, _ := strings.Cut(strings.ReplaceAll(typeName, "[", "("), "("); family {
	case "byte", "short", "int", "integer", "long":
		field.Kind, field.Numeric = table.Int, true
	case "float", "double":
		field.Kind, field.Numeric, field.Single = table.Float, true, family == "float"
	case "decimal":
		field.Kind, field.Numeric = table.Text, true
	case "string", "char", "varchar", "binary", "fixed", "uuid":
		field.Kind = table.String
	case "boolean":
		field.Kind = table.Bool
	case "date":
		field.Kind = table.Date
	case "timestamp", "timestamp_ntz", "timestamptz":
		field.Kind, field.Tick = table.Time, time.Microsecond
	case "timestamp_ns", "timestamptz_ns":
		field.Kind, field.Tick = table.Time, time.Nanosecond
	case "array":
		field.Type = table.ListType
	}
	return field
}

// Spell returns a value that a table's metadata has as text, the way that a data file's reads.
func (c Column) Spell(text string) table.Value {
	if c.Kind == table.Text {
		return table.PlainDecimal(text)
	}
	return append(table.Value{}, text...)
}

// Path returns the one spelling of a location in a table's metadata.
func Path(location string) (string, error) {
	if err := storage.Check(location); err != nil {
		return "", fault.BadData.Errorf("the location of a file cannot be read: %s", err.Error())
	}
	return storage.Abs(location)
}

// Unsupported returns the error for a table that needs a feature which this reader lacks.
func Unsupported(path, feature string) error {
	return fault.BadData.Errorf("%s: the table uses %s, which is not supported", path, feature)
}

// TypeName returns the name of a type in the JSON of a schema, where a nested type is an object.
func TypeName(spelled json.RawMessage) (name string, err error) {
	if json.Unmarshal(spelled, &name) == nil {
		return name, nil
	}
	var nested struct{ Type string }
	err = json.Unmarshal(spelled, &nested)
	return nested.Type, err
}
