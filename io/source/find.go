// Package source turns the paths that a user gives into rows. It tells tables from plain files, adds
// the columns that partitions hold, and leaves out the rows that are deleted or not asked for.
//
// The steps are [Find], [Open], [File.View], [View.Query] and [Query.Scan].
package source

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/delta"
	"github.com/walkbeam/walkbeam/io/internal/iceberg"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/storage"
)

// Kind is a table format.
type Kind string

// The kinds.
const (
	Plain   Kind = "" // A file by itself.
	Delta   Kind = "delta"
	Iceberg Kind = "iceberg"
	hudi    Kind = "hudi"
)

// Input is a file or a table that [Find] found.
type Input struct {
	storage.Entry
	Kind  Kind
	Group int // For the caller to tell its inputs apart by.

	keys   []key
	notice string
}

// Find returns what paths name, each once and sorted by path. A path is a table's folder, an Iceberg
// metadata file or catalog address, or what [storage.Match] takes. A table inside a folder is found
// as a table. Some of a table's files are refused, since only its log knows which rows are live.
func Find(ctx context.Context, paths []string, except ...string) ([]Input, error) {
	kinds := make([]Kind, len(paths))
	err := parallel.Requests(ctx, len(paths), func(i int) (err error) {
		kinds[i], err = kindOfPath(ctx, paths[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	var inputs []Input
	var plain []string
	for i, kind := range kinds {
		if kind == Plain {
			plain = append(plain, paths[i])
		} else {
			inputs = append(inputs, Input{Entry: storage.Entry{Path: paths[i]}, Kind: kind})
		}
	}
	files, err := storage.Match(ctx, plain, except...)
	if err != nil {
		return nil, err
	}
	if files, err = withoutUncommitted(ctx, plain, files); err != nil {
		return nil, err
	}
	found, err := sortOut(ctx, plain, files)
	if err != nil {
		return nil, err
	}
	inputs = withoutRepeats(append(inputs, found...))
	for _, input := range found {
		if err := storage.Check(input.Path); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(inputs, func(a, b Input) int { return strings.Compare(a.Path, b.Path) })
	return inputs, nil
}

func kindOfPath(ctx context.Context, path string) (Kind, error) {
	if iceberg.IsCatalogAddress(path) {
		return Iceberg, iceberg.CheckCatalogAddress(path)
	}
	if err := storage.Check(path); err != nil {
		return Plain, err
	}
	if iceberg.IsMetadataFile(path) {
		return Iceberg, nil
	}
	kind, err := kindOfFolder(ctx, path, true)
	if err != nil && fault.KindOf(err) != fault.Temporary { // It may be a file or a glob, which matching will show.
		return Plain, nil
	}
	return kind, err
}

// kindOfFolder takes a table that has the metadata of both formats for Delta Lake, which writes the other.
func kindOfFolder(ctx context.Context, folder string, maybeIceberg bool) (Kind, error) {
	if is, err := delta.IsTable(ctx, folder); is || err != nil {
		return Delta, err
	}
	if !maybeIceberg {
		return Plain, nil
	}
	if is, err := iceberg.IsTable(ctx, folder); is || err != nil {
		return Iceberg, err
	}
	return Plain, nil
}

// sortOut replaces the files that lie in a table by the table.
func sortOut(ctx context.Context, paths []string, files []storage.Entry) (inputs []Input, err error) {
	tables, err := findTables(ctx, paths, files)
	if err != nil {
		return nil, err
	}
	outer := len(parseKeys(commonFolder(paths)))
	for _, file := range files {
		input := Input{Entry: file, keys: keysOf(file.Path, outer)}
		switch t := nearest(tables, file.Path); {
		case t.kind == Plain || !t.whole && !slices.Contains(tableExtensions, path.Ext(file.Path)):
		case len(files) == 1 && !t.whole && storage.Join(paths[0]) == storage.Join(file.Path):
			input.notice = fmt.Sprintf("it is read as it is, although the table in %s may have deleted its rows", t.folder)
		case t.kind == hudi:
			return nil, lake.Unsupported(t.folder, "the Apache Hudi format")
		case t.whole:
			input = Input{Entry: storage.Entry{Path: t.folder}, Kind: t.kind}
		default:
			return nil, fault.BadData.Errorf("%s belongs to the %s table in %s, whose files may hold deleted rows; "+
				"give the table's folder, and choose partitions with --where", file.Path, t.kind, t.folder)
		}
		if len(inputs) == 0 || inputs[len(inputs)-1].Path != input.Path {
			inputs = append(inputs, input)
		}
	}
	return inputs, nil
}

var tableExtensions = []string{"", ".parquet", ".avro", ".orc", ".json", ".puffin", ".bin"}

type foundTable struct {
	folder string
	kind   Kind
	whole  bool // Whether the user's paths name all of it.
}

// findTables asks once of each folder above the files whether it is a table.
func findTables(ctx context.Context, paths []string, files []storage.Entry) (map[string]foundTable, error) {
	maybeIceberg := map[string]bool{} // Has all the folders.
	for _, file := range files {
		child := file.Path
		for _, folder := range foldersAbove(file.Path) {
			_, seen := maybeIceberg[folder]
			maybeIceberg[folder] = maybeIceberg[folder] || storage.Base(child) == "data" || storage.Base(child) == "metadata"
			if child = folder; seen {
				break
			}
		}
	}
	folders := slices.Sorted(maps.Keys(maybeIceberg))
	found := make([]foundTable, len(folders))
	err := parallel.Requests(ctx, len(folders), func(i int) error {
		folder := folders[i]
		kind, err := kindOfFolder(ctx, folder, maybeIceberg[folder])
		if kind == Plain && !strings.Contains(storage.Base(folder), "=") {
			var is bool
			if is, err = storage.Exists(ctx, storage.Join(folder, ".hoodie", "hoodie.properties")); is {
				kind = hudi
			}
		}
		if kind == Plain && err == nil {
			return nil
		}
		if whole := covers(paths, folder); err == nil {
			found[i] = foundTable{folder, kind, whole}
		} else if whole || fault.KindOf(err) != fault.Denied { // Access often starts at the path that was given.
			return err
		}
		return nil
	})
	tables := map[string]foundTable{}
	for _, t := range found {
		if t.kind != Plain {
			tables[t.folder] = t
		}
	}
	return tables, err
}

// foldersAbove lists them from the nearest, as far as the path spells them out.
func foldersAbove(path string) (folders []string) {
	for folder := storage.Dir(path); folder != path; path, folder = folder, storage.Dir(folder) {
		if folders = append(folders, folder); storage.Base(folder) == ".." {
			break
		}
	}
	return folders
}

func nearest(tables map[string]foundTable, path string) foundTable {
	if len(tables) > 0 {
		for _, folder := range foldersAbove(path) {
			if t, ok := tables[folder]; ok {
				return t
			}
		}
	}
	return foundTable{}
}

// covers reports whether one of paths names or matches a folder, or one above it.
func covers(paths []string, folder string) bool {
	folders := append(foldersAbove(folder), folder)
	return slices.ContainsFunc(paths, func(path string) bool {
		path = storage.Join(path)
		return slices.ContainsFunc(folders, func(folder string) bool {
			return folder == path || storage.Base(folder) != "." && doublestar.MatchUnvalidated(path, folder)
		})
	})
}

// withoutRepeats keeps one of each table that was named twice. Matching has done so for files.
func withoutRepeats(inputs []Input) []Input {
	var tables []string
	return slices.DeleteFunc(inputs, func(input Input) bool {
		if input.Kind == Plain {
			return false
		}
		repeated := slices.ContainsFunc(tables, func(other string) bool {
			return other == input.Path || !iceberg.IsCatalogAddress(other) && storage.Within(other, input.Path) && storage.Within(input.Path, other)
		})
		tables = append(tables, input.Path)
		return repeated
	})
}
