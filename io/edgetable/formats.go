package edgetable

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/arrowipc"
	"github.com/walkbeam/walkbeam/io/delimited"
	"github.com/walkbeam/walkbeam/io/parquetfile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

var formats = map[string]table.Format{
	"parquet": parquetfile.Format{},
	"arrow":   arrowipc.Format{},
	"text":    delimited.Format{},
	"csv":     delimited.Format{Separators: ",;"},
	"tsv":     delimited.Format{Separators: "\t"},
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
	return "text", err
}
