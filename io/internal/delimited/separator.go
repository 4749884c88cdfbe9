package delimited

import (
	"bytes"
	"errors"
	"slices"

	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// A file's dialect is judged from this many rows at its start, not counting comments.
const sampleRows = 500

// usualSeparators are in order of preference. The comma is late since decimal commas look like it.
const usualSeparators = "\t;|, "

// row is a row of the sample that is not empty.
type row struct {
	from, to text.Block // The sample before and after it is read.
	fields   []string
	marked   bool // Whether it starts as a comment does.
	padded   bool
}

// chooseSeparator sets the separator and the width, and returns the rows as they then read.
func (d *dialect) chooseSeparator(sample text.Block, separators string, hints table.Hints) (best []row) {
	if rest := sample; len(rest.Text) > 0 { // Excel takes the separator from such a first line.
		line := bytes.Trim(rest.Next(), `"`)
		if named, ok := bytes.CutPrefix(line, []byte("sep=")); ok && len(named) == 1 {
			sample, separators = rest, string(named)
		}
	}
	bestFit := -1.0
	for i, separator := range []byte(separators) {
		if i > 0 && bytes.IndexByte(sample.Text, separator) < 0 {
			continue
		}
		rows := splitSample(sample, separator)
		if len(rows) > 0 && len(rows[0].fields) == 1 && namesEnds(rows[0].fields, hints) { // A list, with its header.
			d.separator, d.width = separator, 1
			return rows
		}
		if width, fit := fitOf(rows, hints); fit > bestFit {
			best, bestFit, d.separator, d.width = rows, fit, separator, width
		}
	}
	return best
}

func splitSample(sample text.Block, separator byte) (rows []row) {
	const mostComments = 20 * sampleRows
	s := text.Splitter{Separator: separator, Trim: true}
	for unmarked := 0; len(sample.Text) > 0 && unmarked < sampleRows; {
		r := row{from: sample, marked: isMarked(sample.Text)}
		var err error
		if r.marked {
			err = s.SplitLine(sample.Next())
		} else if err = s.Split(&sample); err != nil {
			if errors.Is(err, text.ErrUnfinished) && unmarked > 1 {
				break
			}
			sample = r.from
			sample.Next()
		}
		r.to, r.padded = sample, s.Padded
		for _, field := range withoutRemark(s.Fields, separator) {
			r.fields = append(r.fields, string(field))
		}
		if err != nil { // The field that could not be read still counts.
			r.fields = append(r.fields, `"`)
		}
		if filled(r.fields) == 0 || r.marked && len(rows) > mostComments && isRemark(r.from.Text) {
			continue
		}
		if rows = append(rows, r); !r.marked {
			unmarked++
		}
	}
	return rows
}

// fitOf returns the commonest number of fields, and how well the separator suits the rows. That is the
// share of rows with that many, and more if one of them is a header or they start with two numbers.
func fitOf(rows []row, hints table.Hints) (width int, fit float64) {
	const headerBonus, numbersBonus = 0.5, 0.001
	if slices.ContainsFunc(rows, func(r row) bool { return !r.marked }) {
		rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.marked })
	}
	counts := map[int]int{}
	for _, r := range rows {
		if n := len(r.fields); n > 1 {
			if counts[n]++; counts[n] > counts[width] {
				width = n
			}
		}
	}
	if width == 0 {
		return 1, 0
	}
	fit = float64(counts[width]) / float64(len(rows))
	isHeader := func(r row) bool { return len(r.fields) == width && namesEnds(r.fields, hints) }
	if slices.ContainsFunc(rows[:min(len(rows), maxTitles+1)], isHeader) {
		fit += headerBonus
	}
	if numeric := mostlyNumbers(rows, 2); numeric[0] && numeric[1] {
		fit += numbersBonus
	}
	return width, fit
}

// filled returns the number of fields up to the last one that is not empty.
func filled[T string | []byte](fields []T) int {
	n := len(fields)
	for n > 0 && len(fields[n-1]) == 0 {
		n--
	}
	return n
}
