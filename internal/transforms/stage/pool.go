package stage

import (
	"context"
	"math"
	"sync"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
)

// Pool lets a DoFn work on several shards of a bundle at once, since no local runner spreads a stage
// over cores. Call Go from ProcessElement and Finish from FinishBundle. The zero value is ready.
type Pool[Record any] struct {
	running sync.WaitGroup
	ctx     context.Context
	cancel  context.CancelCauseFunc
	results []*[]Record
	shared  []Closer
}

// Closer is a [Shared] of any type.
type Closer interface{ Close() }

// Go starts work as soon as a core is free and its need fits. It returns the error of any earlier work.
// What the work shares is closed once all of it has ended, well or badly.
func (p *Pool[Record]) Go(ctx context.Context, need needs.Need, work func(context.Context) ([]Record, error), shared ...Closer) error {
	if p.shared = shared; p.ctx == nil {
		p.ctx, p.cancel = context.WithCancelCause(ctx)
	}
	slots.acquire(need)
	if p.ctx.Err() != nil {
		slots.release()
		return p.Finish(nil)
	}
	result := new([]Record)
	p.results = append(p.results, result)
	p.running.Go(func() {
		defer slots.release()
		err := Do(p.ctx, func(ctx context.Context) (err error) {
			*result, err = work(ctx)
			return err
		})
		if err != nil {
			p.cancel(err)
		}
	})
	return nil
}

// Finish waits for all work, closes what it shared, and then emits its records or returns its first error.
// Closing comes first, since a runner may start the next stage within emit.
func (p *Pool[Record]) Finish(emit func(Record)) error {
	if p.ctx == nil {
		return nil
	}
	p.running.Wait()
	for _, each := range p.shared {
		each.Close()
	}
	results, err := p.results, context.Cause(p.ctx)
	p.cancel(nil)
	p.ctx, p.results = nil, nil
	for _, records := range results {
		for i := 0; i < len(*records) && err == nil; i++ {
			emit((*records)[i])
		}
	}
	return err
}

// Alone is [Make] for work that takes all cores or much of the memory, beside which no other work in the process runs.
func Alone[From, To any](ctx context.Context, from From, work func(context.Context, From) (To, error)) (To, error) {
	slots.acquire(needs.Need{Each: everything})
	defer slots.release()
	memory.GiveBack()
	return Make(ctx, from, work)
}

// slots bounds the shards in progress across all pools, and so their memory.
var slots = limit{freed: sync.NewCond(new(sync.Mutex))}

type limit struct {
	freed *sync.Cond
	used  int
	alone bool // Whether the one in use allows no other.
}

const everything = math.MaxInt64

func (l *limit) acquire(need needs.Need) {
	if thisWorker != nil {
		_ = thisWorker.briefed() // It sets the limits. The work reports its error.
	}
	l.freed.L.Lock()
	defer l.freed.L.Unlock()
	for l.alone || int64(l.used) >= min(int64(parallel.Workers()), need.Shards()) {
		l.freed.Wait()
	}
	l.used, l.alone = l.used+1, need.Each == everything
}

func (l *limit) release() {
	l.freed.L.Lock()
	defer l.freed.L.Unlock()
	l.used, l.alone = l.used-1, false
	l.freed.Broadcast()
}
