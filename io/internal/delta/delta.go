// Package delta finds the live files and rows of a Delta Lake table, by the protocol at
// https://github.com/delta-io/internal/delta/blob/master/PROTOCOL.md.
package delta

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

const logFolder = "_delta_log"

// IsTable reports whether a folder has a transaction log.
func IsTable(ctx context.Context, folder string) (bool, error) {
	log := storage.Join(folder, logFolder)
	if storage.IsLocalFolder(log) {
		return true, nil
	}
	files, err := storage.List(ctx, log)
	return len(files) > 0, err
}

// Open reads the log of the table in a folder. A snapshot is named by its version or by a time.
func Open(ctx context.Context, folder string, request lake.Request) (*lake.Snapshot, error) {
	folder, err := storage.Abs(folder) // The log may name one file by a relative and by an absolute path.
	if err != nil {
		return nil, err
	}
	log, err := listLog(ctx, folder)
	if err != nil {
		return nil, err
	}
	version, err := log.choose(ctx, request.Snapshot)
	if err != nil {
		return nil, err
	}
	state, err := log.replay(ctx, version, len(request.Where) > 0)
	if err != nil {
		return nil, err
	}
	if err := state.protocol.check(folder); err != nil {
		return nil, err
	}
	schema, err := newSchema(folder, state.protocol, state.metadata)
	if err != nil {
		return nil, err
	}
	snapshot := &lake.Snapshot{ID: strconv.FormatInt(version, 10), Columns: schema.columns}
	filter, err := table.NewFilter(folder, request.Where, snapshot.Fields())
	if err != nil {
		return nil, err
	}
	live := slices.SortedFunc(maps.Keys(state.files), func(a, b fileKey) int { return strings.Compare(a.path, b.path) })
	for i, key := range live {
		added := state.files[key]
		if i > 0 && live[i-1].path == key.path {
			return nil, fault.BadData.Errorf("%s: the log holds %s twice", added.from, key.path)
		}
		file, err := schema.describe(folder, key.path, added)
		if err != nil {
			return nil, fault.BadData.Errorf("%s: %w", added.from, err)
		}
		if filter.Excludes(schema.bounds(file, added.Stats)) {
			snapshot.Skipped++
		} else {
			snapshot.Files = append(snapshot.Files, file)
		}
	}
	return snapshot, nil
}

const maxReaderVersion = 3

// readerFeatures are those that this reader honours. The last six only allow types or operations
// that do not change how other columns are read.
var readerFeatures = []string{
	"columnMapping", "deletionVectors", "v2Checkpoint", "timestampNtz", "typeWidening", "typeWidening-preview",
	"variantType", "variantType-preview", "variantShredding", "variantShredding-preview", "geospatial", "vacuumProtocolCheck",
}

func (p *protocol) check(folder string) error {
	if p.MinReaderVersion > maxReaderVersion {
		return lake.Unsupported(folder, fmt.Sprintf("reader version %d of Delta Lake", p.MinReaderVersion))
	}
	for _, feature := range p.ReaderFeatures {
		if !slices.Contains(readerFeatures, feature) {
			return lake.Unsupported(folder, "the Delta Lake feature "+table.Quote([]byte(feature)))
		}
	}
	return nil
}
