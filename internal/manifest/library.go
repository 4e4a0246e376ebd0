package manifest

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/contract"
)

// Snapshot builds what a cluster would serve after applying the documents in their order. An object that its
// findings reject is not served, yet keeps its name and hides what it stands for.
func Snapshot(docs []Document, o catalog.Options) *catalog.Snapshot {
	store := catalog.NewStore(o)
	for i := range docs {
		docs[i].putIn(store)
	}
	return store.Build()
}

func (d *Document) key() catalog.Key {
	return catalog.Key{Kind: d.Kind, Namespace: d.Namespace, Name: d.Name}
}

func (d *Document) putIn(store *catalog.Store) (changed bool) {
	switch {
	case d.Object == nil:
		return false
	case contract.Rejects(d.Findings):
		return store.PutInvalid(d.Object, d.Findings)
	default:
		return store.Put(d.Object)
	}
}

type digest = [sha256.Size]byte

// entry is a document that gives up its Object as soon as the store has it.
type entry struct {
	Document

	digest    digest
	hasObject bool
	// isNew means that the last reading did not have this text.
	isNew bool
}

// library keeps a store equal to a set of files, and decodes only the documents that changed.
type library struct {
	store *catalog.Store
	// inspect, if set, sees each document while it has its Object, and makes the library keep the text for LineOf.
	inspect func(*Document)

	// entries are in the order of the files. Of several with one key the last wins, as with kubectl apply.
	entries []*entry
	winners map[catalog.Key]*entry
	// sources has the entries of each text. It is nil until the first reading has been committed.
	sources map[digest][]*entry
}

// reading is the content of the files at one time.
type reading struct {
	entries []*entry
	sources map[digest][]*entry
}

// read leaves the store as it is, but for the first time, when there is nothing to protect: objects then go
// straight in, and do not pile up in memory.
func (l *library) read(ctx context.Context, inputs []input) (*reading, error) {
	var (
		mutex   sync.Mutex
		r       = &reading{sources: map[digest][]*entry{}}
		claimed sync.Map
	)
	err := eachSource(ctx, inputs, func(s *source) {
		sum := sha256.Sum256(s.text)
		entries, reused := l.reuse(s, sum)
		if !reused {
			_, seen := l.sources[sum]
			s.decode(func(d *Document) {
				e := &entry{Document: *d, digest: sum, hasObject: d.Object != nil, isNew: !seen || s.err != nil}
				if l.inspect != nil {
					l.inspect(&e.Document)
				}
				if l.sources == nil && e.hasObject {
					if _, contested := claimed.LoadOrStore(e.key(), true); !contested {
						e.putIn(l.store)
						e.Object = nil
					}
				}
				mutex.Lock()
				defer mutex.Unlock()
				entries = append(entries, e)
			})
		}
		if l.inspect == nil {
			s.text, s.root = nil, nil
		}
		mutex.Lock()
		defer mutex.Unlock()
		r.entries = append(r.entries, entries...)
		if s.err == nil {
			r.sources[sum] = entries
		}
	})
	slices.SortFunc(r.entries, func(a, b *entry) int { return compareDocuments(&a.Document, &b.Document) })
	return r, err
}

// reuse returns the entries of a text that is unchanged and whose objects are all in the store.
func (l *library) reuse(s *source, sum digest) ([]*entry, bool) {
	known, ok := l.sources[sum]
	if !ok || s.err != nil || slices.ContainsFunc(known, func(e *entry) bool { return e.hasObject && l.winners[e.key()] != e }) {
		return nil, false
	}
	entries := make([]*entry, len(known))
	for i, old := range known {
		e := *old
		e.File, e.Line, e.source, e.isNew = s.file, old.Line-old.source.line+s.line, s, false
		entries[i] = &e
	}
	return entries, true
}

// commit makes the store hold exactly the reading's objects.
func (l *library) commit(r *reading) (changed bool) {
	winners := make(map[catalog.Key]*entry, len(r.entries))
	for _, e := range r.entries {
		if e.hasObject {
			winners[e.key()] = e
		}
	}
	for _, e := range r.entries {
		if winners[e.key()] == e && e.putIn(l.store) {
			changed = true
		}
		e.Object = nil
	}
	for key := range l.winners {
		if winners[key] == nil && l.store.Delete(key) {
			changed = true
		}
	}
	l.entries, l.winners, l.sources = r.entries, winners, r.sources
	return changed
}
