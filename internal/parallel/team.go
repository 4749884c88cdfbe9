package parallel

import (
	"sync"
	"sync/atomic"
	"time"
)

// spinTime outlasts a typical wait for a team-mate, and is short beside a scheduler's time slice.
const spinTime = 200 * time.Microsecond

// Team runs loops that last only microseconds, where [For] would spend its time waking threads.
// Its workers spin between loops, and sleep only when the wait grows long.
//
// Each worker starts on the same part of every loop, so data stays in one core's cache, and then
// helps with the other parts, so a worker that the system has paused holds up little.
type Team struct {
	workers int
	changed *sync.Cond
	helpers sync.WaitGroup

	_        [64]byte
	current  atomic.Pointer[loop]
	_        [64]byte
	sleepers atomic.Int32
}

type loop struct {
	do    func(worker, i int)
	parts []part
	left  atomic.Int64
}

// part fills a cache line, so that claiming work from it slows no other part.
type part struct {
	next atomic.Int64
	end  int64
	_    [48]byte
}

// NewTeam starts a team with the given number of workers, the caller among them.
func NewTeam(workers int) *Team {
	t := &Team{workers: workers, changed: sync.NewCond(new(sync.Mutex))}
	idle := new(loop)
	t.current.Store(idle)
	for worker := 1; worker < workers; worker++ {
		t.helpers.Go(func() {
			for l := idle; l != nil; l = t.current.Load() {
				t.work(l, worker)
				t.await(func() bool { return t.current.Load() != l })
			}
		})
	}
	return t
}

// Each calls do for each i below n, and returns when all calls have.
func (t *Team) Each(n int, do func(worker, i int)) {
	l := &loop{do: do, parts: make([]part, t.workers)}
	l.left.Store(int64(n))
	for i := range l.parts {
		l.parts[i].next.Store(int64(i * n / t.workers))
		l.parts[i].end = int64((i + 1) * n / t.workers)
	}
	t.current.Store(l)
	t.wake()
	t.work(l, 0)
	t.await(func() bool { return l.left.Load() == 0 })
}

// Close ends the team's goroutines.
func (t *Team) Close() {
	t.current.Store(nil)
	t.wake()
	t.helpers.Wait()
}

func (t *Team) work(l *loop, worker int) {
	var done int64
	for k := range l.parts {
		for p := &l.parts[(worker+k)%len(l.parts)]; p.next.Load() < p.end; {
			if i := p.next.Add(1) - 1; i < p.end {
				l.do(worker, int(i))
				done++
			}
		}
	}
	if done > 0 && l.left.Add(-done) == 0 {
		t.wake()
	}
}

func (t *Team) await(ready func() bool) {
	for start := time.Now(); time.Since(start) < spinTime; {
		if ready() {
			return
		}
	}
	t.changed.L.Lock()
	defer t.changed.L.Unlock()
	t.sleepers.Add(1)
	defer t.sleepers.Add(-1)
	for !ready() {
		t.changed.Wait()
	}
}

func (t *Team) wake() {
	if t.sleepers.Load() > 0 {
		t.changed.L.Lock()
		t.changed.Broadcast()
		t.changed.L.Unlock()
	}
}
