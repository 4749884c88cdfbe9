// Package export writes an embedding table in the formats of other tools.
package export

import (
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Format is a kind of file.
type Format string

// The formats. Where one has no place for a node type, an id is written as in "user:7".
const (
	Word2Vec       Format = "word2vec"        // Text: a line with the shape, then an id and its values on each.
	Word2VecBinary Format = "word2vec-binary" // The same with the values as little-endian float32.
	NumPy          Format = "npy"             // A float32 array, and beside it a text file with an id on each line.
	CSV            Format = "csv"
	Arrow          Format = "arrow" // An IPC file, which Feather readers open too.
)

type writer func(ctx context.Context, out io.Writer, t vectortable.Table) error

var formats = map[Format]struct {
	extensions []string
	separators string // The characters that end an id, if ids are written bare.
	write      writer
}{
	Word2Vec:       {[]string{".txt", ".vec", ".w2v", ".emb", ".emd"}, " \t\n\v\f\r\x00", writeWord2Vec},
	Word2VecBinary: {[]string{".bin"}, " \t\n\v\f\r\x00", writeWord2VecBinary},
	NumPy:          {[]string{".npy"}, "\n\v\f\r\x00\x1c\x1d\x1e\u0085\u2028\u2029", writeArray}, // Where Python ends a line.
	CSV:            {[]string{".csv"}, "", writeCSV},
	Arrow:          {[]string{".arrow", ".feather", ".ipc"}, "", writeArrow},
}

// Formats lists the names of the formats.
func Formats() (names []string) {
	for _, format := range slices.Sorted(maps.Keys(formats)) {
		names = append(names, string(format))
	}
	return names
}

// Choose checks a format or, if that is empty, finds it from the extension of a file.
func Choose(format Format, file string) (Format, error) {
	for name, f := range formats {
		if name == format || format == "" && slices.Contains(f.extensions, strings.ToLower(path.Ext(file))) {
			return name, nil
		}
	}
	if format == "" {
		return "", fault.Usage.Errorf("the name %s does not say which format to write; --to takes %s", file, strings.Join(Formats(), ", "))
	}
	return "", fault.Usage.Errorf("the format must be one of %s, not %q", strings.Join(Formats(), ", "), format)
}

// Files returns the paths that [Write] writes.
func Files(format Format, file string) []string {
	if format == NumPy {
		return []string{file, strings.TrimSuffix(file, ".npy") + ".ids.txt"}
	}
	return []string{file}
}

// Write stores a table. If the format cannot hold one of its ids, it says which and writes nothing.
func Write(ctx context.Context, file string, format Format, t vectortable.Table) error {
	format, err := Choose(format, file)
	if err != nil {
		return err
	}
	if err := checkIDs(format, t.IDs); err != nil {
		return err
	}
	if format == NumPy { // An old array must never stand beside new ids.
		if err := storage.Remove(ctx, file); err != nil {
			return err
		}
		if _, err := storage.Write(ctx, Files(format, file)[1], func(out io.Writer) error { return writeIDs(ctx, out, t) }); err != nil {
			return err
		}
	}
	_, err = storage.Write(ctx, file, func(out io.Writer) error { return formats[format].write(ctx, out, t) })
	return err
}

func checkIDs(format Format, column ids.Column) error {
	separators, spelled := formats[format].separators, map[string]bool{}
	for i := 0; separators != "" && column.Type() == ids.String && i < column.Len(); i++ {
		id := column.Text(i)
		if at := strings.IndexAny(id, separators); at >= 0 {
			return fault.BadData.Errorf("%s cannot hold the id %s, as %q would end it; csv and arrow can",
				format, table.Quote([]byte(id)), []rune(id[at:])[0])
		}
		if column.HasNodeTypes() && strings.Count(id, ":") > 1 {
			if spelled[id] {
				return fault.BadData.Errorf("%s would give two nodes the id %s; csv and arrow keep their types apart",
					format, table.Quote([]byte(id)))
			}
			spelled[id] = true
		}
	}
	return nil
}
