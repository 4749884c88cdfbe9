package table

import (
	"context"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/model/ids"
)

// CheckIDs reports a column whose type cannot hold ids.
func (f Field) CheckIDs(path string) error {
	if f.Kind == Int || f.Kind == String || f.Kind == Text || f.Kind == Date {
		return nil
	}
	return fault.BadData.Errorf("%s: column %q has type %s, but ids must be integers or strings", path, f.Name, f.Type)
}

// CheckWeights reports a column whose type cannot hold weights.
func (f Field) CheckWeights(path string) error {
	if f.Kind == Int || f.Kind == Float || f.Kind == String || f.Kind == Text {
		return nil
	}
	return fault.BadData.Errorf("%s: column %q has type %s, but weights must be numbers", path, f.Name, f.Type)
}

// IDs returns the column's values as ids, using the memory of scratch if they need converting.
//
// Untyped text gives integers if every value is one, and a declared type is kept, unless pinned
// says otherwise. For each value that is no id, reject is called with the cause; what stands in its
// place in the result means nothing, and has no say in the type.
func (c *Column) IDs(pinned ids.Type, scratch *ids.Column, reject func(i int, cause string)) ids.Column {
	if c.Kind == Date {
		c = c.spellDates()
	}
	for i, null := range c.Nulls {
		if null {
			reject(i, "the id is null")
		}
	}
	if c.Kind == Int {
		if pinned == ids.String {
			return c.AsStrings()
		}
		return c.Column
	}
	for i := range c.Len() {
		if c.Offsets[i] == c.Offsets[i+1] && !c.IsNull(i) {
			reject(i, "the id is empty")
		}
	}
	if pinned == ids.Int64 || pinned == "" && c.Kind == Text {
		if c.parseInts(scratch, pinned == ids.Int64, reject) {
			return *scratch
		}
	}
	c.checkUTF8(reject)
	return c.Column
}

// spellDates gives dates the ids that they have in text and in the names of partitions.
func (c *Column) spellDates() *Column {
	spelled := &Column{Kind: String, Column: ids.Strings(), Nulls: c.Nulls}
	var text []byte
	for _, day := range c.Ints {
		text = Field{Kind: Date}.Instant(day).AppendFormat(text[:0], time.DateOnly)
		spelled.AppendString(text)
	}
	return spelled
}

func (c *Column) parseInts(ints *ids.Column, insist bool, reject func(int, string)) bool {
	ints.Reset(ids.Int64)
	for i := range c.Len() {
		text := c.At(i)
		id, ok := ids.ParseInt(text)
		if !ok && len(text) > 0 {
			if !insist {
				return false
			}
			reject(i, Quote(text)+" is not an int64 in plain decimal, which --id-type asks for")
		}
		ints.Ints = append(ints.Ints, id)
	}
	return true
}

// checkUTF8 rejects what a Parquet string column must not hold.
func (c *Column) checkUTF8(reject func(int, string)) {
	valid := utf8.Valid(c.Bytes[c.Offsets[0]:c.Offsets[c.Len()]])
	for i := range c.Len() {
		if id := c.At(i); len(id) > 0 && (!valid || !utf8.RuneStart(id[0])) && !utf8.Valid(id) {
			reject(i, Quote(id)+" is not UTF-8 text")
		}
	}
}

// Quote shows a value from a file in a message: escaped, and cut short if it is long.
func Quote(value []byte) string {
	const most = 80
	if len(value) > most {
		return fmt.Sprintf("%q...", value[:most])
	}
	return strconv.Quote(string(value))
}

// BadRows counts the rows that were skipped, up to the number that the user allows.
type BadRows struct {
	Count int64
	Last  string // The place and cause of the last one.
}

// Add counts more bad rows. It is an error of kind [fault.BadData] if there are then over limit.
func (b *BadRows) Add(more BadRows, limit int64) error {
	if more.Count > 0 {
		b.Count, b.Last = b.Count+more.Count, more.Last
	}
	switch {
	case b.Count <= limit:
		return nil
	case limit == 0:
		return fault.BadData.Errorf("%s (--max-bad-rows can skip such rows)", b.Last)
	default:
		return fault.BadData.Errorf("%s, which makes more bad rows than the %d that --max-bad-rows allows", b.Last, limit)
	}
}

// ValidateRules reports an id type or a limit on bad rows that a user cannot ask for.
func ValidateRules(pinned ids.Type, maxBadRows int64) error {
	if pinned != "" && pinned != ids.Int64 && pinned != ids.String {
		return fmt.Errorf("id type must be int64 or string, not %q", pinned)
	}
	if maxBadRows < 0 {
		return fmt.Errorf("max bad rows must not be negative, but is %d", maxBadRows)
	}
	return nil
}

// NoteBadRows tells the user how many rows were skipped, if any, and the place and cause of the last.
func NoteBadRows(ctx context.Context, count int64, last string) {
	if count > 0 {
		progress.Notice(ctx, "bad rows skipped: %d; the last was %s", count, last)
	}
}
