package output

import (
	"context"
	"path"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Graphs describes the graphs or subgraphs that a table has rows for.
type Graphs struct {
	Count    int64    `json:"count"`
	IDType   ids.Type `json:"id_type"`
	Labelled bool     `json:"labelled,omitempty"` // Whether roles started from labels of nodes.
	*Counting
}

// Counting says how anonymous walks were counted.
type Counting struct {
	Patterns   int   `json:"patterns"`
	Samples    int64 `json:"samples"`    // The walks that are drawn from a graph that is not enumerated.
	Enumerated int64 `json:"enumerated"` // Graphs.
	Sampled    int64 `json:"sampled"`
}

// FindCounts sorts out files that were matched as a table of counts. It drops manifests, and makes sure
// that an output folder is finished and has all of its counts.
func FindCounts(ctx context.Context, files []storage.Entry) (counts []storage.Entry, err error) {
	checked := map[string]bool{}
	for _, file := range files {
		if storage.Base(file.Path) == ManifestName {
			continue
		}
		counts = append(counts, file)
		if folder := storage.Dir(file.Path); storage.Base(folder) == Counts && !checked[folder] {
			if checked[folder], err = true, checkCounts(ctx, storage.Dir(folder)); err != nil {
				return nil, err
			}
		}
	}
	return counts, nil
}

func checkCounts(ctx context.Context, home string) error {
	m, err := readIfOutput(ctx, home)
	if m == nil || err != nil {
		return err
	}
	listed, err := storage.List(ctx, storage.Join(home, Counts))
	present := map[string]bool{}
	for _, file := range listed {
		present[storage.Base(file.Path)] = true
	}
	for _, file := range m.Files {
		if err == nil && path.Dir(file.Path) == Counts && !present[path.Base(file.Path)] {
			err = fault.NoInput.Errorf("%s is missing, although %s lists it", storage.Join(home, file.Path), ManifestName)
		}
	}
	return err
}
