package controller

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/toolcat-dev/toolcat/internal/catalog"
)

var (
	statusWrites = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "toolcat_status_writes_total",
		Help: "Updates of status, by outcome: written, conflict or error.",
	}, []string{"kind", "outcome"})
	statusQueueLength = promauto.With(metrics.Registry).NewGauge(prometheus.GaugeOpts{
		Name: "toolcat_status_queue_length",
		Help: "Objects whose status is waiting to be checked.",
	})
	objects = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "toolcat_objects",
		Help: "Objects by the status and reason of their Ready condition. Only the leader reports them.",
	}, []string{"kind", "ready", "reason"})
	secretCopies = promauto.With(metrics.Registry).NewGauge(prometheus.GaugeOpts{
		Name: "toolcat_secret_copies",
		Help: "Secrets that are in use, and so are copied for the gateway.",
	})
)

// census keeps the objects gauge.
type census struct {
	mu      sync.Mutex
	counted map[catalog.Key]prometheus.Gauge
}

// set counts an object under its Ready condition, or not at all when that is nil.
func (c *census) set(key catalog.Key, ready *metav1.Condition) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if gauge, ok := c.counted[key]; ok {
		gauge.Dec()
		delete(c.counted, key)
	}
	if ready == nil {
		return
	}
	if c.counted == nil {
		c.counted = map[catalog.Key]prometheus.Gauge{}
	}
	c.counted[key] = objects.WithLabelValues(key.Kind, string(ready.Status), ready.Reason)
	c.counted[key].Inc()
}
