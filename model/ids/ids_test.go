package ids

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func texts(c Column) (all []string) {
	for i := range c.Len() {
		all = append(all, c.Text(i))
	}
	return all
}

func TestNumberSortsAndFindsEveryID(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	ints := func(draw func() int64) func(*Column) { return func(c *Column) { c.Ints = append(c.Ints, draw()) } }
	word := func(c *Column) {
		c.Append(Strings(strings.Repeat("shared", rng.IntN(4)) + strings.Repeat("\x00", rng.IntN(2)) + strconv.Itoa(rng.IntN(900))))
	}
	dense := ints(func() int64 { return rng.Int64N(3000) - 1000 })
	for name, adders := range map[string][]func(*Column){
		"dense":    {dense, dense, dense},
		"sparse":   {dense, ints(func() int64 { return int64(rng.Uint64()) })},
		"extremes": {ints(func() int64 { return math.MaxInt64 + rng.Int64N(2) })},
		"strings":  {word, word, word},
		"mixed":    {dense, word, dense},
	} {
		columns := make([]Column, len(adders))
		for i, add := range adders {
			for range 5000 {
				add(&columns[i])
			}
		}
		distinct, numbers, err := Number(t.Context(), columns)
		if err != nil {
			t.Fatal(err)
		}
		all := texts(distinct)
		if !slices.IsSorted(distinct.Ints) || distinct.Type() == String && !slices.IsSorted(all) || len(slices.Compact(all)) != distinct.Len() {
			t.Errorf("%s: the ids do not ascend", name)
		}
		for i, c := range columns {
			if !slices.Equal(texts(distinct.Take(numbers[i], Column{})), texts(c)) {
				t.Errorf("%s: the numbers of column %d stand for other ids", name, i)
			}
		}
	}
}

func TestFindAddsNothing(t *testing.T) {
	index, numbers := NewIndex(String), make([]int32, 3)
	if err := index.Add(Strings("b", "7", "b"), numbers); err != nil || !slices.Equal(numbers, []int32{0, 1, 0}) {
		t.Fatalf("the numbers are %v: %v", numbers, err)
	}
	if index.Find(Column{Ints: []int64{8, 7, 8}}, numbers); !slices.Equal(numbers, []int32{Absent, 1, Absent}) || index.Len() != 2 {
		t.Errorf("found %v among %d ids", numbers, index.Len())
	}
}

func TestNodeTypesSurviveNumbering(t *testing.T) {
	users, items := Column{Ints: []int64{7, -8}}, Column{Ints: []int64{7}}
	distinct, _, err := Number(t.Context(), []Column{users.WithNodeType("user", Column{}), items.WithNodeType("item", Column{})})
	if err != nil {
		t.Fatal(err)
	}
	nodeTypes, plain := distinct.Split()
	if !slices.Equal(texts(nodeTypes), []string{"item", "user", "user"}) || !slices.Equal(plain.Ints, []int64{7, -8, 7}) {
		t.Errorf("the nodes are %q", texts(distinct))
	}
}

func FuzzParseInt(f *testing.F) {
	for _, text := range []string{"", "-", "0", "-0", "007", "+7", "7.0", "9223372036854775807", "9223372036854775808", "-9223372036854775808"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := strconv.ParseInt(text, 10, 64)
		canonical := err == nil && strconv.FormatInt(want, 10) == text
		if got, ok := ParseInt([]byte(text)); ok != canonical || ok && got != want {
			t.Errorf("%q gives %d, %t", text, got, ok)
		}
	})
}
