package output

import (
	"context"
	"path"
	"slices"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// FindCorpus sorts out files that were matched as a corpus. From an output folder it keeps only the
// walks. If they all come from one, graph is the file of the graph that was walked.
func FindCorpus(ctx context.Context, files []storage.Entry) (walks []storage.Entry, graph string, err error) {
	manifests := map[string]*Manifest{} // By folder; nil for one that is not an output.
	var homes []string
	for _, file := range files {
		absolute, err := storage.Abs(file.Path)
		if err != nil {
			return nil, "", err
		}
		home, table := storage.Dir(absolute), ""
		if slices.Contains(tables, storage.Base(home)) && storage.Base(absolute) != ManifestName { // An output may be named walks.
			home, table = storage.Dir(home), storage.Base(home)
		}
		m, seen := manifests[home]
		if !seen {
			if m, err = readIfOutput(ctx, home); err != nil {
				return nil, "", err
			}
			manifests[home] = m
		}
		if m != nil && table != Walks && (table != "" || storage.Base(absolute) == ManifestName) {
			continue
		}
		if walks = append(walks, file); table != Walks {
			home = ""
		}
		homes = append(homes, home)
	}
	if len(walks) == 0 {
		return nil, "", fault.NoInput.Errorf("%s has no %s/; walk and embed --keep-walks write one", storage.Dir(files[len(files)-1].Path), Walks)
	}
	if homes = slices.Compact(homes); len(homes) != 1 || homes[0] == "" {
		return walks, "", nil
	}
	beside, err := storage.List(ctx, storage.Join(homes[0], Graph))
	beside = slices.DeleteFunc(beside, func(file storage.Entry) bool {
		isGraph, _ := path.Match("graph*.arrow", storage.Base(file.Path))
		return !isGraph
	})
	if len(beside) == 1 {
		graph = beside[0].Path
	}
	return walks, graph, err
}

// readIfOutput returns the manifest of an output folder, nil for any other folder, and an error for
// an output that is unfinished or lacks some of its walks.
func readIfOutput(ctx context.Context, folder string) (*Manifest, error) {
	m, err := ReadFinished(ctx, folder)
	if err != nil && m == nil && fault.KindOf(err) != fault.Temporary {
		return nil, nil // Whatever it is, it is no output of ours.
	} else if err != nil {
		return nil, err
	}
	present, err := filesBelow(ctx, folder, Walks)
	if lacking := without(inTable(m.Files, Walks), present); err == nil && len(lacking) > 0 {
		err = fault.NoInput.Errorf("%s is missing, although %s lists it", storage.Join(folder, lacking[0].Path), ManifestName)
	}
	return m, err
}
