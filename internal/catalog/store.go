package catalog

import (
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/policy"
)

// Store holds the objects that snapshots are built from. It is safe for concurrent use.
type Store struct {
	mu      sync.Mutex
	objects map[Key]*object
	changes map[Key]*object // Since the last Build; nil for what was deleted.

	building sync.Mutex // Apart from mu, so that a long Build holds up no Put.
	builder  builder
}

// NewStore returns an empty store.
func NewStore(options Options) *Store {
	return &Store{
		objects: map[Key]*object{},
		changes: map[Key]*object{},
		builder: builder{options: options, referents: map[Key]*object{}, last: &Snapshot{
			namespaces: map[string]*namespace{}, catalogs: map[Key]*Catalog{},
		}},
	}
}

// Put adds or replaces an object, and reports whether the next snapshot can differ for it.
// It neither changes nor keeps obj, and passes over kinds that KeyOf does not know.
func (s *Store) Put(obj runtime.Object) (changed bool) { return s.PutInvalid(obj, nil) }

// PutInvalid is Put for an object that breaks its CRD's schema, as a file can. It is rejected with these
// findings. It keeps its name, and hides its URIs from everyone, since the fault may be in its access.
func (s *Store) PutInvalid(obj runtime.Object, findings []contract.Finding) (changed bool) {
	key, known := KeyOf(obj)
	if !known {
		return false
	}
	meta := obj.(metav1.Object)
	next := &object{key: key, uid: meta.GetUID(), generation: meta.GetGeneration(), created: meta.GetCreationTimestamp().Unix()}
	s.mu.Lock()
	last := s.objects[key]
	s.mu.Unlock()

	sameGeneration := last != nil && last.uid == next.uid && last.generation == next.generation
	// Kubernetes' own kinds keep what matters here outside the reach of a generation.
	if sameGeneration && next.generation != 0 && isOurs(key.Kind) && findings == nil {
		next.content = last.content
	} else if next.content = read(obj, key); isOurs(key.Kind) && contract.Rejects(findings) {
		next.invalidate(findings)
	}
	if last != nil && last.digest == next.digest {
		next.content = last.content
	}
	if next.isOffer || key.Kind == KindNamespace {
		next.labels = maps.Clone(meta.GetLabels())
	}
	if last != nil && last.content == next.content && maps.Equal(last.labels, next.labels) &&
		(!isOurs(key.Kind) || sameGeneration && last.created == next.created) {
		return false
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects[key], s.changes[key] = next, next
	return true
}

func (c *content) invalidate(findings []contract.Finding) {
	size := c.size
	c.measure([]any{c.digest, findings})
	c.size, c.source, c.restricted = size, nil, true
	c.compiled = &compiled{findings: slices.Clone(findings), rejected: true, access: policy.Nobody}
}

func isOurs(kind string) bool {
	return kind != KindSecret && kind != KindConfigMap && kind != KindService && kind != KindNamespace
}

// Delete removes an object, and reports whether it was there.
func (s *Store) Delete(key Key) (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.objects[key] == nil {
		return false
	}
	delete(s.objects, key)
	s.changes[key] = nil
	return true
}

// Keys returns the keys of one kind, sorted.
func (s *Store) Keys(kind string) (keys []Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range s.objects {
		if key.Kind == kind {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, compareKeys)
	return keys
}

// Build compiles what has changed and returns the snapshot of the objects as they are now.
// It depends on those objects alone, not on the order in which they came or on what was there before.
func (s *Store) Build() *Snapshot {
	s.building.Lock()
	defer s.building.Unlock()
	s.mu.Lock()
	changes := s.changes
	s.changes = map[Key]*object{}
	s.mu.Unlock()
	return s.builder.apply(changes)
}
