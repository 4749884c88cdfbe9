// Package edgetable reads tables of edges: it finds each file's format and columns, and checks the rows.
package edgetable

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/delimited"
	"github.com/walkbeam/walkbeam/io/parquetfile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// NoWeight as [Options.Weight] reads the edges without weights.
const NoWeight = "none"

// Options says how to read edges. The zero value finds everything out from the files.
type Options struct {
	// Src, Dst and Weight are each a column's name, in any letter case, or its position from 1.
	Src    string `json:"src,omitempty"`
	Dst    string `json:"dst,omitempty"`
	Weight string `json:"weight,omitempty"`

	Format     string         `json:"format,omitempty"`  // One of [Formats].
	Header     table.Presence `json:"header,omitempty"`  // Whether text files have one.
	IDType     ids.Type       `json:"id_type,omitempty"` // Pins the type of ids.
	MaxBadRows int64          `json:"max_bad_rows"`      // How many may be skipped.
}

// Validate reports an option that is out of range.
func (o Options) Validate() error {
	if _, known := formats[o.Format]; !known && o.Format != "" {
		return fmt.Errorf("format must be one of %s, not %q", strings.Join(Formats(), ", "), o.Format)
	}
	return table.ValidateRules(o.IDType, o.MaxBadRows)
}

var formats = map[string]table.Format{
	"parquet": parquetfile.Format{},
	"text":    delimited.Format{},
	"csv":     delimited.Format{Separators: ",;"},
	"tsv":     delimited.Format{Separators: "\t"},
}

// Formats lists the names of the formats.
func Formats() []string { return slices.Sorted(maps.Keys(formats)) }

// detectFormat goes by a file's first bytes, since part files often have no extension.
func detectFormat(ctx context.Context, path string) (string, error) {
	f, err := storage.Open(ctx, path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, int64(len(parquetfile.Magic))+1))
	// In Parquet a Thrift field follows the magic, whose first byte is not printable.
	if len(start) > len(parquetfile.Magic) && strings.HasPrefix(string(start), parquetfile.Magic) && start[len(start)-1] < ' ' ||
		strings.HasSuffix(strings.ToLower(path), ".parquet") {
		return "parquet", err
	}
	return "text", err
}
