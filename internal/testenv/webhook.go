package testenv

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	admissionac "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

// WebhookConfiguration is the name of the ValidatingWebhookConfiguration that InstallWebhook makes.
const WebhookConfiguration = "toolcat"

// changesWhatIsJudged keeps the garbage collector's updates away from the webhook, which may be down.
const changesWhatIsJudged = `oldObject == null || object.metadata.generation != oldObject.metadata.generation ||
object.metadata.?labels != oldObject.metadata.?labels || object.metadata.?annotations != oldObject.metadata.?annotations`

// InstallWebhook sends admission reviews to an operator at a host and port, under the same rules as the chart.
// The operator adds its CA.
func (e *Env) InstallWebhook(ctx context.Context, address string) error {
	webhook := admissionac.ValidatingWebhook().
		WithName("validate.toolcat.dev").
		WithAdmissionReviewVersions("v1").
		WithSideEffects(admissionv1.SideEffectClassNone).
		WithFailurePolicy(admissionv1.Fail).
		WithTimeoutSeconds(30).
		WithClientConfig(admissionac.WebhookClientConfig().WithURL("https://" + address + "/validate")).
		WithRules(admissionac.RuleWithOperations().
			WithOperations(admissionv1.Create, admissionv1.Update).
			WithAPIGroups(v1alpha1.GroupVersion.Group).
			WithAPIVersions(v1alpha1.GroupVersion.Version).
			WithResources("*")).
		WithMatchConditions(admissionac.MatchCondition().WithName("changes-what-is-judged").WithExpression(changesWhatIsJudged))
	configuration := admissionac.ValidatingWebhookConfiguration(WebhookConfiguration).WithWebhooks(webhook)
	return e.Client.Apply(ctx, configuration, client.FieldOwner("testenv"), client.ForceOwnership)
}
