package manifest

import (
	"context"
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

// entry is a document that gives up its Object as soon as the store has it.
type entry struct {
	Document

	hasObject bool
	claim     uint64
	// isNew means that the last reading did not have this text.
	isNew bool
}

// reading is the content of the files at one time.
type reading struct {
	// entries are in the order of the files.
	entries []*entry
	sources map[digest][]*entry
	// files has each input, with its sources as known.
	files map[string]input
}

// library keeps a store equal to a set of files, and decodes only the documents that changed.
type library struct {
	// reading is the last one that was committed.
	reading

	store *catalog.Store
	// inspect, if set, sees each document while it has its Object, and makes the library keep the text for LineOf.
	inspect func(*Document)
	// winners are the entries in the store. Of several with one key the last wins, as with kubectl apply.
	winners map[catalog.Key]*entry
}

// buildBatch is how many objects the first reading lets wait in the store before it has them compiled.
const buildBatch = 512

// read leaves the store as it is, but for the first time, when there is nothing to protect: objects then go
// straight in, and do not pile up in memory.
func (l *library) read(ctx context.Context, inputs []input) (*reading, error) {
	r := &reading{sources: map[digest][]*entry{}, files: map[string]input{}}
	inputs = slices.Clone(inputs)
	for i, in := range inputs {
		r.files[in.name] = in
		if old, ok := l.files[in.name]; ok && in.equal(old) && !slices.ContainsFunc(old.known, l.mustDecode) {
			inputs[i].known = old.known
		}
	}
	var mutex sync.Mutex
	claimed := map[catalog.Key]bool{}
	err := eachSource(ctx, inputs, func(s *source) {
		var entries []*entry
		if l.mustDecode(s) {
			s.decode(func(d *Document) {
				e := l.newEntry(d)
				mutex.Lock()
				entries = append(entries, e)
				// Which of two objects of one name wins is known only at the end.
				putNow := l.winners == nil && e.hasObject && !claimed[e.key()]
				if putNow {
					claimed[e.key()] = true
				}
				batchFull := len(claimed)%buildBatch == 0
				mutex.Unlock()
				if putNow {
					e.putIn(l.store)
					if e.Object = nil; batchFull {
						l.store.Build()
					}
				}
			})
		} else {
			entries = l.reuse(s)
		}
		if l.inspect == nil {
			s.text, s.root = nil, nil
		}
		mutex.Lock()
		defer mutex.Unlock()
		r.add(s, entries)
	})
	slices.SortFunc(r.entries, func(a, b *entry) int { return compareDocuments(&a.Document, &b.Document) })
	for _, in := range r.files {
		slices.SortFunc(in.known, func(a, b *source) int { return a.index - b.index })
	}
	return r, err
}

func (r *reading) add(s *source, entries []*entry) {
	r.entries, r.sources[s.digest] = append(r.entries, entries...), entries
	in := r.files[s.file]
	in.known = append(in.known, s)
	r.files[s.file] = in
}

func (l *library) newEntry(d *Document) *entry {
	if l.inspect != nil {
		l.inspect(d)
	}
	_, seen := l.sources[d.source.digest]
	return &entry{Document: *d, hasObject: d.Object != nil, claim: claimOf(d.Object), isNew: !seen}
}

// mustDecode reports whether a text is new, or has an object that is not in the store.
func (l *library) mustDecode(s *source) bool {
	known, ok := l.sources[s.digest]
	return !ok || slices.ContainsFunc(known, func(e *entry) bool { return e.hasObject && l.winners[e.key()] != e })
}

// reuse moves the entries of an unchanged text to where it stands now.
func (l *library) reuse(s *source) []*entry {
	entries := slices.Clone(l.sources[s.digest])
	for i, old := range entries {
		e := *old
		e.File, e.Line, e.source, e.isNew = s.file, old.Line-old.source.line+s.line, s, false
		entries[i] = &e
	}
	return entries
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
	l.reading, l.winners = *r, winners
	return changed
}
