package mcpserve

import (
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/budget"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/safely"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// metrics take their labels from objects in the snapshot and from constants, never from a request.
type metrics struct {
	requests, refusals, backendRequests *prometheus.CounterVec
	duration, backendDuration           *prometheus.HistogramVec
}

func newMetrics(s *Server) *metrics {
	factory := promauto.With(s.options.Metrics)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := []float64{.001, .005, .025, .1, .25, 1, 2.5, 10, 30, 60}
		return factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	gauge := func(name, help string, labels prometheus.Labels, value func() float64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, value)
	}

	for resource, amount := range map[string]*budget.Budget{"requests": s.requests, "bytes": s.bytes, "streams": s.streams} {
		labels := prometheus.Labels{"resource": resource}
		gauge("toolcat_budget_used", "What the replica holds of a bounded resource.", labels, func() float64 { return float64(amount.Used()) })
		gauge("toolcat_budget_capacity", "The replica's bound on a resource.", labels, func() float64 { return float64(amount.Capacity()) })
	}
	started := time.Now()
	gauge("toolcat_snapshot_age_seconds", "Time since the served snapshot was built, or since the start while there is none.", nil, func() float64 {
		return min(time.Since(s.state.Load().published), time.Since(started)).Seconds()
	})
	factory.NewCounterFunc(prometheus.CounterOpts{Name: "toolcat_panics_total", Help: "Panics that were recovered from."}, func() float64 { return float64(safely.Panics()) })

	return &metrics{
		requests:        counter("toolcat_requests_total", "Requests to catalogs.", "namespace", "catalog", "method", "outcome"),
		refusals:        counter("toolcat_refusals_total", "Requests and results that a gate stopped.", "namespace", "catalog", "gate", "reason"),
		backendRequests: counter("toolcat_backend_requests_total", "Calls to backends.", "namespace", "backend", "outcome"),
		duration:        histogram("toolcat_request_duration_seconds", "Time to answer a request that is no subscription.", "namespace", "catalog", "method"),
		backendDuration: histogram("toolcat_backend_duration_seconds", "Time that backends took.", "namespace", "backend"),
	}
}

// knownMethod returns a method that toolcat knows, or "other".
func knownMethod(method string) string {
	if _, served := methods[method]; served {
		return method
	}
	switch method {
	case wire.NotifyInitialized, wire.NotifyCancelled, http.MethodGet, http.MethodDelete:
		return method
	default:
		return "other"
	}
}

func (m *metrics) observeRequest(x *exchange, took time.Duration) {
	var namespace, name string
	if x.endpoint != nil {
		namespace, name = x.endpoint.Namespace, x.endpoint.Name
	}
	method := knownMethod(x.method)
	if method == wire.MethodCallTool && x.outcome == outcomeOK {
		x.endpoint.successes().observe(took)
		return
	}
	m.requests.WithLabelValues(namespace, name, method, x.outcome).Inc()
	if !x.isStream {
		m.duration.WithLabelValues(namespace, name, method).Observe(took.Seconds())
	}
	if x.outcome == outcomeRefused || x.outcome == outcomeError && x.gate == gateConsume {
		m.refusals.WithLabelValues(namespace, name, x.gate, x.reason).Inc()
	}
}

// series are a counter and a histogram that have been looked up once, for the calls that succeed.
type series struct {
	count    prometheus.Counter
	duration prometheus.Observer
}

func (s series) observe(took time.Duration) {
	s.count.Inc()
	s.duration.Observe(took.Seconds())
}

func (m *metrics) successesOf(served *catalog.Catalog) func() series {
	return sync.OnceValue(func() series {
		return series{
			m.requests.WithLabelValues(served.Namespace, served.Name, wire.MethodCallTool, outcomeOK),
			m.duration.WithLabelValues(served.Namespace, served.Name, wire.MethodCallTool),
		}
	})
}

func (m *metrics) ofBackend(config *backend.Config, outcome string) series {
	return series{
		m.backendRequests.WithLabelValues(config.Namespace, config.Name, outcome),
		m.backendDuration.WithLabelValues(config.Namespace, config.Name),
	}
}

func (m *metrics) forgetCatalog(gone *catalog.Catalog) {
	labels := prometheus.Labels{"namespace": gone.Namespace, "catalog": gone.Name}
	m.requests.DeletePartialMatch(labels)
	m.refusals.DeletePartialMatch(labels)
	m.duration.DeletePartialMatch(labels)
}

func (m *metrics) forgetBackend(gone *backend.Config) {
	labels := prometheus.Labels{"namespace": gone.Namespace, "backend": gone.Name}
	m.backendRequests.DeletePartialMatch(labels)
	m.backendDuration.DeletePartialMatch(labels)
}
