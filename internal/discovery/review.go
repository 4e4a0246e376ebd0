package discovery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/importer"
)

// reviewPatience is how long a review waits for an operator that is in the middle of a change.
const reviewPatience = 15 * time.Second

var errNotRead = errors.New("the operator has not read the backend since its spec changed; is it running?")

// Review is how a backend differs from what is stored, as the operator last read it.
type Review struct {
	Backend *v1alpha1.MCPBackend
	// Revision awaits approval, which would make exactly the Held changes. It is "" when none does.
	Revision string
	Held     []Change
	// Drifted are the tools that discovery does not own and that are not in sync.
	Drifted []Drifted
}

// Drifted is a tool that differs from its backend's.
type Drifted struct {
	// Change has no fields where the backend's side is not known.
	Change
	// Message is that of the tool's InSync condition.
	Message string
}

// NewReview needs only the API server, and trusts no digest that it has not computed.
func NewReview(ctx context.Context, c client.Reader, name types.NamespacedName) (*Review, error) {
	deadline := time.Now().Add(reviewPatience)
	for {
		r, err := readReview(ctx, c, name)
		if !errors.Is(err, errNotShelved) && !errors.Is(err, errNotRead) || time.Now().After(deadline) {
			return r, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(settleTime):
		}
	}
}

func readReview(ctx context.Context, c client.Reader, name types.NamespacedName) (*Review, error) {
	b := &v1alpha1.MCPBackend{}
	if err := c.Get(ctx, name, b); err != nil {
		return nil, err
	}
	inSync := meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionInSync)
	switch {
	case b.Spec.Protocol == v1alpha1.ProtocolHTTP:
		return nil, fmt.Errorf("%s is an HTTP API, which lists nothing", b.Name)
	case inSync == nil || inSync.ObservedGeneration != b.Generation || inSync.Reason == v1alpha1.ReasonDiscovering:
		return nil, errNotRead
	case b.Status.ProtocolVersion == "" || b.Spec.Discovery != nil && b.Status.Discovery == nil || inSync.Reason == v1alpha1.ReasonWriteFailed:
		return nil, errors.New(inSync.Message)
	}

	r := &Review{Backend: b}
	var held []importer.Entry
	if d := b.Spec.Discovery; d != nil && d.Updates != v1alpha1.UpdatesFollow && d.ApprovedRevision != b.Status.Discovery.Revision {
		var err error
		if held, err = unshelve(ctx, c, b, shelfHeld); err != nil {
			return nil, err
		}
		if r.Revision = revisionOf(held); r.Revision != b.Status.Discovery.Revision {
			return nil, errNotShelved
		}
	}
	objects, err := listObjects(ctx, c, client.InNamespace(b.Namespace))
	if err != nil {
		return nil, err
	}
	if r.Revision != "" {
		var owned []importer.Entry
		for _, object := range objects {
			if isOwned(object, b.Name) {
				owned = append(owned, importer.EntryOf(object))
			}
		}
		r.Held = compare(owned, held)
	}
	return r, r.addDrifted(ctx, c, toolsOf(b, objects))
}

func (r *Review) addDrifted(ctx context.Context, c client.Reader, tools []*v1alpha1.MCPTool) error {
	entries, err := unshelve(ctx, c, r.Backend, shelfDrift)
	if err != nil && !errors.Is(err, errNotShelved) {
		return err
	}
	theirs := &listing{entries: entries}
	for _, tool := range tools {
		reason := driftReason(tool)
		if reason == "" || isOwned(tool, r.Backend.Name) {
			continue
		}
		pinned := importer.EntryOf(tool)
		change := Change{ID: pinned.ID, Action: v1alpha1.ChangeChanged, Old: &pinned}
		if listed := theirs.find(pinned.ID); reason == v1alpha1.ReasonGone {
			change.Action = v1alpha1.ChangeRemoved
		} else if listed != nil {
			change = changed(&pinned, listed, driftedFields(pinned, *listed))
		}
		r.Drifted = append(r.Drifted, Drifted{change, meta.FindStatusCondition(tool.Status.Conditions, v1alpha1.ConditionInSync).Message})
	}
	return nil
}

// Approve sets approvedRevision to the revision of the review. It fails if the backend has been replaced,
// or its discovery switched off, in the meantime.
func (r *Review) Approve(ctx context.Context, c client.Writer) error {
	patch, err := json.Marshal([]map[string]string{
		{"op": "test", "path": "/metadata/uid", "value": string(r.Backend.UID)},
		{"op": "add", "path": "/spec/discovery/approvedRevision", "value": r.Revision},
	})
	if err != nil {
		return err
	}
	return c.Patch(ctx, r.Backend, client.RawPatch(types.JSONPatchType, patch), client.FieldOwner("toolcat-approve"))
}
