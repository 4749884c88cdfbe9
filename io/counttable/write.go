// Package counttable reads and writes tables of anonymous-walk counts: Parquet files with the columns
// id, pattern, count and probability.
package counttable

import (
	"context"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/anonymous"
	"github.com/walkbeam/walkbeam/model/ids"
)

type row[ID int64 | string] struct {
	ID          ID      `parquet:"id,dict"`
	Pattern     string  `parquet:"pattern,dict"`
	Count       int64   `parquet:"count,dict"`
	Probability float64 `parquet:"probability,plain"`
}

// Write stores one file with the tally of each of graphs. A pattern that was never seen has no row.
func Write(ctx context.Context, path string, graphs ids.Column, tallies []anonymous.Tally, params anonymous.Params) error {
	_, err := storage.Write(ctx, path, func(w io.Writer) error {
		if graphs.Type() == ids.String {
			return writeRows(w, graphs.Text, tallies, params)
		}
		return writeRows(w, func(i int) int64 { return graphs.Ints[i] }, tallies, params)
	})
	return err
}

func writeRows[ID int64 | string](w io.Writer, idOf func(int) ID, tallies []anonymous.Tally, params anonymous.Params) error {
	const batchRows = 1 << 12
	writer := parquet.NewGenericWriter[row[ID]](w, parquet.DataPageVersion(1))
	names, samples := make([]string, anonymous.Patterns(params.Length)), params.Samples()
	var rows []row[ID]
	for i, tally := range tallies {
		id := idOf(i)
		for pattern, value := range tally.Values {
			if value == 0 {
				continue
			}
			if names[pattern] == "" {
				names[pattern] = anonymous.Name(params.Length, pattern)
			}
			rows = append(rows, row[ID]{id, names[pattern], tally.Count(pattern, samples), tally.Probability(pattern, samples)})
		}
		if len(rows) >= batchRows || i == len(tallies)-1 {
			if _, err := writer.Write(rows); err != nil {
				return errors.Join(err, writer.Close())
			}
			rows = rows[:0]
		}
	}
	return writer.Close()
}
