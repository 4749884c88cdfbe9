package delta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

// schema is a table's columns, and what the log calls them.
type schema struct {
	mapping    string // "none", "name" or "id".
	columns    []lake.Column
	physical   [][]string // The path of each column in statistics and partition values.
	partitions []int
}

func newSchema(folder string, p *protocol, m *metadata) (*schema, error) {
	if provider := m.Format.Provider; provider != "" && !strings.EqualFold(provider, "parquet") {
		return nil, lake.Unsupported(folder, "data files of the format "+table.Quote([]byte(provider)))
	}
	s := &schema{mapping: strings.ToLower(cmp.Or(m.Configuration["delta.columnMapping.mode"], "none"))}
	if !slices.Contains([]string{"none", "name", "id"}, s.mapping) {
		return nil, lake.Unsupported(folder, "the column mapping mode "+table.Quote([]byte(s.mapping)))
	}
	if p.MinReaderVersion < 2 { // The property counts only where the protocol allows it.
		s.mapping = "none"
	}
	if err := s.add(json.RawMessage(m.SchemaString), "", nil); err != nil {
		return nil, fault.BadData.Errorf("%s: the table's schema is damaged: %w", folder, err)
	}
	for _, name := range m.PartitionColumns {
		i := slices.IndexFunc(s.columns, func(c lake.Column) bool { return strings.EqualFold(c.Name, name) })
		if i < 0 {
			return nil, fault.BadData.Errorf("%s: the table's schema lacks its partition column %q", folder, name)
		}
		s.partitions = append(s.partitions, i)
	}
	return s, nil
}

// add takes in the fields of a struct, whose names start with prefix.
func (s *schema) add(structure json.RawMessage, prefix string, parents []string) error {
	if len(parents) > lake.MaxDepth {
		return fmt.Errorf("structs nest deeper than the limit of %d", lake.MaxDepth)
	}
	var parsed struct {
		Fields []struct {
			Name     string
			Type     json.RawMessage
			Metadata struct {
				ID           int    `json:"delta.columnMapping.id"`
				PhysicalName string `json:"delta.columnMapping.physicalName"`
			}
		}
	}
	if err := json.Unmarshal(structure, &parsed); err != nil {
		return err
	}
	for _, field := range parsed.Fields {
		stored := field.Name
		if s.mapping != "none" {
			stored = cmp.Or(field.Metadata.PhysicalName, stored)
		}
		path := append(slices.Clip(parents), stored)
		typeName, err := lake.TypeName(field.Type)
		if err == nil && typeName == "struct" {
			err = s.add(field.Type, prefix+field.Name+".", path)
		} else if err == nil {
			column := lake.Column{Field: lake.FieldOf(prefix+field.Name, typeName), ByID: s.mapping == "id"}
			if column.ID = field.Metadata.ID; !column.ByID {
				column.StoredNames = []string{strings.Join(path, ".")}
			}
			s.columns, s.physical = append(s.columns, column), append(s.physical, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// describe returns the file at path that an action adds.
func (s *schema) describe(folder, path string, added *fileAction) (file lake.File, err error) {
	file = lake.File{Entry: storage.Entry{Path: path, Bytes: added.Size}, Values: map[int]table.Value{}}
	for _, i := range s.partitions {
		if file.Values[i] = nil; added.PartitionValues[s.physical[i][0]] != "" {
			file.Values[i] = s.columns[i].Spell(added.PartitionValues[s.physical[i][0]])
		}
	}
	if added.DeletionVector != nil {
		file.Deletes.Vector, err = added.DeletionVector.locate(folder, added.from)
	}
	return file, err
}
