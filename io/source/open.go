package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/delta"
	"github.com/walkbeam/walkbeam/io/internal/iceberg"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

// Selection says which rows to read. The zero value is all that are live now.
type Selection struct {
	Where    []string `json:"where,omitempty"`    // Conditions for [table.ParseCondition], which a row must all pass.
	Snapshot string   `json:"snapshot,omitempty"` // Of tables: a version, an id, a branch, a tag or a time.
}

// Validate reports a condition that is malformed.
func (s Selection) Validate() error {
	_, err := s.conditions()
	return err
}

func (s Selection) conditions() (conditions []table.Condition, err error) {
	conditions = make([]table.Condition, len(s.Where))
	for i, text := range s.Where {
		if conditions[i], err = table.ParseCondition(text); err != nil {
			return nil, fault.Usage.Wrap(err)
		}
	}
	return conditions, nil
}

// Table is a table at the snapshot that is read. Its bytes and files are those that the conditions leave.
type Table struct {
	storage.Entry
	Kind     Kind
	Snapshot string
	Files    int

	columns []lake.Column
}

// File is a data file that [Open] found, and what its folders or its table add to it.
type File struct {
	lake.File
	Table *Table // Nil for a file by itself. The files of a table are Parquet.

	keys   []key
	where  []table.Condition
	shapes *shapes
}

// Origin returns the path to tell a user of: the table's, if the file has one.
func (f File) Origin() string {
	if f.Table != nil {
		return f.Table.Path
	}
	return f.Path
}

// Set is the data files of some inputs, in the order of their paths.
type Set struct {
	Files   []File
	Tables  []*Table
	Notices []string

	shapes shapes
}

// Open reads the logs of tables, and leaves out the files whose partitions or statistics fail the
// conditions. Named are the columns that the user asked for. It is an error of kind [fault.NoInput]
// if no file is left.
func Open(ctx context.Context, inputs []Input, selection Selection, named ...string) (*Set, error) {
	where, err := selection.conditions()
	if err != nil {
		return nil, err
	}
	for _, condition := range where {
		named = append(slices.Clip(named), condition.Column)
	}
	set, skipped := new(Set), 0
	for _, input := range inputs {
		switch {
		case input.Kind != Plain:
			snapshot, err := openTable(ctx, input, lake.Request{Snapshot: selection.Snapshot, Where: where})
			if err != nil {
				return nil, err
			}
			set.addTable(input, snapshot, where)
			skipped += snapshot.Skipped
		case keysExclude(input.keys, where):
			skipped++
		default:
			set.addFile(input, named, where)
		}
	}
	switch {
	case selection.Snapshot != "" && len(set.Tables) == 0:
		return nil, fault.Usage.Errorf("--snapshot is for Delta Lake and Iceberg tables, and no input is one")
	case len(inputs) == 0:
		return nil, fault.NoInput.Errorf("no input was given")
	case len(set.Files) == 0 && skipped > 0:
		return nil, fault.NoInput.Errorf("%s: no rows pass --where", commonFolder(pathsOf(inputs)))
	case len(set.Files) == 0:
		return nil, fault.NoInput.Errorf("%s: the table has no rows", inputs[0].Path)
	case skipped > 0:
		set.Notices = append(set.Notices, fmt.Sprintf("--where leaves %d of %d files to read", len(set.Files), len(set.Files)+skipped))
	}
	return set, nil
}

func pathsOf(inputs []Input) (paths []string) {
	for _, input := range inputs {
		paths = append(paths, input.Path)
	}
	return paths
}

func openTable(ctx context.Context, input Input, request lake.Request) (*lake.Snapshot, error) {
	if input.Kind == Delta {
		return delta.Open(ctx, input.Path, request)
	}
	return iceberg.Open(ctx, input.Path, request)
}

func (s *Set) addTable(input Input, snapshot *lake.Snapshot, where []table.Condition) {
	t := &Table{Entry: input.Entry, Kind: input.Kind, Snapshot: snapshot.ID, Files: len(snapshot.Files), columns: snapshot.Columns}
	s.Tables = append(s.Tables, t)
	for _, file := range snapshot.Files {
		s.Files, t.Bytes = append(s.Files, File{File: file, Table: t, where: where, shapes: &s.shapes}), t.Bytes+file.Bytes
	}
	for _, notice := range snapshot.Notices {
		s.Notices = append(s.Notices, input.Path+": "+notice)
	}
}

func (s *Set) addFile(input Input, named []string, where []table.Condition) {
	keys := slices.DeleteFunc(slices.Clone(input.keys), func(k key) bool {
		return k.outer && !slices.ContainsFunc(named, func(name string) bool { return strings.EqualFold(name, k.Name) })
	})
	s.Files = append(s.Files, File{File: lake.File{Entry: input.Entry}, keys: keys, where: where, shapes: &s.shapes})
	if input.notice != "" {
		s.Notices = append(s.Notices, input.Path+": "+input.notice)
	}
}
