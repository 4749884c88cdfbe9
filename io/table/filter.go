package table

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/walkbeam/walkbeam/io/fault"
)

// Bounds is what is known of a column's values without reading them. The zero value knows nothing.
type Bounds struct {
	Low, High         *Column // Each has one row, or is nil. No value lies outside them.
	NoNulls, AllNulls bool
}

// Between returns the bounds from low to high. An end that is nil, or no value of the field, is left open.
func (f Field) Between(low, high Value) Bounds {
	end := func(value Value) *Column {
		if c, err := f.Repeat(value, 1); err == nil && value != nil {
			return &c
		}
		return nil
	}
	return Bounds{Low: end(low), High: end(high)}
}

// Only returns the bounds of a column that has one value in every row.
func (f Field) Only(value Value) Bounds {
	if value == nil || f.Kind == Text && len(value) == 0 {
		return Bounds{AllNulls: true}
	}
	b := f.Between(value, value)
	b.NoNulls = true
	return b
}

// Excludes reports whether it is certain that no value within b passes.
func (c *Comparison) Excludes(b Bounds) bool {
	switch {
	case c.Operator == IsNull:
		return b.NoNulls
	case b.AllNulls:
		return true
	case c.Operator == IsNotNull || b.Low == nil || b.High == nil:
		return false
	}
	low, high, known := c.span(b)
	for o := low; known && o <= high; o++ {
		if c.Operator.accepts(o) {
			return false
		}
	}
	return known && low <= high
}

// span returns how the ends of b relate to the literal, if the values between them relate in between.
func (c *Comparison) span(b Bounds) (low, high order, known bool) {
	kind := b.Low.Kind
	if isText := kind == String || kind == Text; isText && !bytes.Equal(b.Low.At(0), b.High.At(0)) {
		// Strings are bounded by their bytes, and the wide numbers that are held as text by their size.
		if kind == String && c.isTime {
			return c.spanOfDates(b.Low.At(0), b.High.At(0))
		}
		if byBytes := c.number == nil && !c.isTime; byBytes != (kind == String) {
			return 0, 0, false
		}
	}
	low, lowErr := c.compare(b.Low, 0)
	high, highErr := c.compare(b.High, 0)
	return low, high, lowErr == nil && highErr == nil && (low == high || high < different)
}

// spanOfDates is span for strings. A time that sorts between two dates may lie outside them by its zone.
func (c *Comparison) spanOfDates(first, last []byte) (low, high order, known bool) {
	const widestZone = 14 * time.Hour
	from, fromErr := time.Parse(time.DateOnly, string(first))
	to, toErr := time.Parse(time.DateOnly, string(last))
	return order(from.Add(-widestZone).Compare(c.time)), order(to.Add(widestZone).Compare(c.time)), fromErr == nil && toErr == nil
}

// Filter is the conditions that a row must all pass, each with the index of its column.
type Filter []struct {
	*Comparison
	Index int
}

// NewFilter finds the columns of conditions among the fields of the file or table at path.
func NewFilter(path string, conditions []Condition, fields []Field) (Filter, error) {
	filter := make(Filter, len(conditions))
	for i, condition := range conditions {
		index, err := findColumn(path, condition.Column, fields)
		if err != nil {
			return nil, err
		}
		if filter[i].Comparison, err = condition.On(fields[index]); err != nil {
			return nil, fault.Usage.Errorf("%s: %w", path, err)
		}
		filter[i].Index = index
	}
	return filter, nil
}

func findColumn(path, name string, fields []Field) (int, error) {
	var exact, folded []int
	var names []string
	for i, field := range fields {
		if field.Name == name {
			exact = append(exact, i)
		} else if strings.EqualFold(field.Name, name) {
			folded = append(folded, i)
		}
		if field.Name != "" {
			names = append(names, Quote([]byte(field.Name)))
		}
	}
	if exact == nil {
		exact = folded
	}
	switch position, err := strconv.Atoi(name); {
	case len(exact) == 1:
		return exact[0], nil
	case len(exact) > 1:
		return 0, fault.BadData.Errorf("%s: two columns are named %q; give --where the position of one", path, name)
	case err == nil && position >= 1 && position <= len(fields):
		return position - 1, nil
	case len(names) == 0:
		return 0, fault.BadData.Errorf("%s: no column %q, which --where names; its %d columns have no names, only positions from 1",
			path, name, len(fields))
	}
	const most = 20
	if len(names) > most {
		names = append(names[:most], "and more")
	}
	return 0, fault.BadData.Errorf("%s: no column %q, which --where names; the columns are %s", path, name, strings.Join(slices.Compact(names), ", "))
}

// Excludes reports whether it is certain that no row passes, given the bounds of each column.
func (f Filter) Excludes(bounds func(column int) Bounds) bool {
	for _, each := range f {
		if each.Excludes(bounds(each.Index)) {
			return true
		}
	}
	return false
}
