package output

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// FindCorpus sorts out files that were matched as a corpus. From an output folder it keeps only the
// walks. If they all come from one, graph is the file of the graph that was walked.
func FindCorpus(ctx context.Context, files []storage.Entry) (walks []storage.Entry, graph string, err error) {
	manifests := map[string]*Manifest{} // By folder; nil for one that is not an output.
	var homes []string
	for _, file := range files {
		absolute, err := filepath.Abs(file.Path)
		if err != nil {
			return nil, "", err
		}
		home, table := filepath.Dir(absolute), ""
		if slices.Contains(tables, filepath.Base(home)) {
			home, table = filepath.Dir(home), filepath.Base(home)
		}
		m, seen := manifests[home]
		if !seen {
			if m, err = readFinished(ctx, home); err != nil {
				return nil, "", err
			}
			manifests[home] = m
		}
		if m != nil && table != Walks && (table != "" || filepath.Base(absolute) == ManifestName) {
			continue
		}
		if walks = append(walks, file); table != Walks {
			home = ""
		}
		homes = append(homes, home)
	}
	if len(walks) == 0 {
		return nil, "", fault.NoInput.Errorf("%s has no %s/; walk and embed --keep-walks write one", filepath.Dir(files[len(files)-1].Path), Walks)
	}
	if homes = slices.Compact(homes); len(homes) == 1 && homes[0] != "" {
		found, _ := filepath.Glob(storage.Join(escapeGlob(homes[0]), Graph, "graph*.arrow"))
		if len(found) == 1 {
			graph = found[0]
		}
	}
	return walks, graph, nil
}

// readFinished returns the manifest of an output folder, nil for any other folder, and an error for
// an output that lacks some of its walks.
func readFinished(ctx context.Context, folder string) (*Manifest, error) {
	m, err := ReadManifest(ctx, folder)
	if err != nil {
		return nil, nil //nolint:nilerr,nilnil // Whatever it is, it is no output of ours.
	}
	if !exists(storage.Join(folder, SuccessName)) {
		return nil, fault.NoInput.Errorf("%s is unfinished: it has no %s", folder, SuccessName)
	}
	for _, file := range m.Files {
		if path.Dir(file.Path) == Walks && !exists(storage.Join(folder, file.Path)) {
			return nil, fault.NoInput.Errorf("%s is missing, although %s lists it", storage.Join(folder, file.Path), ManifestName)
		}
	}
	return m, nil
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace
