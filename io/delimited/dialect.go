package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// A file's dialect is judged from its first lines: this many that are not comments, or this much text.
const (
	sampleLines = 500
	sampleBytes = 1 << 20
	titleLines  = 20 // The most that can stand above a header.
)

// usualSeparators are in order of preference. The comma is late since decimal commas look like it.
const usualSeparators = "\t;|, "

// dialect is how one file is written.
type dialect struct {
	separator byte
	trim      bool
	width     int      // Fields in a row.
	numeric   []bool   // For each column, whether the sampled data are all numbers.
	first     []string // The header, or else the first row.
	header    table.Presence
	firstLine int64 // Where first is. Earlier lines are comments or titles.
	titles    int
}

type row struct {
	line   int64
	fields []string
	marked bool // Whether it starts as a comment does.
	remark bool // And a blank or a second mark follows.
	padded bool
}

// sniff works out the dialect from the start of a file. It returns nil for a file with no rows.
func sniff(r io.Reader, separators string, hints table.Hints) (*dialect, error) {
	sample, err := readSample(r)
	if err != nil {
		return nil, err
	}
	var best []row
	d, bestFit := new(dialect), -1.0
	for _, separator := range []byte(separators) {
		rows := parseSample(sample, separator)
		if width, fit := fitOf(rows, hints); fit > bestFit {
			best, bestFit, d.separator, d.width = rows, fit, separator, width
		}
	}
	rows := d.dropPreamble(best, hints)
	if len(rows) == 0 {
		return nil, nil
	}
	if d.width < 2 {
		return nil, fmt.Errorf("line %d: found one column, and edges need two, separated by commas, tabs, semicolons, bars or spaces", rows[0].line)
	}
	d.first, d.firstLine = rows[0].fields, rows[0].line
	below := slices.DeleteFunc(rows[1:], func(r row) bool { return r.marked || slices.Equal(r.fields, d.first) })
	d.judgeHeader(below, hints)
	d.trim = d.header == table.Yes && rows[0].padded ||
		len(below) > 0 && !slices.ContainsFunc(below, func(r row) bool { return !r.padded }) ||
		len(below) == 0 && rows[0].padded
	return d, nil
}

func readSample(r io.Reader) ([]byte, error) {
	var sample []byte
	lines := text.NewLines(r)
	for rows := 0; rows < sampleLines && (len(sample) < sampleBytes || rows < 2); {
		line, ok := lines.Next()
		if !ok {
			break
		}
		if len(sample) > text.MaxLineBytes {
			return nil, fmt.Errorf("no rows in the first %d MiB", text.MaxLineBytes>>20)
		}
		if sample = append(append(sample, line...), '\n'); len(line) > 0 && !isRemark(line) {
			rows++
		}
	}
	if bytes.IndexByte(sample, 0) >= 0 {
		return nil, errors.New("not Parquet, nor text in UTF-8 or with a byte-order mark")
	}
	return sample, lines.Err()
}

func isMarked(line []byte) bool { return line[0] == '#' || line[0] == '%' }

// isRemark reports whether a line is a comment by its look alone: "# text", but not "#tag".
func isRemark(line []byte) bool {
	return isMarked(line) && (len(line) == 1 || line[1] == ' ' || line[1] == '\t' || line[1] == line[0])
}

func parseSample(sample []byte, separator byte) (rows []row) {
	for r := newRecords(bytes.NewReader(sample), separator, true); r.next(); {
		each := row{line: r.line, marked: isMarked(r.raw), remark: isRemark(r.raw)}
		if each.marked {
			r.splitPlain()
		} else if r.split() != nil {
			r.fields = append(r.fields[:0], []byte("unreadable")) // Counts against this separator.
		}
		for _, field := range r.fields {
			each.fields = append(each.fields, string(field))
		}
		if each.padded = r.padded; filled(each.fields) > 0 {
			rows = append(rows, each)
		}
	}
	return rows
}

