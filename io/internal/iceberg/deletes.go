package iceberg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/table"
)

// deleteIndex finds the delete files that apply to a data file, by the rules under "Scan Planning".
type deleteIndex struct {
	known       map[int]lake.Column
	byTarget    map[string][]*liveFile // Deletes of positions in one file.
	byPartition map[string][]*liveFile // All others.
}

func (s *scan) indexDeletes(files []liveFile) (deleteIndex, error) {
	index := deleteIndex{s.known, map[string][]*liveFile{}, map[string][]*liveFile{}}
	for i := range files {
		file := &files[i]
		var err error
		switch file.Content {
		case contentData:
			continue
		case contentPositions:
			err = s.checkFormat(*file, "parquet", "puffin")
		case contentEqualities:
			if err = s.checkFormat(*file, "parquet"); err == nil {
				err = s.checkEqualityIDs(file)
			}
		default:
			err = lake.Unsupported(s.path, fmt.Sprintf("files with content of type %d", file.Content))
		}
		switch {
		case err != nil:
			return deleteIndex{}, err
		case file.Content == contentPositions && file.Target != "":
			index.byTarget[file.Target] = append(index.byTarget[file.Target], file)
		case file.isVector():
			return deleteIndex{}, fault.BadData.Errorf("%s: the deletion vector does not say which file it is for", file.stored.Path)
		default:
			index.byPartition[file.partition] = append(index.byPartition[file.partition], file)
		}
	}
	return index, nil
}

func (f *liveFile) isVector() bool { return strings.EqualFold(f.Format, "puffin") }

func (s *scan) checkEqualityIDs(file *liveFile) error {
	if len(file.EqualityIDs) == 0 {
		return fault.BadData.Errorf("%s: the equality deletes name no column", file.stored.Path)
	}
	for _, id := range file.EqualityIDs {
		if column, ok := s.known[id]; !ok || column.Kind == table.Unsupported {
			return lake.Unsupported(s.path, fmt.Sprintf("equality deletes on field %d, of type %q", id, column.Type))
		}
	}
	return nil
}

func (index deleteIndex) of(data liveFile) (deletes lake.Deletes) {
	candidates := slices.Concat(index.byTarget[data.Path], index.byPartition[data.partition])
	if data.partition != "" {
		candidates = append(candidates, index.byPartition[""]...)
	}
	for _, file := range candidates {
		switch {
		case file.sequence < data.sequence:
		case file.isVector():
			deletes.Vector = &lake.Vector{Path: file.stored.Path, Offset: file.Offset, Count: file.Rows}
		case file.Content == contentPositions:
			deletes.Positions, deletes.Name = append(deletes.Positions, file.stored.Entry), data.Path
		case file.sequence > data.sequence: // A commit's own new rows are not subject to its equality deletes.
			deletes.Equalities = index.addEquality(deletes.Equalities, file)
		}
	}
	if deletes.Vector != nil { // It holds all earlier deletes of positions.
		deletes.Positions, deletes.Name = nil, ""
	}
	return deletes
}

func (index deleteIndex) addEquality(groups []lake.Equality, file *liveFile) []lake.Equality {
	i := slices.IndexFunc(groups, func(group lake.Equality) bool {
		return slices.EqualFunc(group.Columns, file.EqualityIDs, func(c lake.Column, id int) bool { return c.ID == id })
	})
	if i < 0 {
		i, groups = len(groups), append(groups, lake.Equality{})
		for _, id := range file.EqualityIDs {
			groups[i].Columns = append(groups[i].Columns, index.known[id])
		}
	}
	groups[i].Files = append(groups[i].Files, file.stored.Entry)
	return groups
}
