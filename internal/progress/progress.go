// Package progress carries a job's current stage and its notices, through a context, from the code
// that does the work to whoever shows it. Without a tracker in the context, calls do nothing.
package progress

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// Stage is one step of a job.
type Stage struct {
	Name    string // Such as "Walking".
	Unit    string // What Total and Done count.
	Total   int64  // Zero when unknown.
	Done    atomic.Int64
	Started time.Time
}

// Tracker follows one job. Its functions may be called from any goroutine.
type Tracker struct {
	OnStage  func(*Stage)
	OnNotice func(string)
	Done     atomic.Int64 // Over all stages.
	current  atomic.Pointer[Stage]
}

type key struct{}

// With returns a context whose progress goes to t.
func With(ctx context.Context, t *Tracker) context.Context {
	return context.WithValue(ctx, key{}, t)
}

// Process gets the progress of contexts that have no tracker. Set it before any work starts, if at all.
var Process *Tracker

func trackerOf(ctx context.Context) *Tracker {
	if t, ok := ctx.Value(key{}).(*Tracker); ok {
		return t
	}
	return Process
}

// Begin ends the current stage and starts another.
func Begin(ctx context.Context, name string, total int64, unit string) {
	if t := trackerOf(ctx); t != nil {
		stage := &Stage{Name: name, Unit: unit, Total: total, Started: time.Now()}
		t.current.Store(stage)
		t.OnStage(stage)
	}
}

// Continue is [Begin] for a stage whose shards each announce it.
func Continue(ctx context.Context, name string, total int64, unit string) {
	if t := trackerOf(ctx); t != nil {
		if stage := t.current.Load(); stage == nil || stage.Name != name {
			Begin(ctx, name, total, unit)
		}
	}
}

// Add counts n more units of the current stage as done.
func Add(ctx context.Context, n int) {
	if t := trackerOf(ctx); t != nil {
		t.Done.Add(int64(n))
		if stage := t.current.Load(); stage != nil {
			stage.Done.Add(int64(n))
		}
	}
}

// Notice tells the user of a choice that was made for them.
func Notice(ctx context.Context, format string, args ...any) {
	if t := trackerOf(ctx); t != nil {
		t.OnNotice(fmt.Sprintf(format, args...))
	}
}

// Without returns a context whose work does not count as progress.
func Without(ctx context.Context) context.Context { return With(ctx, nil) }
