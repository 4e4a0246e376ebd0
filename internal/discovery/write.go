package discovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/importer"
)

// parallelWrites is for each backend.
const parallelWrites = 16

// errStale means that a write lost to a newer object than the cache had.
var errStale = errors.New("the cache is behind")

// writes bring the owned objects to what a plan wants.
type writes struct{ create, update, remove []client.Object }

func ownerReference(b *v1alpha1.MCPBackend) metav1.OwnerReference {
	return *metav1.NewControllerRef(b, v1alpha1.GroupVersion.WithKind(v1alpha1.KindBackend))
}

func (p *plan) writes() (w writes) {
	present := make(map[objectKey]importer.Entry, len(p.owned))
	for _, entry := range p.owned {
		present[keyOfObject(entry.Object)] = entry
	}
	owners := []metav1.OwnerReference{ownerReference(p.backend)}
	for _, entry := range p.wanted() {
		key := keyOfObject(entry.Object)
		old, exists := present[key]
		delete(present, key)
		same := exists && old.ID == entry.ID && old.Digest == entry.Digest
		if same {
			entry = old // Equal by value; the stored bytes stay.
		}
		object := p.options.Object(entry, key.name)
		object.SetOwnerReferences(owners)
		if !exists {
			w.create = append(w.create, object)
			continue
		}
		annotations := map[string]string{}
		maps.Copy(annotations, old.Object.GetAnnotations())
		maps.Copy(annotations, object.GetAnnotations())
		object.SetAnnotations(annotations)
		if !same || differs(old.Object, object) {
			object.SetResourceVersion(old.Object.GetResourceVersion())
			object.SetFinalizers(old.Object.GetFinalizers())
			w.update = append(w.update, object)
		}
	}
	for _, entry := range present {
		if entry.Object.GetDeletionTimestamp() == nil {
			w.remove = append(w.remove, entry.Object)
		}
	}
	return w
}

func differs(a, b client.Object) bool {
	return !maps.Equal(a.GetLabels(), b.GetLabels()) || !maps.Equal(a.GetAnnotations(), b.GetAnnotations()) ||
		!equality.Semantic.DeepEqual(a.GetOwnerReferences(), b.GetOwnerReferences()) || !equality.Semantic.DeepEqual(specOf(a), specOf(b))
}

// specOf returns a spec of any of the three kinds, for comparing.
func specOf(object client.Object) any {
	return reflect.ValueOf(object).Elem().FieldByName("Spec").Interface()
}

// apply goes on past a failure, since one object must not hold up the others. Updates go first: they may tighten access.
func (w writes) apply(ctx context.Context, c client.Client) error {
	objects := slices.Concat(w.update, w.remove, w.create)
	errs := make([]error, len(objects))
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for i, shared := range objects {
		group.Go(func() error {
			object, _ := shared.DeepCopyObject().(client.Object) // The client decodes its answer into it.
			switch {
			case i < len(w.update):
				errs[i] = c.Update(ctx, object)
			case i < len(w.update)+len(w.remove):
				errs[i] = client.IgnoreNotFound(c.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}))
			default:
				errs[i] = c.Create(ctx, object)
			}
			return nil
		})
	}
	result := group.Wait()
	for i, err := range errs {
		switch {
		case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err):
			result = errStale
		case err != nil:
			return fmt.Errorf("writing the %s %s: %w", importer.KindOf(objects[i]), objects[i].GetName(), err)
		}
	}
	return result
}
