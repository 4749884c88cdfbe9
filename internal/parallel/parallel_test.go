package parallel

import (
	"fmt"
	"slices"
	"testing"
)

func TestForReportsTheFirstError(t *testing.T) {
	for range 100 {
		err := For(t.Context(), 50, func(_, i int) error {
			if i < 20 {
				return nil
			}
			return fmt.Errorf("%d", i)
		})
		if err == nil || err.Error() != "20" {
			t.Fatalf("the error is %v", err)
		}
	}
}

func TestATeamRunsEachCallOnce(t *testing.T) {
	team := NewTeam(3)
	defer team.Close()
	for n := range 200 {
		calls := make([]int, n%20)
		team.Each(len(calls), func(_, i int) { calls[i]++ })
		if slices.ContainsFunc(calls, func(count int) bool { return count != 1 }) {
			t.Fatalf("the calls ran %v times", calls)
		}
	}
}
