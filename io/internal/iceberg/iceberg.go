// Package iceberg finds the live files and rows of an Apache Iceberg table of format version 1, 2 or 3,
// by the specification at https://iceberg.apache.org/spec/.
package iceberg

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/table"
)

const maxFormatVersion = 3

// Open reads the metadata of a table, given its folder, one of its metadata files or its address in
// a catalog. A snapshot is named by its id, by a branch or tag, or by a time.
func Open(ctx context.Context, location string, request lake.Request) (*lake.Snapshot, error) {
	m, err := load(ctx, location)
	if err != nil {
		return nil, err
	}
	if m.FormatVersion > maxFormatVersion {
		return nil, lake.Unsupported(location, fmt.Sprintf("version %d of the Iceberg format", m.FormatVersion))
	}
	chosen, schemaID, err := m.choose(request.Snapshot)
	if err != nil {
		return nil, err
	}
	if chosen.KeyID != "" {
		return nil, lake.Unsupported(location, "encryption")
	}
	s := &scan{metadata: m, Snapshot: lake.Snapshot{ID: strconv.FormatInt(chosen.ID, 10), Notices: m.notices}}
	if s.Columns, s.known, err = m.columns(schemaID); err != nil {
		return nil, fault.BadData.Errorf("%s: the table's schema is damaged: %w", m.path, err)
	}
	if s.filter, err = table.NewFilter(location, request.Where, s.Fields()); err != nil {
		return nil, err
	}
	if err := s.run(ctx, chosen); err != nil {
		return nil, err
	}
	slices.SortFunc(s.Files, func(a, b lake.File) int { return strings.Compare(a.Path, b.Path) })
	return &s.Snapshot, nil
}

// metadata is what a reader needs of a table's metadata file. Properties may hold secrets, so all
// but one are left unread.
type metadata struct {
	FormatVersion int    `json:"format-version"`
	UUID          string `json:"table-uuid"`
	Location      string
	Properties    struct {
		NameMapping string `json:"schema.name-mapping.default"`
	}

	Schemas         []schema
	Schema          *schema // In version 1.
	CurrentSchemaID int     `json:"current-schema-id"`

	Specs []spec           `json:"partition-specs"`
	Spec  []partitionField `json:"partition-spec"` // In version 1.

	Snapshots         []snapshot
	CurrentSnapshotID *int64   `json:"current-snapshot-id"`
	History           []moment `json:"snapshot-log"`
	Refs              map[string]struct {
		ID   int64 `json:"snapshot-id"`
		Type string
	}

	path    string // Where it came from, for messages.
	root    string // The folder that it was found in, if the table may have been copied there.
	notices []string
}

type moment struct {
	ID           int64 `json:"snapshot-id"`
	Milliseconds int64 `json:"timestamp-ms"`
}

type snapshot struct {
	moment
	SchemaID     *int     `json:"schema-id"`
	ManifestList string   `json:"manifest-list"`
	Manifests    []string // In early files of version 1.
	KeyID        string   `json:"key-id"`
	Summary      struct {
		DataFiles   json.RawMessage `json:"total-data-files"`
		DeleteFiles json.RawMessage `json:"total-delete-files"`
	}
}

type spec struct {
	ID     int `json:"spec-id"`
	Fields []partitionField
}

type partitionField struct {
	SourceID  int `json:"source-id"`
	Transform string
}

// choose returns the snapshot that a user names, and the schema to read it with: the table's current
// one for a branch, and otherwise the one it had then.
func (m *metadata) choose(name string) (_ *snapshot, schemaID int, err error) {
	ref, isRef := m.Refs[name]
	t, isTime := table.ParseTime(name)
	id, notNumber := strconv.ParseInt(name, 10, 64)
	switch {
	case name == "" && (m.CurrentSnapshotID == nil || *m.CurrentSnapshotID == -1):
		return nil, 0, fault.NoInput.Errorf("%s: the table has no snapshot yet", m.path)
	case name == "":
		id = *m.CurrentSnapshotID
	case isRef:
		id = ref.ID
	case isTime:
		made := slices.DeleteFunc(slices.Clone(m.History), func(h moment) bool { return h.Milliseconds > t.UnixMilli() })
		if len(made) == 0 {
			return nil, 0, fault.NoInput.Errorf("%s: the table has no snapshot from %s or before", m.path, name)
		}
		id = made[len(made)-1].ID
	case notNumber != nil:
		return nil, 0, fault.NoInput.Errorf("%s: the table has no branch or tag %q", m.path, name)
	}
	i := slices.IndexFunc(m.Snapshots, func(s snapshot) bool { return s.ID == id })
	if i < 0 {
		return nil, 0, fault.NoInput.Errorf("%s: the table has no snapshot %d; it may have expired", m.path, id)
	}
	chosen := &m.Snapshots[i]
	if name == "" || ref.Type == "branch" || chosen.SchemaID == nil {
		return chosen, m.CurrentSchemaID, nil
	}
	return chosen, *chosen.SchemaID, nil
}
