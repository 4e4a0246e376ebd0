package policy

import (
	"runtime"
	"sync"
	"weak"
)

// interner shares one value among all who ask with the same key, for as long as any of them holds it.
type interner[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]weak.Pointer[V]
}

func (i *interner[K, V]) get(key K, build func() (*V, error)) (*V, error) {
	i.mu.Lock()
	known := i.values[key].Value()
	i.mu.Unlock()
	if known != nil {
		return known, nil
	}
	built, err := build()
	if err != nil {
		return nil, err
	}

	i.mu.Lock()
	defer i.mu.Unlock()
	if known = i.values[key].Value(); known != nil {
		return known, nil
	}
	if i.values == nil {
		i.values = map[K]weak.Pointer[V]{}
	}
	i.values[key] = weak.Make(built)
	runtime.AddCleanup(built, i.forget, key)
	return built, nil
}

func (i *interner[K, V]) forget(key K) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.values[key].Value() == nil {
		delete(i.values, key)
	}
}
