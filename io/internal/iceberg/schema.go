package iceberg

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/table"
)

// schema is a table's schema or a struct in it.
type schema struct {
	ID     int `json:"schema-id"`
	Fields []struct {
		ID      int
		Name    string
		Type    json.RawMessage
		Default json.RawMessage `json:"initial-default"`
	}
}

// mappedField gives ids to the columns of files that were written without any.
type mappedField struct {
	ID     *int `json:"field-id"`
	Names  []string
	Fields []mappedField
}

// columns returns the columns of a schema, and by id those of any: a delete may name a dropped column.
func (m *metadata) columns(schemaID int) (chosen []lake.Column, known map[int]lake.Column, err error) {
	var mapping []mappedField
	if text := m.Properties.NameMapping; text != "" {
		if err := json.Unmarshal([]byte(text), &mapping); err != nil {
			return nil, nil, fmt.Errorf("its name mapping: %w", err)
		}
	}
	schemas := m.Schemas
	if len(schemas) == 0 && m.Schema != nil {
		schemas, schemaID = []schema{*m.Schema}, m.Schema.ID
	}
	known = map[int]lake.Column{}
	for _, s := range schemas {
		columns, err := s.flatten("", 0, mapping, []string{""})
		if err != nil {
			return nil, nil, err
		}
		if s.ID == schemaID {
			chosen = columns
		}
		for _, column := range columns {
			known[column.ID] = column
		}
	}
	if chosen == nil {
		return nil, nil, fmt.Errorf("schema %d is missing", schemaID)
	}
	return chosen, known, nil
}

// flatten lists the columns of a struct. Their names start with prefix, and in files without ids with one of stored.
func (s schema) flatten(prefix string, depth int, mapping []mappedField, stored []string) (columns []lake.Column, err error) {
	if depth > lake.MaxDepth {
		return nil, fmt.Errorf("structs nest deeper than the limit of %d", lake.MaxDepth)
	}
	for _, field := range s.Fields {
		var mapped mappedField
		if i := slices.IndexFunc(mapping, func(f mappedField) bool { return f.ID != nil && *f.ID == field.ID }); i >= 0 {
			mapped = mapping[i]
		}
		typeName, err := lake.TypeName(field.Type)
		if err != nil {
			return nil, err
		}
		if typeName != "struct" {
			column := lake.Column{Field: lake.FieldOf(prefix+field.Name, typeName), ByID: true, StoredNames: joinEach(stored, mapped.Names, "")}
			column.ID, column.Default = field.ID, spellDefault(column, field.Default)
			columns = append(columns, column)
			continue
		}
		var inner schema
		if err := json.Unmarshal(field.Type, &inner); err != nil {
			return nil, err
		}
		leaves, err := inner.flatten(prefix+field.Name+".", depth+1, mapped.Fields, joinEach(stored, mapped.Names, "."))
		if err != nil {
			return nil, err
		}
		columns = append(columns, leaves...)
	}
	return columns, nil
}

// joinEach returns each prefix with each name, as far as any real table has them.
func joinEach(prefixes, names []string, suffix string) (joined []string) {
	const most = 256
	for _, prefix := range prefixes {
		for _, name := range names[:min(len(names), most-len(joined))] {
			joined = append(joined, prefix+name+suffix)
		}
	}
	return joined
}

func spellDefault(column lake.Column, encoded json.RawMessage) table.Value {
	if encoded == nil || string(encoded) == "null" {
		return nil
	}
	var text string
	if json.Unmarshal(encoded, &text) != nil {
		text = string(encoded)
	}
	if column.Type == "binary" || strings.HasPrefix(column.Type, "fixed") {
		bytes, _ := hex.DecodeString(text)
		return bytes
	}
	return column.Spell(text)
}