// fitOf returns the commonest number of fields, and how well the separator suits the rows: the share
// that have that many, and more if a row names both ends.
func fitOf(rows []row, hints table.Hints) (width int, fit float64) {
	counts, total, named := map[int]int{}, 0, 0.0
	for _, r := range rows {
		if total < titleLines && namesEnds(r.fields, hints) {
			named = 1
		}
		if r.remark {
			continue
		}
		total++
		if n := len(r.fields); n > 1 {
			if counts[n]++; counts[n] > counts[width] {
				width = n
			}
		}
	}
	return width, named + float64(counts[width])/float64(max(total, 1))
}

func namesEnds(fields []string, hints table.Hints) bool {
	has := func(names []string) bool {
		return slices.ContainsFunc(fields, func(field string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(field, name) })
		})
	}
	return has(hints.SrcNames) && has(hints.DstNames)
}

// dropPreamble returns the rows from the header or the first data on.
func (d *dialect) dropPreamble(rows []row, hints table.Hints) []row {
	for len(rows) > 0 && rows[0].marked {
		r := &rows[0]
		names := slices.Clone(r.fields)
		if names[0] = strings.TrimLeft(names[0], "#% "); names[0] == "" {
			names = names[1:]
		}
		if hints.Header != table.No && len(names) == d.width && (len(rows) == 1 || !rows[1].remark) &&
			(namesEnds(names, hints) || hints.Header == table.Yes && !r.remark) {
			r.fields, r.padded = names, false // A header may be written as a comment.
			return rows
		}
		if !r.remark && len(r.fields) == d.width {
			break
		}
		rows = rows[1:]
	}
	if hints.Header == table.No {
		return rows
	}
	// Titles have fewer or more cells than the header, and are only skipped where one follows.
	for i, r := range rows[:min(len(rows), titleLines)] {
		cells := len(slices.DeleteFunc(slices.Clone(r.fields), func(field string) bool { return field == "" }))
		named := namesEnds(r.fields, hints)
		if !named && (cells < 2 || len(r.fields) != d.width || r.remark) {
			continue
		}
		if named || hints.Header == table.Yes || aboveNumbers(r.fields, numericColumns(rows[i+1:], d.width)) {
			d.titles = i
			return rows[i:]
		}
		break
	}
	return rows
}

// judgeHeader decides whether the first row is a header. Whether one of its ids recurs, which also
// makes it data, takes the whole input to tell, and is left to the caller.
func (d *dialect) judgeHeader(below []row, hints table.Hints) {
	d.numeric = numericColumns(below, len(d.first))
	switch {
	case hints.Header != table.Unknown:
		d.header = hints.Header
	case namesEnds(d.first, hints) || aboveNumbers(d.first, d.numeric):
		d.header = table.Yes
	case slices.ContainsFunc(d.first, isNumber):
		d.header = table.No
	}
	if d.header == table.Yes {
		d.width = len(d.first)
	} else {
		d.numeric = numericColumns(append(below, row{fields: d.first}), d.width)
	}
}

func aboveNumbers(first []string, numeric []bool) bool {
	for i, field := range first[:min(len(first), len(numeric))] {
		if numeric[i] && field != "" && !isNumber(field) {
			return true
		}
	}
	return false
}

func numericColumns(rows []row, width int) []bool {
	numbers, others := make([]bool, width), make([]bool, width)
	for _, r := range rows {
		for i, field := range r.fields[:min(width, len(r.fields))] {
			if field != "" && !r.remark {
				numbers[i], others[i] = true, others[i] || !isNumber(field)
			}
		}
	}
	for i := range numbers {
		numbers[i] = numbers[i] && !others[i]
	}
	return numbers
}

// isNumber leaves out the words that Go reads as numbers, such as "nan" and "inf", which are names too.
func isNumber(field string) bool {
	_, err := strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
	return (err == nil || errors.Is(err, strconv.ErrRange)) && strings.Trim(field, "0123456789+-.,eE") == ""
}
