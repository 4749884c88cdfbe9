package anonymous

import (
	"bytes"
	"strconv"

	"github.com/walkbeam/walkbeam/model/internal/flock"
)

// MaxLength is the longest anonymous walk. It has 115,975 patterns.
const MaxLength = flock.MaxLength

// ways[r][k] is the number of ways to add r nodes to a walk that has visited k+1 distinct ones: each
// is one of those, or new.
var ways = func() (ways [MaxLength]flock.Completions) {
	for k := range ways[0] {
		ways[0][k] = 1
	}
	for r := 1; r < MaxLength; r++ {
		for k := range MaxLength - r {
			ways[r][k] = uint32(k+1)*ways[r-1][k] + ways[r-1][k+1]
		}
	}
	return ways
}()

// completions returns, for each position of a walk, the ways to finish the walk after it. A pattern's
// number is the sum over its positions of the label there, from zero, times that.
func completions(length int) []flock.Completions {
	byPosition := make([]flock.Completions, length)
	for position := range byPosition {
		byPosition[position] = ways[length-1-position]
	}
	return byPosition
}

// Patterns returns the number of patterns of a length from 1 to [MaxLength], which is its Bell number.
func Patterns(length int) int { return int(ways[length-1][0]) }

// Name returns the text of a pattern, such as 1-2-1. Patterns are numbered in lexicographic order.
func Name(length, pattern int) string {
	name, highest := []byte("1"), 0
	for left := length - 2; left >= 0; left-- {
		each := int(ways[left][highest])
		label := min(pattern/each, highest+1)
		pattern, highest = pattern-label*each, max(highest, label)
		name = strconv.AppendInt(append(name, '-'), int64(label+1), 10)
	}
	return string(name)
}

// Parse undoes [Name], and reports whether name is a pattern.
func Parse(name []byte) (length, pattern int, ok bool) {
	if length = bytes.Count(name, []byte("-")) + 1; length < 2 || length > MaxLength {
		return 0, 0, false
	}
	left, highest := length, -1
	for text := range bytes.SplitSeq(name, []byte("-")) {
		label, err := strconv.Atoi(string(text))
		if label--; err != nil || text[0] < '1' || label > highest+1 {
			return 0, 0, false
		}
		left--
		pattern, highest = pattern+label*int(ways[left][max(highest, 0)]), max(highest, label)
	}
	return length, pattern, true
}
