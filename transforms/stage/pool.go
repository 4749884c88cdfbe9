package stage

import (
	"context"
	"sync"

	"github.com/walkbeam/walkbeam/internal/parallel"
)

// Pool lets a DoFn work on several shards of a bundle at once, since no local runner spreads a stage
// over cores. Call Go from ProcessElement and Finish from FinishBundle. The zero value is ready.
type Pool[Record any] struct {
	running sync.WaitGroup
	ctx     context.Context
	cancel  context.CancelCauseFunc
	results []*[]Record
}

// Go starts work as soon as a core is free. It returns the error of any earlier work.
func (p *Pool[Record]) Go(ctx context.Context, work func(context.Context) ([]Record, error)) error {
	if p.ctx == nil {
		p.ctx, p.cancel = context.WithCancelCause(ctx)
	}
	slots.acquire()
	if p.ctx.Err() != nil {
		slots.release()
		return p.Finish(nil)
	}
	result := new([]Record)
	p.results = append(p.results, result)
	p.running.Go(func() {
		defer slots.release()
		err := Do(p.ctx, func() (err error) {
			*result, err = work(p.ctx)
			return err
		})
		if err != nil {
			p.cancel(err)
		}
	})
	return nil
}

// Finish waits for all work, and then emits its records or returns its first error.
func (p *Pool[Record]) Finish(emit func(Record)) error {
	if p.ctx == nil {
		return nil
	}
	p.running.Wait()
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

// slots bounds the shards in progress across all pools, and so their memory.
var slots = limit{freed: sync.NewCond(new(sync.Mutex))}

type limit struct {
	freed *sync.Cond
	used  int
}

func (l *limit) acquire() {
	l.freed.L.Lock()
	defer l.freed.L.Unlock()
	for l.used >= parallel.Workers() {
		l.freed.Wait()
	}
	l.used++
}

func (l *limit) release() {
	l.freed.L.Lock()
	defer l.freed.L.Unlock()
	l.used--
	l.freed.Broadcast()
}
