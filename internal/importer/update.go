package importer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/contract"
)

// Side says who wins where both the server and a person changed something.
type Side string

// The sides. With neither, such an object is left as it is and reported as a conflict.
const (
	PreferNeither Side = ""
	PreferServer  Side = "server"
	PreferFiles   Side = "files"
)

// Action is what an update did about one thing.
type Action string

// The actions of an update.
const (
	Added    Action = "added"
	Updated  Action = "updated"
	Removed  Action = "removed"
	Kept     Action = "kept"
	Conflict Action = "conflict"
	LeftOut  Action = "left out"
)

// Outcome is one line of an update's report.
type Outcome struct {
	ID
	Action       Action
	File, Detail string
	Findings     []contract.Finding
}

// Update is one run over a Directory.
type Update struct {
	Lists Lists
	// Partial says that the lists may lack entries, so that nothing counts as gone.
	Partial bool
	Prefer  Side
	// Screen judges entries as the function of that name does. It is given only the new and the changed ones.
	Screen func([]Entry)
}

// merge is the state of one update.
type merge struct {
	Update
	*Directory
	seen     map[token]bool
	outcomes []Outcome
	// edits change the tree of a stored object; a nil one removes the object.
	edits map[*stored]func(tree map[string]any)
}

// Update brings the manifests, in memory, up to what the server lists. Include and Exclude limit what it adds;
// what is there already is always kept up to date.
func (d *Directory) Update(u Update) ([]Outcome, error) {
	m := &merge{Update: u, Directory: d, seen: d.record.seen(), edits: map[*stored]func(map[string]any){}}
	listed, recorded := map[ID]Entry{}, map[ID][]*stored{}
	for _, s := range d.imported {
		recorded[s.ID] = append(recorded[s.ID], s)
		m.seen[s.token()] = true
	}
	present := map[ID]bool{}
	for _, s := range d.objects {
		present[s.ID] = present[s.ID] || s.backend == d.Options.Backend
	}

	var work []Entry
	takes, everything := d.Options.Filter(), d.Options
	everything.Include, everything.Exclude = nil, nil
	for _, entry := range everything.Select(Entries(u.Lists)) {
		listed[entry.ID] = entry
		switch {
		case slices.ContainsFunc(recorded[entry.ID], func(s *stored) bool { return !s.records(entry) }):
			work = append(work, entry)
		case present[entry.ID] || !takes(entry.Key):
		case m.seen[entry.token()]:
			m.outcomes = append(m.outcomes, Outcome{ID: entry.ID, Action: LeftOut, Detail: "its manifest was deleted"})
		default:
			work = append(work, entry)
		}
	}
	u.Screen(work)

	var additions []Entry
	for _, entry := range work {
		for _, s := range recorded[entry.ID] {
			if err := m.change(s, entry); err != nil {
				return nil, err
			}
		}
		if !present[entry.ID] {
			additions = append(additions, entry)
		}
	}
	for _, s := range d.imported {
		if _, stays := listed[s.ID]; !stays && !u.Partial && u.Lists[s.List] != nil {
			m.remove(s)
		}
	}
	if err := errors.Join(m.applyEdits(), m.add(additions)); err != nil {
		return nil, err
	}
	m.writeRecord()
	slices.SortStableFunc(m.outcomes, func(a, b Outcome) int { return a.Compare(b.ID) })
	return m.outcomes, nil
}

// Save writes the files that an update has changed.
func (d *Directory) Save() error { return saveAll(d.files) }

func (s *stored) records(entry Entry) bool {
	return s.Object.GetAnnotations()[v1alpha1.AnnotationSourceDigest] == entry.Digest
}

func (m *merge) report(s *stored, action Action, detail string, findings ...contract.Finding) {
	m.outcomes = append(m.outcomes, Outcome{ID: s.ID, Action: action, File: s.document.file.path, Detail: detail, Findings: findings})
}

// IsWording reports whether a field only presents an object. An author who rewrites such a field means to
// keep their words, whatever the server says later.
func IsWording(field string) bool {
	return slices.Contains([]string{"title", "description", "icons", "meta"}, field)
}

