package stage

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/walkbeam/walkbeam/internal/transforms/needs"
)

func TestAPoolThatFailsClosesWhatItShared(t *testing.T) {
	var pool Pool[int]
	var shared Shared[int]
	var err error
	released, failure := 0, errors.New("failure")
	for err == nil { // Beam does not finish a bundle once an element has failed.
		err = pool.Go(t.Context(), needs.Reading(), func(context.Context) ([]int, error) {
			_, _ = shared.Get(func() (int, func(), error) { return 0, func() { released++ }, nil })
			return nil, failure
		}, &shared)
	}
	if !errors.Is(err, failure) || released != 1 {
		t.Errorf("error %v after %d releases", err, released)
	}
}

func TestNoWorkRunsBesideThatWhichIsAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var alone atomic.Bool
	var others sync.WaitGroup
	_, err := Alone(t.Context(), 0, func(ctx context.Context, _ int) (int, error) {
		alone.Store(true)
		defer alone.Store(false)
		others.Go(func() {
			var pool Pool[int]
			_ = pool.Go(context.WithoutCancel(ctx), needs.Reading(), func(context.Context) ([]int, error) {
				if alone.Load() {
					t.Error("a pool's work ran meanwhile")
				}
				return nil, nil
			})
			_ = pool.Finish(nil)
		})
		for range 100_000 {
			runtime.Gosched()
		}
		return 0, nil
	})
	if others.Wait(); err != nil {
		t.Error(err)
	}
}
