package export

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/ids"
)

// writeRows writes a header, and then what spell appends for each row. Rows are spelled on all cores.
func writeRows(ctx context.Context, out io.Writer, t vectortable.Table, header string, spell func(text []byte, row int) []byte) error {
	if _, err := io.WriteString(out, header); err != nil {
		return err
	}
	const valuesAtOnce = 1 << 16
	size, texts := 1+valuesAtOnce/t.Matrix.Dim, make([][]byte, 4*parallel.Workers())
	for first := 0; first < t.IDs.Len(); first += size * len(texts) {
		count := min(size*len(texts), t.IDs.Len()-first)
		err := parallel.Ranges(ctx, count, size, func(_, from, to int) {
			text := texts[from/size][:0]
			for row := from; row < to; row++ {
				text = spell(text, first+row)
			}
			texts[from/size] = text
		})
		for i := 0; err == nil && i*size < count; i++ {
			_, err = out.Write(texts[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// appendValues ends a line with the shortest decimals that read back as the same float32.
func appendValues(text []byte, values []float32, separator byte) []byte {
	for _, value := range values {
		text = strconv.AppendFloat(append(text, separator), float64(value), 'g', -1, 32)
	}
	return append(text, '\n')
}

func shape(t vectortable.Table) string { return fmt.Sprintln(t.Matrix.Rows(), t.Matrix.Dim) }

func writeWord2Vec(ctx context.Context, out io.Writer, t vectortable.Table) error {
	return writeRows(ctx, out, t, shape(t), func(text []byte, row int) []byte {
		return appendValues(append(text, t.IDs.Text(row)...), t.Matrix.Row(row), ' ')
	})
}

func writeIDs(ctx context.Context, out io.Writer, t vectortable.Table) error {
	return writeRows(ctx, out, t, "", func(text []byte, row int) []byte { return append(append(text, t.IDs.Text(row)...), '\n') })
}

// formula matches what a spreadsheet would compute, with or without apostrophes before it. So dropping
// the first apostrophe of each cell that matches gives the ids back.
var formula = regexp.MustCompile(`^'*(\s*[=+\-@]|[\t\r])`)

func appendCell(text []byte, column *ids.Column, row int) []byte {
	cell := column.Text(row)
	if column.Type() == ids.Int64 {
		return append(text, cell...)
	}
	if text = append(text, '"'); formula.MatchString(cell) { // Always quoted, for readers that split at ; or a tab.
		text = append(text, '\'')
	}
	return append(append(text, strings.ReplaceAll(cell, `"`, `""`)...), '"')
}

func writeCSV(ctx context.Context, out io.Writer, t vectortable.Table) error {
	nodeTypes, plain := t.IDs.Split()
	header := []byte("id")
	if t.IDs.HasNodeTypes() {
		header = append(header, ",type"...)
	}
	for i := range t.Matrix.Dim {
		header = fmt.Append(header, ",v", i)
	}
	for row := 0; plain.Type() == ids.String && row < plain.Len(); row++ {
		if formula.Match(plain.At(row)) {
			progress.Notice(ctx, "ids that a spreadsheet would compute, such as %q, are written with an apostrophe before them",
				plain.At(row))
			break
		}
	}
	return writeRows(ctx, out, t, string(header)+"\n", func(text []byte, row int) []byte {
		if text = appendCell(text, &plain, row); t.IDs.HasNodeTypes() {
			text = appendCell(append(text, ','), &nodeTypes, row)
		}
		return appendValues(text, t.Matrix.Row(row), ',')
	})
}
