package iceberg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

// scan turns the manifests of a snapshot into its files.
type scan struct {
	lake.Snapshot
	*metadata
	known  map[int]lake.Column
	filter table.Filter
}

// liveFile is a data or delete file of the snapshot.
type liveFile struct {
	dataFile
	stored    lake.File
	sequence  int64
	partition string // The spec and the values, or empty if the spec puts all rows together.
	skipped   bool
}

func (s *scan) run(ctx context.Context, chosen *snapshot) error {
	manifests, err := s.listManifests(ctx, chosen)
	if err != nil {
		return err
	}
	found := make([][]liveFile, len(manifests))
	err = parallel.Requests(ctx, len(manifests), func(i int) (err error) {
		found[i], err = s.readManifest(ctx, manifests[i])
		return err
	})
	if err != nil {
		return err
	}
	files := slices.Concat(found...)
	if err := compareTotals(chosen, len(files)); err != nil {
		return err
	}
	deletes, err := s.indexDeletes(files)
	if err != nil {
		return err
	}
	for _, file := range files {
		switch {
		case file.Content != contentData:
		case file.skipped:
			s.Skipped++
		default:
			if err := s.checkFormat(file, "parquet"); err != nil {
				return err
			}
			file.stored.Deletes = deletes.of(file)
			s.Files = append(s.Files, file.stored)
		}
	}
	return nil
}

const unknownSpec = -1

func (s *scan) listManifests(ctx context.Context, chosen *snapshot) (manifests []manifest, err error) {
	if chosen.ManifestList == "" {
		for _, path := range chosen.Manifests {
			manifests = append(manifests, manifest{Path: path, SpecID: unknownSpec})
		}
		return manifests, nil
	}
	if _, inside := s.within(chosen.ManifestList); !inside { // Metadata that is kept apart says nothing of where the data is.
		s.root = ""
	}
	path, err := s.resolve(chosen.ManifestList)
	if err == nil {
		_, err = readAvro(ctx, path, func(m *manifest) { manifests = append(manifests, *m) })
	}
	return manifests, err
}

// compareTotals is all that can show a manifest list that was cut between two blocks.
func compareTotals(chosen *snapshot, found int) error {
	data, _ := strconv.Atoi(strings.Trim(string(chosen.Summary.DataFiles), `"`))
	deletes, _ := strconv.Atoi(strings.Trim(string(chosen.Summary.DeleteFiles), `"`))
	if found < data+deletes {
		return fault.BadData.Errorf("%s is cut short or damaged: the snapshot's summary counts %d files, but its manifests list %d",
			chosen.ManifestList, data+deletes, found)
	}
	return nil
}

func (s *scan) readManifest(ctx context.Context, m manifest) (files []liveFile, err error) {
	if len(m.Key) > 0 {
		return nil, lake.Unsupported(s.path, "encryption")
	}
	path, err := s.resolve(m.Path)
	if err != nil {
		return nil, err
	}
	notes, err := readAvro(ctx, path, func(e *entry) {
		if e.Sequence == nil {
			e.Sequence = &m.Sequence
		}
		if e.Status != statusDeleted {
			files = append(files, liveFile{dataFile: e.File, sequence: *e.Sequence})
		}
	})
	if err != nil {
		return nil, err
	}
	if len(files) < m.Added+m.Existing+m.AddedData+m.ExistingData {
		return nil, damagedManifest(path, errors.New("it has fewer files than the manifest list says"))
	}
	if m.SpecID == unknownSpec {
		m.SpecID, _ = strconv.Atoi(string(notes["partition-spec-id"]))
	}
	fields, ok := s.partitionFields(m.SpecID)
	for i := range files {
		if !ok || len(files[i].Partition) != len(fields) || files[i].Path == "" {
			return nil, damagedManifest(path, fmt.Errorf("a file has no path, or does not fit partition spec %d", m.SpecID))
		}
		if err := s.complete(&files[i], m.SpecID, fields); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (m *metadata) partitionFields(specID int) ([]partitionField, bool) {
	if i := slices.IndexFunc(m.Specs, func(s spec) bool { return s.ID == specID }); i >= 0 {
		return m.Specs[i].Fields, true
	}
	return m.Spec, len(m.Specs) == 0
}

// complete finds a file's path and partition, and uses up its statistics.
func (s *scan) complete(file *liveFile, specID int, fields []partitionField) error {
	path, err := s.resolve(file.Path)
	file.stored = lake.File{Entry: storage.Entry{Path: path, Bytes: file.Bytes}, Values: map[int]table.Value{}}
	for i, field := range fields {
		if field.Transform == "void" {
			continue
		}
		file.partition += fmt.Sprintf("%d %t %q ", specID, file.Partition[i] == nil, fmt.Sprint(file.Partition[i]))
		column := slices.IndexFunc(s.Columns, func(c lake.Column) bool { return c.ID == field.SourceID })
		if column >= 0 && field.Transform == "identity" {
			if value, ok := spell(s.Columns[column].Field, file.Partition[i]); ok {
				file.stored.Values[column] = value
			}
		}
	}
	if file.Content == contentData {
		file.skipped = s.filter.Excludes(func(i int) table.Bounds {
			if value, ok := file.stored.Values[i]; ok {
				return s.Columns[i].Only(value)
			}
			return file.bounds(s.Columns[i].Field)
		})
	} else if file.Target == "" {
		file.Target = file.onlyTarget()
	}
	file.Nulls, file.Lows, file.Highs, file.Partition = nil, nil, nil, nil
	return err
}

func (s *scan) checkFormat(file liveFile, formats ...string) error {
	if len(file.Key) > 0 {
		return lake.Unsupported(s.path, "encryption")
	}
	if !slices.Contains(formats, strings.ToLower(file.Format)) {
		return lake.Unsupported(s.path, fmt.Sprintf("files of the format %s, such as %s", table.Quote([]byte(file.Format)), file.stored.Path))
	}
	return nil
}
