package ids

import (
	"slices"
	"testing"
)

func TestLocateMatchesIntegersByTheirText(t *testing.T) {
	for _, c := range []struct {
		wanted, distinct Column
		want             []int32
	}{
		{Column{Ints: []int64{7, 3}}, Column{Ints: []int64{1, 2, 7}}, []int32{2, Absent}},
		{Strings("x", "7", "07", "7"), Column{Ints: []int64{1, 7}}, []int32{Absent, 1, Absent, 1}},
		{Column{Ints: []int64{7}}, Strings("07", "7"), []int32{1}},
	} {
		if got := Locate(c.wanted, c.distinct); !slices.Equal(got, c.want) {
			t.Errorf("positions %v, want %v", got, c.want)
		}
	}
}
