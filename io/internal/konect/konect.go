// Package konect reads the edge lists of the KONECT collection, whose first line says what kind of
// network follows, as in "% asym posweighted".
package konect

import (
	"context"
	"regexp"

	"github.com/walkbeam/walkbeam/io/internal/delimited"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// Format implements [table.Format].
type Format struct{}

var (
	banner = regexp.MustCompile(`^\s*%[ \t]*(sym|asym|bip)([ \t]+\w+)?[ \t]*[\r\n]`)
	rows   = delimited.Format{Separators: " "}
)

// Matches reports whether a file that starts so is KONECT's.
func Matches(start []byte) bool { return banner.Match(start) }

// Describe implements [table.Format].
func (Format) Describe(ctx context.Context, path string, _ table.Hints) (table.Layout, error) {
	layout, err := rows.Describe(ctx, path, table.Hints{Header: table.No})
	if err != nil {
		return layout, err
	}
	start, err := text.Start(ctx, path)
	if kind := banner.FindSubmatch(start); kind != nil {
		switch layout.Directed = table.No; string(kind[1]) {
		case "asym":
			layout.Directed = table.Yes
		case "bip": // Each side is numbered from one.
			layout.NodeTypes = [2]string{"left", "right"}
		}
	}
	return layout, err
}

// Scan implements [table.Format].
func (Format) Scan(
	ctx context.Context, path string, _ table.Hints, part table.Part, columns []int, yield func(*table.Batch) error,
) error {
	return rows.Scan(ctx, path, table.Hints{Header: table.No}, part, columns, yield)
}
