package harness

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"
)

// Load repeats some work in the background and counts how it goes.
type Load struct {
	stop    context.CancelFunc
	workers sync.WaitGroup

	mutex    sync.Mutex
	times    []time.Duration
	failures []error
}

// Repeat runs work on several goroutines, each pausing between turns, until Stop or the end of the test.
// A turn that has begun gets a minute to finish.
func Repeat(t testing.TB, workers int, pause time.Duration, work func(context.Context) error) *Load {
	running, stop := context.WithCancel(t.Context())
	load := &Load{stop: stop}
	t.Cleanup(load.Stop)
	for range workers {
		load.workers.Go(func() {
			for running.Err() == nil {
				load.turn(work)
				select {
				case <-running.Done():
				case <-time.After(pause):
				}
			}
		})
	}
	return load
}

func (l *Load) turn(work func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	start := time.Now()
	err := work(ctx)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.times = append(l.times, time.Since(start))
	if err != nil {
		l.failures = append(l.failures, fmt.Errorf("%s: %w", start.Format("15:04:05.000"), err))
	}
}

// Stop waits for the turns in progress.
func (l *Load) Stop() {
	l.stop()
	l.workers.Wait()
}

// Report stops the load and logs its figures.
func (l *Load) Report(t testing.TB, name string) {
	t.Helper()
	l.Stop()
	if len(l.times) == 0 {
		t.Fatalf("%s never ran", name)
	}
	slices.Sort(l.times)
	at := func(percent int) time.Duration {
		return l.times[(len(l.times)-1)*percent/100].Round(100 * time.Microsecond)
	}
	t.Logf("%s: %d made, %d failed; median %v, p99 %v, longest %v", name, len(l.times), len(l.failures), at(50), at(99), at(100))
}

// RequireNoFailure is Report, and fails the test if any turn failed.
func (l *Load) RequireNoFailure(t testing.TB, name string) {
	t.Helper()
	l.Report(t, name)
	for _, err := range l.failures[:min(5, len(l.failures))] {
		t.Errorf("%s: %v", name, err)
	}
}
