package delimited

import (
	"bytes"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// Comments start with # or %, and so do ids such as "#tag". A line with such a mark is data if it has
// the shape of the other rows.

func isMarked(line []byte) bool {
	return line[0] <= '%' && text.IsMarked(bytes.TrimLeft(line, " "))
}

func markOf(marked []byte) byte { return bytes.TrimLeft(marked, " ")[0] }

// isRemark reports whether a marked line has a space after its marks, as "# text" does and "#tag" does not.
func isRemark(line []byte) bool {
	rest := bytes.TrimLeft(bytes.TrimLeft(line, " "), "#%")
	return len(rest) == 0 || rest[0] == ' '
}

// isComment decides for a marked line, given its fields. It is Unknown for a line like "% change,b"
// in a file that has shown no other comment with that mark.
func (d *dialect) isComment(line []byte, fields []string, padded bool) table.Presence {
	count := filled(fields)
	afterMark := strings.TrimLeft(fields[0], "#% ")
	switch {
	case count < min(2, d.width) || count > d.width || count < d.width && d.separator == text.Blanks,
		d.numeric[0] && (afterMark == "" || isNumber(afterMark)): // As in "#1 2", an edge that was commented out.
		return table.Yes
	case !isRemark(line):
		return table.No
	case slices.Contains(d.marks, markOf(line)) || d.numeric[0] || d.separator == text.Blanks || padded && !d.trim || count < d.width:
		return table.Yes
	}
	return table.Unknown
}

// dropComments returns the rows that are not comments. One that names the columns stays, as the header.
func (d *dialect) dropComments(rows []row, hints table.Hints) (kept []row) {
	d.numeric = mostlyNumbers(rows, d.width)
	for i, r := range rows {
		if r.marked && len(kept) == 0 && hints.Header != table.No {
			last := i+1 == len(rows) || !rows[i+1].marked
			if names := d.namesIn(r); len(names) == d.width && last && (i+1 >= len(rows) || !namesEnds(rows[i+1].fields, hints)) &&
				(namesEnds(names, hints) || hints.Header == table.Yes && d.numeric[0] && i+1 < len(rows) && isNumber(rows[i+1].fields[0])) {
				r.fields, r.marked, r.padded, d.marks = names, false, false, append(d.marks, markOf(r.from.Text))
			}
		}
		if r.marked {
			// A file with separators often starts with a # comment, and hardly ever with a % one.
			mark, verdict := markOf(r.from.Text), d.isComment(r.from.Text, r.fields, r.padded)
			if verdict == table.Yes || len(kept) == 0 && (verdict == table.Unknown && mark == '#' || d.hasWordsForNumbers(r)) {
				d.marks = append(d.marks, mark)
				d.noteDirection(r)
				continue
			}
		}
		kept = append(kept, r)
	}
	return kept
}

// hasWordsForNumbers reports whether a row, after its first field, has text where the others have numbers.
func (d *dialect) hasWordsForNumbers(r row) bool {
	for i := 1; i < min(len(r.fields), d.width); i++ {
		if d.numeric[i] && !isValue(r.fields[i], i) {
			return true
		}
	}
	return false
}

// namesIn returns the fields of a comment, without its mark.
func (d *dialect) namesIn(comment row) []string {
	names := slices.Clone(comment.fields)
	if names[0] = strings.TrimLeft(names[0], "#% "); names[0] == "" {
		names = names[1:]
	}
	return names
}

// noteDirection passes on what SNAP's files say of themselves. It is no declaration: many that say so
// are collaboration networks with each edge listed both ways.
func (d *dialect) noteDirection(comment row) {
	if bytes.HasPrefix(comment.from.Text, []byte("# Directed graph")) && len(d.notices) == 0 {
		d.notices = append(d.notices, "a comment calls the graph directed; it is only read so with --directed")
	}
}

// withoutRemark drops what follows a lone # after an edge, in a file separated by blanks.
func withoutRemark(fields [][]byte, separator byte) [][]byte {
	for i := 2; i < len(fields)-1 && separator == text.Blanks; i++ {
		if string(fields[i]) == "#" {
			return fields[:i]
		}
	}
	return fields
}
