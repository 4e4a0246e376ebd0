package controller

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/catalog"
)

func TestWhatDiscoverySaidStandsAndIsNotWrittenAgain(t *testing.T) {
	verdict := &catalog.Verdict{Key: catalog.Key{Kind: v1alpha1.KindBackend}, Generation: 2}
	listFailed := func(obj client.Object) {
		obj.(*v1alpha1.MCPBackend).Status.ProtocolVersion = "2026-07-28"
		for _, conditionType := range []string{v1alpha1.ConditionInSync, v1alpha1.ConditionReady} {
			meta.SetStatusCondition(&commonStatus(obj).Conditions, metav1.Condition{
				Type: conditionType, Status: metav1.ConditionFalse, Reason: "ListFailed", Message: "\xff" + strings.Repeat("é", 40000),
			})
		}
	}
	stored := withStatus(&v1alpha1.MCPBackend{}, verdict, "", listFailed)
	for i, condition := range commonStatus(stored).Conditions {
		if len(condition.Message) > maxMessageBytes || !utf8.ValidString(condition.Message) || condition.ObservedGeneration != 2 {
			t.Errorf("%s has a message of %d bytes, for generation %d", condition.Type, len(condition.Message), condition.ObservedGeneration)
		}
		commonStatus(stored).Conditions[i].LastTransitionTime = metav1.NewTime(time.Unix(1, 0))
	}
	if diff := cmp.Diff(stored, withStatus(stored, verdict, "", listFailed)); diff != "" {
		t.Errorf("the same facts gave another status:\n%s", diff)
	}

	unread := withStatus(stored, verdict, "", func(client.Object) {}).(*v1alpha1.MCPBackend)
	if !meta.IsStatusConditionFalse(unread.Status.Conditions, v1alpha1.ConditionInSync) || unread.Status.ProtocolVersion == "" {
		t.Errorf("what discovery said was lost before the backend was read again: %+v", unread.Status)
	}
}

func TestWhichChangesAreNews(t *testing.T) {
	condition := func(text string) *metav1.Condition {
		if text == "" {
			return nil
		}
		parts := strings.Fields(text)
		return &metav1.Condition{Type: parts[0], Status: metav1.ConditionStatus(parts[1]), Reason: parts[2], Message: parts[3]}
	}
	for _, c := range []struct {
		before, now string
		news        bool
	}{
		{"", "Ready True Ready -", false},
		{"", "Ready False NoCatalog -", true},
		{"Ready True Ready -", "Ready False Suspended -", true},
		{"Ready False NoCatalog -", "Ready False Suspended -", true},
		{"Ready False NoCatalog one", "Ready False NoCatalog two", false},
		{"Ready False NoCatalog -", "Ready True Ready -", true},
		{"InSync False Changed one", "InSync False Changed one", false},
		{"InSync False Changed one", "InSync False Changed two", true},
		{"InSync False Changed one", "InSync Unknown ListFailed -", false},
	} {
		if got := isNews(condition(c.before), condition(c.now)); got != c.news {
			t.Errorf("from %q to %q: news is %t, want %t", c.before, c.now, got, c.news)
		}
	}
}
