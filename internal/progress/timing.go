package progress

import (
	"context"
	"math"
	"sync"
	"time"
)

// Timing is how long a stage took.
type Timing struct {
	Stage   string  `json:"stage"`
	Seconds float64 `json:"seconds"`
}

// Timed returns a context whose progress still goes where that of ctx does, and a function that
// says how long each of its stages has taken so far.
func Timed(ctx context.Context) (_ context.Context, timings func() []Timing) {
	var mu sync.Mutex
	var stages []*Stage
	outer := trackerOf(ctx)
	tracker := &Tracker{
		OnNotice: func(text string) { Notice(ctx, "%s", text) },
		OnStage: func(stage *Stage) {
			mu.Lock()
			defer mu.Unlock()
			if stages = append(stages, stage); outer != nil {
				outer.OnStage(stage)
			}
		},
	}
	return With(ctx, tracker), func() []Timing {
		mu.Lock()
		defer mu.Unlock()
		all, end := make([]Timing, len(stages)), time.Now()
		for i := len(stages) - 1; i >= 0; i-- {
			all[i], end = Timing{stages[i].Name, Seconds(end.Sub(stages[i].Started))}, stages[i].Started
		}
		return all
	}
}

// Seconds returns d to the millisecond.
func Seconds(d time.Duration) float64 { return math.Round(d.Seconds()*1000) / 1000 }