// change is a three-way merge by field, between what the server said then, what it says now, and the file.
func (m *merge) change(s *stored, entry Entry) error {
	if s.records(entry) {
		return nil
	}
	if !entry.Accepted() {
		m.report(s, Kept, "the server's new descriptor cannot be served", entry.Findings...)
		return nil
	}
	then, _ := RecordedMarks(s.Object)
	var taken, kept, conflicts []string
	for _, field := range then.Differences(entry.Marks) {
		switch {
		case s.Marks[field] == then[field] || s.Marks[field] == entry.Marks[field]:
			taken = append(taken, field)
		case IsWording(field) || m.Prefer == PreferFiles:
			kept = append(kept, field)
		case m.Prefer == PreferServer:
			taken = append(taken, field)
		default:
			conflicts = append(conflicts, field)
		}
	}
	if len(conflicts) > 0 {
		m.report(s, Conflict, "both you and the server changed "+strings.Join(conflicts, ", "))
		return nil
	}
	fresh, err := manifestTree(entry.Object)
	if err != nil {
		return err
	}
	m.edits[s] = func(tree map[string]any) {
		maps.Copy(member(tree, "metadata", "annotations"), member(fresh, "metadata", "annotations"))
		for _, field := range taken {
			if value, has := member(fresh, "spec")[field]; !has {
				delete(member(tree, "spec"), field)
			} else if s.Marks[field] != entry.Marks[field] {
				member(tree, "spec")[field] = value
			}
		}
	}
	for _, field := range kept {
		taken = append(taken, "your "+field+" stays")
	}
	m.report(s, Updated, strings.Join(taken, ", "), entry.Findings...)
	return nil
}

// member returns the mapping at a path, or an empty one that belongs to nothing.
func member(tree map[string]any, path ...string) map[string]any {
	for _, key := range path {
		if tree, _ = tree[key].(map[string]any); tree == nil {
			return map[string]any{}
		}
	}
	return tree
}

func (m *merge) remove(s *stored) {
	switch edited := m.isEdited(s); {
	case edited && m.Prefer == PreferNeither:
		m.report(s, Conflict, "the server no longer lists it, and you have edited it")
	case edited && m.Prefer == PreferFiles:
		m.report(s, Kept, "the server no longer lists it")
	default:
		m.edits[s] = nil
		delete(m.seen, s.token())
		m.report(s, Removed, "")
	}
}

// isEdited reports whether an object holds anything that importing it again would not bring back.
func (m *merge) isEdited(s *stored) bool {
	text := strings.Replace(s.document.text, m.record.line, "", 1)
	if s.item < 0 && hasComments(text) {
		return true
	}
	have, err := manifestTree(s.Object)
	want, _ := manifestTree(m.Options.Object(s.Entry, s.Object.GetName()))
	return err != nil || !sameValue(have, want)
}

func (m *merge) applyEdits() error {
	byDocument := map[*document][]*stored{}
	var documents []*document
	for _, s := range m.imported {
		if _, edited := m.edits[s]; edited {
			if byDocument[s.document] == nil {
				documents = append(documents, s.document)
			}
			byDocument[s.document] = append(byDocument[s.document], s)
		}
	}
	errs := make([]error, len(documents))
	inParallel(len(documents), func(i int) {
		if err := m.editDocument(documents[i], byDocument[documents[i]]); err != nil {
			errs[i] = fmt.Errorf("%s: %w", documents[i], err)
		}
	})
	return firstError(errs)
}

func (m *merge) editDocument(d *document, objects []*stored) error {
	if objects[0].item < 0 && m.edits[objects[0]] == nil {
		d.removed = true
		return nil
	}
	before, err := readTree(d.text)
	if err != nil {
		return err
	}
	after, _ := runtime.DeepCopyJSONValue(before).(map[string]any)
	items, _ := after["items"].([]any)
	remaining := slices.Clone(items)
	for _, s := range slices.Backward(objects) {
		if s.item < 0 {
			m.edits[s](after)
		} else if item, _ := items[s.item].(map[string]any); m.edits[s] != nil {
			m.edits[s](item)
		} else {
			remaining = slices.Delete(remaining, s.item, s.item+1)
		}
	}
	if d.text, err = rewrite(d.text, before, after); err != nil || len(remaining) == len(items) {
		return err
	}
	shorter := maps.Clone(after)
	shorter["items"] = remaining
	d.text, err = rewrite(d.text, after, shorter)
	return err
}
