package edgetable

import (
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/internal/adjlist"
	"github.com/walkbeam/walkbeam/io/internal/arrowipc"
	"github.com/walkbeam/walkbeam/io/internal/delimited"
	"github.com/walkbeam/walkbeam/io/internal/gml"
	"github.com/walkbeam/walkbeam/io/internal/graphml"
	"github.com/walkbeam/walkbeam/io/internal/jsonlines"
	"github.com/walkbeam/walkbeam/io/internal/konect"
	"github.com/walkbeam/walkbeam/io/internal/matrixmarket"
	"github.com/walkbeam/walkbeam/io/internal/networkx"
	"github.com/walkbeam/walkbeam/io/internal/ntriples"
	"github.com/walkbeam/walkbeam/io/internal/pajek"
	"github.com/walkbeam/walkbeam/io/internal/parquetfile"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

var formats = map[string]table.Format{
	"parquet":  parquetfile.Format{},
	"arrow":    arrowipc.Format{},
	"text":     delimited.Format{},
	"csv":      delimited.Format{Separators: ",;"},
	"tsv":      delimited.Format{Separators: "\t"},
	"jsonl":    jsonlines.Format{},
	"konect":   konect.Format{},
	"networkx": networkx.Format,
	"adjlist":  adjlist.Format{},
	"mtx":      matrixmarket.Format{},
	"graphml":  graphml.Format,
	"gml":      gml.Format,
	"pajek":    pajek.Format,
	"ntriples": ntriples.Format{},
}

// textFormats are told from plain delimited text by how they start, or else by their extensions.
var textFormats = []struct {
	name       string
	matches    func(start []byte) bool
	extensions []string
}{
	{"mtx", matrixmarket.Matches, []string{".mtx"}},
	{"konect", konect.Matches, nil},
	{"graphml", graphml.Matches, []string{".graphml"}},
	{"gml", gml.Matches, []string{".gml"}},
	{"pajek", pajek.Matches, nil},
	{"jsonl", jsonlines.Matches, []string{".jsonl", ".ndjson"}},
	{"ntriples", ntriples.Matches, []string{".nt", ".nq"}},
	{"networkx", networkx.Matches, nil},
	{"adjlist", adjlist.Matches, []string{".adjlist", ".adj"}},
}

// Formats lists the names of the formats.
func Formats() []string { return slices.Sorted(maps.Keys(formats)) }

// Detect returns the format that a file is in.
func Detect(ctx context.Context, path string) (table.Format, error) {
	name, err := detectFormat(ctx, path)
	return formats[name], err
}

// detectFormat goes by a file's first bytes, since part files often have no extension.
func detectFormat(ctx context.Context, path string) (string, error) {
	f, err := storage.Open(ctx, path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, 8))
	// In Parquet a Thrift field follows the magic, whose first byte is not printable.
	if len(start) > len(parquetfile.Magic) && strings.HasPrefix(string(start), parquetfile.Magic) && start[len(parquetfile.Magic)] < ' ' ||
		strings.HasSuffix(strings.ToLower(path), ".parquet") {
		return "parquet", err
	}
	if arrowipc.Detect(start) {
		return "arrow", err
	}
	return detectText(ctx, path)
}

func detectText(ctx context.Context, file string) (string, error) {
	start, err := text.Start(ctx, file)
	if err != nil {
		return "", err
	}
	name, byName := strings.ToLower(file), "text"
	for _, compression := range []string{".gz", ".zst", ".bz2"} {
		name = strings.TrimSuffix(name, compression)
	}
	for _, format := range textFormats {
		if format.matches(start) {
			return format.name, nil
		} else if slices.Contains(format.extensions, path.Ext(name)) {
			byName = format.name
		}
	}
	return byName, nil
}
