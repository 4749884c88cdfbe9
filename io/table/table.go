// Package table is what all input formats have in common: a file has named columns, and is read in
// batches of rows.
package table

import (
	"context"
	"time"
)

// Kind is how the values of a column are held in a batch.
type Kind string

// The kinds.
const (
	Int         Kind = "int"
	Float       Kind = "float"
	String      Kind = "string" // Declared as a string, so never taken for a number.
	Text        Kind = "text"   // Of no declared type, or a number too wide for the other kinds.
	Bool        Kind = "bool"   // Integers, zero or one.
	Date        Kind = "date"   // Integers: days since 1970.
	Time        Kind = "time"   // Integers: ticks since 1970 began in UTC.
	Unsupported Kind = "unsupported"
)

// Types that go by one name in every format.
const (
	ListType = "list"
	UUIDType = "uuid"
)

// Field describes a column.
type Field struct {
	Name    string // Empty in a file with no header.
	Kind    Kind
	Type    string // The format's own name for the type, for messages.
	Numeric bool   // Whether the values are numbers, as far as they were sampled.

	ID     int           // What the column is known by through renames, in a table that has such numbers.
	Tick   time.Duration // The unit of a Time.
	Single bool          // Whether a Float is stored in 32 bits.
}

// Presence is a yes or no that may be left open.
type Presence string

// The presences. The zero value is Unknown.
const (
	Unknown Presence = ""
	Yes     Presence = "yes"
	No      Presence = "no"
)

// Hints is what a format needs to know where a file does not describe itself.
type Hints struct {
	Header Presence // Whether the first row of a text file names its columns.

	// SrcNames and DstNames are names of the two ends of an edge. A row with one of each is a header.
	SrcNames, DstNames []string
}

// Part is a stretch of a file that can be read by itself.
type Part struct {
	Index    int   // Such as the number of a row group.
	More     int   // How many of those that follow belong to it too.
	FirstRow int64 // From zero.
	Bytes    int64 // Its size in storage.

	Detail string `json:",omitempty"` // What a format's Describe has found out for its Scan.
}

// Layout is what a file holds. One with no fields is empty.
type Layout struct {
	Fields  []Field
	Parts   []Part
	Notices []string

	// Header says whether Fields came from a header. If it is Unknown, the file gives no way to
	// tell, and FirstRow is the row in doubt.
	Header   Presence
	FirstRow []string

	// Select is nil unless the file has statistics. It returns Parts without the rows that skip rules
	// out, given the bounds of each column in them.
	Select func(skip func(bounds func(column int) Bounds) bool) []Part
	// Some formats describe a graph, whose ends are their first two columns.
	Directed  Presence  // Whether the file declares any edge to be directed, or all not to be.
	NodeTypes [2]string // Of the two ends, if each has ids of its own.
}

// Format reads one kind of file. Its errors name the file.
type Format interface {
	// Describe looks at as little of a file as it can.
	Describe(ctx context.Context, path string, hints Hints) (Layout, error)

	// Scan reads the given columns of one part. A batch is valid until the next one.
	// In a batch, a Text column may come as Int if its values print back the same, or as String.
	Scan(ctx context.Context, path string, hints Hints, part Part, columns []int, yield func(*Batch) error) error
}
