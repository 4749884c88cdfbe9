package resulttable

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Parts is a table in pieces with the same columns, of which only one need be in memory.
type Parts = iter.Seq2[Table, error]

// Whole returns t as its only part.
func (t Table) Whole() Parts { return func(yield func(Table, error) bool) { yield(t, nil) } }

// WriteText prints a table in aligned columns.
func WriteText(out io.Writer, parts Parts) error {
	buffered := bufio.NewWriter(out)
	w, headed := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0), false
	for t, err := range parts {
		if err != nil {
			return err
		}
		cells := make([]string, len(t))
		for row := -1; row < t.Rows(); row++ {
			for i := range t {
				if cells[i] = t[i].Name; row >= 0 {
					cells[i] = t[i].cell(row)
				}
			}
			if row >= 0 || !headed {
				fmt.Fprintln(w, strings.Join(cells, "\t"))
			}
		}
		if headed = true; w.Flush() != nil {
			break
		}
	}
	return buffered.Flush()
}

func (c *Column) cell(i int) string {
	if c.Floats != nil {
		return strconv.FormatFloat(float64(c.Floats[i]), 'f', 4, 32)
	}
	return Printable(c.Text(i))
}

// Printable returns text, in quotes and escaped if a terminal would hide or obey some of it.
func Printable(text string) string {
	if text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// WriteJSON prints one object: the entries of summary, and under name an object for each row.
func WriteJSON(out io.Writer, summary map[string]any, name string, parts Parts) error {
	w := bufio.NewWriter(out)
	if len(summary) == 0 {
		fmt.Fprintf(w, "{\n  %q: [", name)
	} else if encoded, err := json.MarshalIndent(summary, "", "  "); err != nil {
		return err
	} else {
		fmt.Fprintf(w, "%s,\n  %q: [", bytes.TrimSuffix(encoded, []byte("\n}")), name)
	}
	separator := ""
	for t, err := range parts {
		if err != nil {
			return err
		}
		entries := make([]string, len(t))
		for row := range t.Rows() {
			for i := range t {
				value, err := json.Marshal(t[i].Value(row))
				if err != nil {
					return err
				}
				entries[i] = `"` + t[i].Name + `": ` + string(value)
			}
			if _, err := fmt.Fprintf(w, "%s\n    {%s}", separator, strings.Join(entries, ", ")); err != nil {
				return err
			}
			separator = ","
		}
	}
	fmt.Fprint(w, "\n  ]\n}\n")
	return w.Flush()
}
