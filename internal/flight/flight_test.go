package flight

import (
	"context"
	"errors"
	"testing"
)

func TestWorkIsSharedAndOutlivesAWaiter(t *testing.T) {
	var group Group[string, int]
	release := make(chan int)
	first := group.Start("key", func() (int, error) { return <-release, nil })
	second := group.Start("key", func() (int, error) { return 0, errors.New("ran twice") })
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := first.Wait(gone); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	release <- 7
	if got, err := second.Wait(t.Context()); got != 7 || err != nil {
		t.Errorf("got %d, %v; want 7", got, err)
	}
}

func TestPanicIsAnErrorAndFreesTheKey(t *testing.T) {
	var group Group[string, int]
	if _, err := group.Start("key", func() (int, error) { panic("on purpose") }).Wait(t.Context()); !errors.Is(err, ErrPanicked) {
		t.Errorf("got %v, want ErrPanicked", err)
	}
	if got, _ := group.Start("key", func() (int, error) { return 1, nil }).Wait(t.Context()); got != 1 {
		t.Errorf("got %d, want 1", got)
	}
}
