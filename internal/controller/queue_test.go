package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/catalog"
)

func TestAStormDoesNotStarveAnotherNamespace(t *testing.T) {
	var q queue
	q.open(nil)
	for i := range 3000 {
		q.add(catalog.Key{Namespace: "loud", Name: fmt.Sprint(i)})
	}
	q.add(catalog.Key{Namespace: "quiet", Name: "a"})
	q.add(catalog.Key{Namespace: "quiet", Name: "b"})
	q.add(catalog.Key{Namespace: "quiet", Name: "a"})

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var order []string
	q.work(ctx, 1, func(_ context.Context, key catalog.Key) error {
		if order = append(order, key.Namespace+"/"+key.Name); len(order) == 3002 {
			stop()
		}
		return nil
	})
	if want := []string{"loud/0", "quiet/a", "loud/1", "quiet/b", "loud/2", "loud/3"}; !slices.Equal(order[:6], want) {
		t.Errorf("the order begins %v, want %v", order[:6], want)
	}
	if last := order[len(order)-1]; last != "loud/2999" {
		t.Errorf("the last key is %s, want loud/2999", last)
	}
}

func TestFailedWorkIsRetriedAndAStandbyKeepsNone(t *testing.T) {
	var q queue
	q.add(catalog.Key{Name: "before leading"})
	q.open(nil)
	q.add(catalog.Key{Name: "fails once"})

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var tried []string
	q.work(ctx, 1, func(_ context.Context, key catalog.Key) error {
		if tried = append(tried, key.Name); len(tried) == 2 {
			stop()
		}
		return errors.New("not yet")
	})
	if want := []string{"fails once", "fails once"}; !slices.Equal(tried, want) {
		t.Errorf("tried %q, want %q", tried, want)
	}
}
