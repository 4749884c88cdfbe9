package random

import (
	"slices"
	"testing"
)

func TestMixIsSplitMix64(t *testing.T) {
	if got := Mix(0); got != 0xe220a8397b1dcdaf { // Its first output from the seed zero.
		t.Errorf("Mix(0) is %#x", got)
	}
}

func TestShuffledIsAPermutation(t *testing.T) {
	for _, n := range []int{1, 2, 3, 16, 17, 1000} {
		seen := make([]bool, n)
		for i := range n {
			seen[New(1, StartOrder, uint64(n)).Shuffled(i, n)] = true
		}
		if missing := slices.Index(seen, false); missing >= 0 {
			t.Errorf("a shuffle of %d lacks %d", n, missing)
		}
	}
}
