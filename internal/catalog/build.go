package catalog

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

// builder makes each snapshot from the last one and the changes since.
type builder struct {
	options   Options
	referents map[Key]*object // Secrets, ConfigMaps, Services and Namespaces.
	last      *Snapshot
}

// edit is what one Build does to one namespace.
type edit struct {
	before, after *namespace
	// touched are the objects that came, went, or crossed the line of the budget.
	touched []*object
	// referentsChanged is set when a Secret, a ConfigMap or a Service did.
	referentsChanged bool
}

func (b *builder) apply(changes map[Key]*object) *Snapshot {
	if len(changes) == 0 {
		return b.last
	}
	next := &Snapshot{namespaces: maps.Clone(b.last.namespaces), catalogs: maps.Clone(b.last.catalogs)}
	edits, regrant := b.collect(changes)
	b.compileTouched(edits)
	for name, e := range edits {
		b.resolve(e)
		if len(e.after.objects) == 0 {
			delete(next.namespaces, name)
		} else {
			next.namespaces[name] = e.after
		}
		// Without a cluster, a namespace exists by having objects.
		regrant = regrant || b.options.Standalone && (len(e.before.objects) == 0) != (len(e.after.objects) == 0)
	}

	namespaceLabels := sync.OnceValue(func() map[string]map[string]string { return b.namespaceLabels(next) })
	for key := range b.staleCatalogs(edits, regrant) {
		delete(next.catalogs, key)
		home := next.namespaces[key.Namespace]
		o := home.find(key)
		if o == nil || home.judged(o).rejected {
			continue
		}
		last, spec := b.last.catalogs[key], o.compiled.catalog
		var tenants *grants
		if last != nil && last.spec == spec && !regrant {
			tenants = last.grants
		} else {
			tenants = newGrants(key.Namespace, spec.allowed, namespaceLabels)
		}
		next.catalogs[key] = assemble(o, tenants, next.namespaces, last)
	}
	b.last = next
	return next
}

// collect sorts the changes into their namespaces, and reports whether any Namespace's labels changed.
func (b *builder) collect(changes map[Key]*object) (edits map[string]*edit, regrant bool) {
	edits = map[string]*edit{}
	removed, added := map[string][]*object{}, map[string][]*object{}
	for key, o := range changes {
		if !isOurs(key.Kind) {
			if delete(b.referents, key); o != nil {
				b.referents[key] = o
			}
		}
		if key.Kind == KindNamespace {
			regrant = true
			continue
		}
		e := edits[key.Namespace]
		if e == nil {
			if e = (&edit{before: b.last.namespaces[key.Namespace]}); e.before == nil {
				e.before = &namespace{name: key.Namespace}
			}
			edits[key.Namespace] = e
		}
		if !isOurs(key.Kind) {
			e.referentsChanged = true
			continue
		}
		if old := e.before.find(key); old != nil {
			removed[key.Namespace] = append(removed[key.Namespace], old)
		}
		if o != nil {
			added[key.Namespace] = append(added[key.Namespace], o)
		}
	}
	for name, e := range edits {
		e.after = e.before.edited(removed[name], added[name], b.options.NamespaceBudget)
		e.touched = slices.Concat(removed[name], added[name], crossed(e.before, e.after), crossed(e.after, e.before))
	}
	return edits, regrant
}

// crossed returns the objects that are over budget in one version of a namespace and within it in the other.
func crossed(over, within *namespace) (objects []*object) {
	for o := range over.overBudget {
		if within.overBudget[o] == nil && within.find(o.key) == o {
			objects = append(objects, o)
		}
	}
	return objects
}

func (b *builder) compileTouched(edits map[string]*edit) {
	var pending []*object
	for _, e := range edits {
		for _, o := range e.touched {
			if o.source != nil && e.after.overBudget[o] == nil && e.after.find(o.key) == o {
				pending = append(pending, o)
			}
		}
	}
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(len(pending), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for at := int(taken.Add(1)); at <= len(pending); at = int(taken.Add(1)) {
				c := pending[at-1].content
				c.compiled, c.source = compile(c, b.options), nil
			}
		})
	}
	workers.Wait()
}

// resolve follows the references within a namespace, unless only tools changed: nothing refers to those.
func (b *builder) resolve(e *edit) {
	if e.referentsChanged || e.touches(v1alpha1.KindBackend, v1alpha1.KindCatalog) {
		b.resolveBackends(e.after)
		b.resolveAuthentication(e.after)
	}
	if e.referentsChanged || e.touches(v1alpha1.KindCompletionPolicy, v1alpha1.KindPrompt, v1alpha1.KindResource) {
		b.resolvePolicies(e.after)
	}
}

func (e *edit) touches(kinds ...string) bool {
	return slices.ContainsFunc(e.touched, func(o *object) bool { return slices.Contains(kinds, o.key.Kind) })
}

// staleCatalogs returns the catalogs that the edits can have changed.
func (b *builder) staleCatalogs(edits map[string]*edit, regrant bool) map[Key]bool {
	stale := map[Key]bool{}
	if regrant {
		for key, c := range b.last.catalogs {
			if slices.ContainsFunc(c.spec.allowed, func(a allowance) bool { return a.selector != nil }) {
				stale[key] = true
			}
		}
	}
	for _, e := range edits {
		var own []Key
		for _, o := range e.after.ofKind(v1alpha1.KindCatalog) {
			own = append(own, o.key)
			if e.before.logins[o.key.Name] != e.after.logins[o.key.Name] {
				stale[o.key] = true
			}
		}
		if !maps.Equal(e.before.backends, e.after.backends) || !maps.Equal(e.before.policies, e.after.policies) {
			for _, key := range slices.AppendSeq(slices.Clip(own), maps.Keys(e.after.addressed)) {
				stale[key] = true
			}
		}
		for _, o := range e.touched {
			if o.key.Kind == v1alpha1.KindCatalog {
				stale[o.key] = true
			}
			if !o.isOffer {
				continue
			}
			offeredTo := o.catalogs
			if offeredTo == nil {
				offeredTo = own
			}
			for _, key := range offeredTo {
				if c := b.last.catalogs[key]; c != nil && !stale[key] && c.selects(o) {
					stale[key] = true
				}
			}
		}
	}
	return stale
}

// namespaceLabels returns the labels of every namespace that a selector may match.
func (b *builder) namespaceLabels(next *Snapshot) map[string]map[string]string {
	all := map[string]map[string]string{}
	if b.options.Standalone {
		for name := range next.namespaces {
			all[name] = nil
		}
	}
	for key, o := range b.referents {
		if key.Kind == KindNamespace {
			all[key.Name] = o.labels
		}
	}
	for name, labels := range all {
		all[name] = map[string]string{"kubernetes.io/metadata.name": name} // As the API server does.
		maps.Copy(all[name], labels)
	}
	return all
}
