package gate_test

import (
	"fmt"
	"maps"
	"math"
	"testing"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/pipelines/gate"
)

func Example() {
	least := gate.Minimums{"micro_f1": 0.35}
	fmt.Println(least.Check(map[string]float64{"micro_f1": 0.31, "macro_f1": 0.2}))
	// Output: micro_f1 is 0.31, below the minimum of 0.35
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		scores map[string]float64
		want   fault.Kind
	}{
		{map[string]float64{"mrr": 0.3}, ""},
		{map[string]float64{"mrr": 0.29999}, fault.Quality},
		{map[string]float64{"mrr": math.NaN()}, fault.Quality},
		{map[string]float64{"accuracy": 1}, fault.Usage},
	} {
		err := gate.Minimums{"mrr": 0.3}.Check(c.scores)
		if (err == nil) != (c.want == "") || err != nil && fault.KindOf(err) != c.want {
			t.Errorf("%v: %v, want kind %q", c.scores, err, c.want)
		}
	}
}

func TestSetKeepsTheStricterOfTwo(t *testing.T) {
	var m gate.Minimums
	for _, text := range []string{"MRR = 0.3,hits@10=.5", "mrr=0.2"} {
		if err := m.Set(text); err != nil {
			t.Fatal(err)
		}
	}
	if got := m.String(); got != "hits@10=0.5,mrr=0.3" {
		t.Error(got)
	}
	for _, text := range []string{"", "mrr", "mrr=", "=1", "mrr=NaN", "mrr=-Inf", "mrr=0,3"} {
		if m.Set(text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzSet(f *testing.F) {
	f.Add("micro_f1=0.35, auc.l1=1e-3")
	f.Fuzz(func(t *testing.T, text string) {
		var first, second gate.Minimums
		if first.Set(text) == nil && (second.Set(first.String()) != nil || !maps.Equal(first, second)) {
			t.Errorf("%q gives %v, and then %v", text, first, second)
		}
	})
}
