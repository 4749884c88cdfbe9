package delimited

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// maxTitles is the most rows that can stand above a header.
const maxTitles = 20

// dialect is how one file is written.
type dialect struct {
	separator    byte
	trim         bool     // Whether spaces around fields are padding.
	marks        []byte   // That the sample's comments start with.
	decimalComma bool     // Whether it has a number whose comma can only be a decimal point.
	width        int      // Fields in a row.
	full         bool     // Whether no sampled row has fewer.
	numeric      []bool   // For each column, whether it holds numbers.
	first        []string // The header, or else the first row.
	header       table.Presence
	notices      []string
}

// countTitles returns how many rows stand above the table. Only what cannot be an edge is a title.
func (d *dialect) countTitles(rows []row, hints table.Hints) int {
	if hints.Header == table.No || d.width < 2 {
		return 0
	}
	top := rows[:min(len(rows), maxTitles+1)]
	header := slices.IndexFunc(top, func(r row) bool { return len(r.fields) == d.width && namesEnds(r.fields, hints) })
	if header < 0 && d.separator != text.Blanks {
		header = slices.IndexFunc(top, func(r row) bool { return namesEnds(r.fields, hints) })
	}
	if header >= 0 && !slices.ContainsFunc(rows[:header], func(r row) bool { return d.isEdge(r, rows[header+1:]) }) {
		return header
	}
	// Otherwise titles are what is too short or too long to be a row, above a header that numbers show to be one.
	usual, first := max(2, cells(rows[len(rows)-1])), -1
	for i, r := range top {
		fits := len(r.fields) == d.width && cells(r) >= max(2, usual-1)
		if fits && isAboveNumbers(r, rows[i+1:]) {
			return i
		} else if fits && first < 0 {
			first = i
		}
		if fits && cells(r) >= usual || isNumber(r.fields[0]) || r.fields[0] == `"` || d.isEdge(r, rows[i+1:]) {
			break
		}
	}
	if hints.Header == table.Yes || d.numeric[0] {
		return max(first, 0)
	}
	return 0
}

// isEdge reports whether a row starts with two numbers, or with two ids of which one recurs below.
func (d *dialect) isEdge(r row, below []row) bool {
	if len(r.fields) != d.width || r.fields[0] == "" || r.fields[1] == "" {
		return false
	}
	return isNumber(r.fields[0]) && isNumber(r.fields[1]) || slices.ContainsFunc(below, func(other row) bool {
		return slices.Contains(other.fields, r.fields[0]) || !isNumber(r.fields[1]) && slices.Contains(other.fields, r.fields[1])
	})
}

func cells(r row) (n int) {
	for _, field := range r.fields {
		if field != "" {
			n++
		}
	}
	return n
}

// judge decides whether the first row is a header, and how the rest are written. Whether one of its ids
// recurs, which also makes it data, takes the whole input to tell, and is left to the caller.
func (d *dialect) judge(rows []row, hints table.Hints) {
	first := rows[0]
	data := slices.DeleteFunc(slices.Clone(rows[1:]), func(r row) bool { return slices.Equal(r.fields, first.fields) })
	if hasRowNames(first, data) {
		first.fields = append([]string{""}, first.fields...)
	}
	switch d.first = first.fields; {
	case hints.Header != table.Unknown:
		d.header = hints.Header
	case namesEnds(first.fields, hints):
		d.header = table.Yes
	case len(first.fields) >= d.width && isAboveNumbers(first, data):
		if d.header = table.Yes; slices.ContainsFunc(first.fields, isNumber) {
			d.notices = append(d.notices, fmt.Sprintf("line %d is read as a header; --no-header makes it an edge", first.from.Line+1))
		}
	case slices.ContainsFunc(first.fields, isNumber) || len(first.fields) != d.width || d.width == 1:
		d.header = table.No
	}
	if d.header == table.Yes {
		d.width = len(first.fields)
	} else {
		data = rows
	}
	d.numeric = mostlyNumbers(data, d.width)
	d.full = !slices.ContainsFunc(data[:max(len(data)-1, 0)], func(r row) bool { return len(r.fields) < d.width })
	d.trim = d.header == table.Yes && first.padded || !slices.ContainsFunc(data, func(r row) bool { return !r.padded }) ||
		d.header != table.Yes && 2*countFunc(data, func(r row) bool { return r.padded }) > len(data)
	d.decimalComma = slices.ContainsFunc(data, func(r row) bool {
		return slices.ContainsFunc(r.fields, func(field string) bool {
			return strings.Contains(field, ",") && isNumber(field) && !thousands.MatchString(field)
		})
	})
}

var thousands = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)

func countFunc(rows []row, counts func(row) bool) (n int) {
	for _, r := range rows {
		if counts(r) {
			n++
		}
	}
	return n
}

// hasRowNames reports whether R wrote the rows, each with a quoted number that the header has no name for.
func hasRowNames(header row, data []row) bool {
	return len(data) > 0 && header.from.Text[0] == '"' && !slices.ContainsFunc(header.fields, isNumber) &&
		!slices.ContainsFunc(data, func(r row) bool {
			return len(r.fields) != len(header.fields)+1 || r.from.Text[0] != '"' || !isNumber(r.fields[0])
		})
}

func namesEnds(fields []string, hints table.Hints) bool {
	has := func(names []string) bool {
		return slices.ContainsFunc(fields, func(field string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(field, name) })
		})
	}
	return has(hints.SrcNames) && has(hints.DstNames)
}

// isAboveNumbers reports whether a row has text above a column that holds only numbers.
func isAboveNumbers(r row, below []row) bool {
	numbers, others := countValues(below, len(r.fields))
	for i, field := range r.fields {
		if numbers[i] > 0 && others[i] == 0 && field != "" && !isValue(field, i) {
			return true
		}
	}
	return false
}

// mostlyNumbers lets a column be numeric in spite of a few other values, so that these are reported as
// bad weights, and do not turn the weights off.
func mostlyNumbers(rows []row, width int) []bool {
	numbers, others := countValues(rows, width)
	numeric := make([]bool, width)
	for i := range numeric {
		numeric[i] = numbers[i] > 0 && numbers[i] >= others[i]
	}
	return numeric
}

func countValues(rows []row, width int) (numbers, others []int) {
	numbers, others = make([]int, width), make([]int, width)
	for _, r := range rows {
		for i, field := range r.fields[:min(width, len(r.fields))] {
			switch {
			case field == "" || r.marked && (i > 0 || isRemark(r.from.Text) || isNumber(field[1:])):
			case isValue(field, i):
				numbers[i]++
			default:
				others[i]++
			}
		}
	}
	return numbers, others
}

// isValue also takes words like "NaN" for numbers, except in the first two columns, where they are names.
func isValue(field string, column int) bool {
	if column < 2 || len(field) > len("-Infinity") || isNumber(field) {
		return isNumber(field)
	}
	_, err := strconv.ParseFloat(field, 64)
	return err == nil
}

var number = regexp.MustCompile(`^[-+]?(\d+[.,]?\d*|[.,]\d+|\d{1,3}([.,'\xa0\x{202f}]\d{3})+([.,]\d+)?)([eE][-+]?\d+)?$`)

func isNumber(field string) bool {
	rest := strings.TrimLeft(field, "0123456789")
	return field != "" && (rest == "" || strings.IndexAny(rest, "+-.,eE'\u00a0\u202f") == 0 && number.MatchString(field))
}
