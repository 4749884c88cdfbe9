// Package ids holds users' node ids, and gives them the dense numbers that the algorithms work with.
package ids

import (
	"bytes"
	"math"
	"strconv"

	"github.com/zeebo/xxh3"
)

// MaxNodes is the most distinct ids that can be numbered.
const MaxNodes = math.MaxInt32

// Type is the type that ids have in tables.
type Type string

// The id types.
const (
	Int64  Type = "int64"
	String Type = "string"
)

// Wider returns the type that holds ids of both a and b, either of which may be empty.
func Wider(a, b Type) Type {
	if a == "" || b == String {
		return b
	}
	return a
}

// Column is a list of ids of one type, laid out as Arrow's int64 or large string array.
type Column struct {
	Ints    []int64
	Offsets []int64 // String i is Bytes[Offsets[i]:Offsets[i+1]]. Empty in a column of integers.
	Bytes   []byte

	// Inner is the type of the ids within strings that also hold a node type, and otherwise empty.
	Inner Type
}

// Strings returns a column of the given strings.
func Strings(values ...string) Column {
	c := Column{Offsets: make([]int64, 1, len(values)+1)}
	for _, value := range values {
		c.AppendString([]byte(value))
	}
	return c
}

// Type returns how the ids are held. See also [Column.IDType].
func (c *Column) Type() Type {
	if len(c.Offsets) > 0 {
		return String
	}
	return Int64
}

// Len returns the number of ids.
func (c *Column) Len() int { return max(len(c.Ints), len(c.Offsets)-1) }

// At returns the bytes of string i.
func (c *Column) At(i int) []byte { return c.Bytes[c.Offsets[i]:c.Offsets[i+1]] }

// Text returns id i as it would be typed: with a node type, as in "user:7".
func (c *Column) Text(i int) string {
	text := c.appendText(nil, i)
	if c.HasNodeTypes() {
		text[bytes.IndexByte(text, nodeTypeMark)] = ':'
	}
	return string(text)
}

func (c *Column) appendText(text []byte, i int) []byte {
	if c.Type() == String {
		return append(text, c.At(i)...)
	}
	return strconv.AppendInt(text, c.Ints[i], 10)
}

// Slice returns a view of the ids from from up to to.
func (c *Column) Slice(from, to int) Column {
	if c.Type() == String {
		return Column{Offsets: c.Offsets[from : to+1], Bytes: c.Bytes, Inner: c.Inner}
	}
	return Column{Ints: c.Ints[from:to]}
}

// Reset empties the column, keeps its memory and sets its type.
func (c *Column) Reset(t Type) {
	c.Ints, c.Offsets, c.Bytes, c.Inner = c.Ints[:0], c.Offsets[:0], c.Bytes[:0], ""
	if t == String {
		c.Offsets = append(c.Offsets, 0)
	}
}

// AppendString adds an id to a column of strings.
func (c *Column) AppendString(id []byte) {
	c.Bytes = append(c.Bytes, id...)
	c.Offsets = append(c.Offsets, int64(len(c.Bytes)))
}

// Append adds the ids of other. If either column holds strings, the result does.
func (c *Column) Append(other Column) {
	if c.Type() == Int64 && other.Type() == Int64 {
		c.Ints = append(c.Ints, other.Ints...)
		return
	}
	*c, other = c.AsStrings(), other.AsStrings()
	c.Inner = Wider(c.Inner, other.Inner)
	shift := int64(len(c.Bytes)) - other.Offsets[0]
	c.Bytes = append(c.Bytes, other.Bytes[other.Offsets[0]:other.Offsets[other.Len()]]...)
	for _, end := range other.Offsets[1:] {
		c.Offsets = append(c.Offsets, end+shift)
	}
}

// Take returns the ids at the given positions, in the memory of buffer.
func (c *Column) Take(positions []int32, buffer Column) Column {
	buffer.Reset(c.Type())
	if c.Type() == String {
		buffer.Inner = c.Inner
		for _, i := range positions {
			buffer.AppendString(c.At(int(i)))
		}
		return buffer
	}
	for _, i := range positions {
		buffer.Ints = append(buffer.Ints, c.Ints[i])
	}
	return buffer
}

// AsStrings returns the column with any integers written in decimal.
func (c *Column) AsStrings() Column {
	if c.Type() == String {
		return *c
	}
	text := Column{Offsets: make([]int64, 1, len(c.Ints)+1)}
	for _, id := range c.Ints {
		text.Bytes = strconv.AppendInt(text.Bytes, id, 10)
		text.Offsets = append(text.Offsets, int64(len(text.Bytes)))
	}
	return text
}

// ParseInt reads text if it is an int64 spelled the one way that prints back the same: no plus
// sign, leading zero or "-0". Any other spelling is a different id, and must stay a string.
func ParseInt(text []byte) (id int64, ok bool) {
	const maxDigits = 19
	digits, limit := text, uint64(math.MaxInt64)
	negative := len(text) > 1 && text[0] == '-'
	if negative {
		digits, limit = text[1:], limit+1
	}
	if len(digits) == 0 || len(digits) > maxDigits || digits[0] == '0' && len(text) > 1 {
		return 0, false
	}
	var value uint64
	for _, digit := range digits {
		if digit -= '0'; digit > 9 {
			return 0, false
		}
		value = value*10 + uint64(digit)
	}
	if negative {
		return -int64(value), value <= limit
	}
	return int64(value), value <= limit
}

// Hash fingerprints the text of id i, so that 7 and "7" have the same.
func (c *Column) Hash(i int) uint64 {
	if c.Type() == String {
		return xxh3.Hash(c.At(i))
	}
	var text [20]byte
	return xxh3.Hash(strconv.AppendInt(text[:0], c.Ints[i], 10))
}
