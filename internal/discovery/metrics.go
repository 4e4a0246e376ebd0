package discovery

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

var (
	driftedTools = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "toolcat_drifted_tools", Help: "Tools that differ from what their backend lists.",
	}, []string{"namespace", "backend", "reason"})
	pendingChanges = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "toolcat_discovery_pending_changes", Help: "Changes of a backend with discovery that are not served yet.",
	}, []string{"namespace", "backend"})
	syncs = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "toolcat_backend_syncs_total", Help: "Attempts to read a backend's lists.",
	}, []string{"namespace", "backend", "result"})
)

func countSync(backend types.NamespacedName, err error) {
	result := "ok"
	if err != nil {
		result, _ = describeFailure(err, nil)
	}
	syncs.WithLabelValues(backend.Namespace, backend.Name, result).Inc()
}

func setGauges(backend types.NamespacedName, drifted []*v1alpha1.MCPTool, discovers bool, pending int) {
	counts := map[string]float64{v1alpha1.ReasonChanged: 0, v1alpha1.ReasonBreaking: 0, v1alpha1.ReasonGone: 0}
	for _, tool := range drifted {
		counts[driftReason(tool)]++
	}
	for reason, count := range counts {
		driftedTools.WithLabelValues(backend.Namespace, backend.Name, reason).Set(count)
	}
	if discovers {
		pendingChanges.WithLabelValues(backend.Namespace, backend.Name).Set(float64(pending))
	} else {
		pendingChanges.DeleteLabelValues(backend.Namespace, backend.Name)
	}
}

func forgetMetrics(backend types.NamespacedName) {
	labels := prometheus.Labels{"namespace": backend.Namespace, "backend": backend.Name}
	driftedTools.DeletePartialMatch(labels)
	pendingChanges.DeletePartialMatch(labels)
	syncs.DeletePartialMatch(labels)
}
