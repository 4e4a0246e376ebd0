package controller

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"

	"github.com/toolcat-dev/toolcat/internal/catalog"
)

// queue is the leader's work, in which namespaces take turns. On a standby replica it drops what is added.
type queue struct {
	items  workqueue.TypedRateLimitingInterface[catalog.Key]
	opened atomic.Bool
}

// open starts taking keys. report, if not nil, is told every change of the length.
func (q *queue) open(report func(length float64)) {
	q.items = workqueue.NewTypedRateLimitingQueueWithConfig(
		workqueue.NewTypedItemExponentialFailureRateLimiter[catalog.Key](50*time.Millisecond, 5*time.Second),
		workqueue.TypedRateLimitingQueueConfig[catalog.Key]{
			DelayingQueue: workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[catalog.Key]{
				Queue: workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[catalog.Key]{Queue: &turns{report: report}}),
			}),
		})
	q.opened.Store(true)
}

func (q *queue) add(key catalog.Key) {
	if q.opened.Load() {
		q.items.Add(key)
	}
}

// work reconciles keys until ctx ends, and retries those that fail.
func (q *queue) work(ctx context.Context, workers int, reconcile func(context.Context, catalog.Key) error) {
	context.AfterFunc(ctx, q.items.ShutDown)
	var working sync.WaitGroup
	for range workers {
		working.Go(func() {
			for key, stop := q.items.Get(); !stop && ctx.Err() == nil; key, stop = q.items.Get() {
				if err := reconcile(ctx, key); err == nil {
					q.items.Forget(key)
				} else {
					q.items.AddRateLimited(key)
					if !apierrors.IsConflict(err) && ctx.Err() == nil {
						slog.Error("cannot reconcile; will retry", "kind", key.Kind, "namespace", key.Namespace, "name", key.Name, "error", err)
					}
				}
				q.items.Done(key)
			}
		})
	}
	working.Wait()
}

// turns orders a work queue so that a key waits for one key of each busy namespace, not for all of theirs.
type turns struct {
	waiting    map[string][]catalog.Key
	namespaces []string
	length     int
	report     func(length float64)
}

func (t *turns) grow(by int) {
	if t.length += by; t.report != nil {
		t.report(float64(t.length))
	}
}

func (t *turns) Push(key catalog.Key) {
	if t.waiting == nil {
		t.waiting = map[string][]catalog.Key{}
	}
	if len(t.waiting[key.Namespace]) == 0 {
		t.namespaces = append(t.namespaces, key.Namespace)
	}
	t.waiting[key.Namespace] = append(t.waiting[key.Namespace], key)
	t.grow(1)
}

func (t *turns) Pop() catalog.Key {
	namespace := t.namespaces[0]
	t.namespaces = t.namespaces[1:]
	keys := t.waiting[namespace]
	if len(keys) == 1 {
		delete(t.waiting, namespace)
	} else {
		t.waiting[namespace] = keys[1:]
		t.namespaces = append(t.namespaces, namespace)
	}
	t.grow(-1)
	return keys[0]
}

func (t *turns) Len() int { return t.length }

func (*turns) Touch(catalog.Key) {}
