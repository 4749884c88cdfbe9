package use

import (
	"slices"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/model/ids"
)

func typed(pairs ...string) ids.Column {
	column := ids.Strings()
	for pair := range slices.Chunk(pairs, 2) {
		id := ids.Strings(pair[1])
		column.AppendNode([]byte(pair[0]), &id, 0)
	}
	return column
}

func TestIDsAsUsersTypeThem(t *testing.T) {
	numbers, words := ids.Column{Ints: []int64{0, 7, -12}}, ids.Strings("Valjean", "007", "7", "New York")
	shop := typed("user", "7", "item", "7", "item", "lamp", "user", "user:9")
	for _, c := range []struct {
		nodes  ids.Column
		id     string
		row    int32
		phrase string
	}{
		{numbers, "-12", 2, ""},
		{numbers, "8", 0, `no id "8"; one that it has is "0"`},
		{numbers, "x", 0, "one that it has"},
		{numbers, "007", 0, `no id "007"`},
		{numbers, "-12.0", 0, `did you mean "-12"?`},
		{words, "7", 2, ""},
		{words, "valjean", 0, `did you mean "Valjean"?`},
		{words, "Valjaen", 0, `did you mean "Valjean"?`},
		{words, "new_york ", 0, `did you mean "New York"?`},
		{words, "Cosette", 0, "one that it has"},
		{shop, "item:7", 1, ""},
		{shop, "lamp", 2, ""},
		{shop, "user:9", 3, ""},
		{shop, "user:user:9", 3, ""},
		{shop, "7", 0, `may be "user:7" or "item:7"`},
		{shop, "user:lamp", 0, `no id "user:lamp"`},
		{shop, "lamb", 0, `did you mean "lamp"?`},
		{shop, "usr:7", 0, `did you mean "user:7"?`},
	} {
		nodes, _ := newNodes("out", c.nodes)
		rows, err := nodes.Rows(c.id)
		if c.phrase == "" && (err != nil || rows[0] != c.row) || c.phrase != "" && (err == nil || !strings.Contains(err.Error(), c.phrase)) {
			t.Errorf("%q: %v, %v", c.id, rows, err)
		}
	}
}

func TestARepeatedIDIsRefused(t *testing.T) {
	if _, err := newNodes("out", ids.Strings("a", "b", "a")); err == nil || !strings.Contains(err.Error(), `two rows for the id "a"`) {
		t.Error(err)
	}
}
