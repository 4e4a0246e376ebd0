package webhook

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/contract"
)

const concurrentAccessReviews = 8

// checkSecrets refuses the use of a Secret that the author may not read. Whether it exists plays no part,
// so the answer reveals nothing and the order of applying does not matter.
func (v *Validator) checkSecrets(ctx context.Context, c *change) ([]contract.Finding, error) {
	uses := usesToReview(c)
	allowed := make([]bool, len(uses))
	reviewing, ctx := errgroup.WithContext(ctx)
	reviewing.SetLimit(concurrentAccessReviews)
	for i, use := range uses {
		reviewing.Go(func() (err error) {
			allowed[i], err = v.mayRead(ctx, c, use.Name)
			return err
		})
	}
	if err := reviewing.Wait(); err != nil {
		return nil, fmt.Errorf("asking whether %q may read the Secrets: %w", c.UserInfo.Username, err)
	}
	var findings []contract.Finding
	for i, use := range uses {
		if !allowed[i] {
			findings = append(findings, contract.Finding{
				Reason: v1alpha1.ReasonSecretForbidden, Field: use.Field,
				Message: fmt.Sprintf("%q may not get the Secret %q, so may neither use it nor change where or how it is sent; "+
					"ask for that permission, or have someone who has it apply this", c.UserInfo.Username, use.Name),
			})
		}
	}
	return findings, nil
}

// usesToReview returns one use of each Secret that this change newly uses or might send elsewhere.
func usesToReview(c *change) []catalog.SecretUse {
	var vetted, uses []catalog.SecretUse
	if c.old != nil && equality.Semantic.DeepEqual(route(c.old), route(c.object)) {
		vetted = catalog.SecretUses(c.old)
	}
	for _, use := range catalog.SecretUses(c.object) {
		sameSecret := func(other catalog.SecretUse) bool { return other.Name == use.Name }
		sameUse := func(other catalog.SecretUse) bool {
			return sameSecret(other) && other.Destination == use.Destination && slices.Equal(other.Keys, use.Keys)
		}
		if !slices.ContainsFunc(vetted, sameUse) && !slices.ContainsFunc(uses, sameSecret) {
			uses = append(uses, use)
		}
	}
	return uses
}

// route is all of a backend that could bear on who gets its credentials. That is more than a Secret's own
// destination: the URL gets the token that a client secret buys, a CA decides who may pose as the server, and
// a header may be one that the server echoes. So it names the harmless fields, and a new field is guarded.
func route(obj client.Object) *v1alpha1.MCPBackendSpec {
	backend, ok := obj.(*v1alpha1.MCPBackend)
	if !ok {
		return nil
	}
	spec := backend.Spec
	spec.Timeout, spec.MaxConcurrentCalls, spec.SyncInterval, spec.Discovery = "", 0, "", nil
	return &spec
}

func (v *Validator) mayRead(ctx context.Context, c *change, secret string) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: c.UserInfo.Username, UID: c.UserInfo.UID, Groups: c.UserInfo.Groups,
		Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "get", Version: "v1", Resource: "secrets", Namespace: c.Namespace, Name: secret,
		},
	}}
	for name, values := range c.UserInfo.Extra {
		review.Spec.Extra[name] = authorizationv1.ExtraValue(values)
	}
	err := v.Client.Create(ctx, review)
	return review.Status.Allowed, err
}
