package cluster

import (
	"context"
	"log/slog"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// WatchFailures counts lists and watches that could not be made. Each process registers it with its own registry.
var WatchFailures = prometheus.NewCounterVec(prometheus.CounterOpts{
	Name: "toolcat_watch_failures_total",
	Help: "Lists and watches that the API server refused or did not answer.",
}, []string{"resource"})

// retries has a lower cap than client-go's minute, since a revocation may be waiting behind an outage.
var retries = wait.Backoff{Duration: 250 * time.Millisecond, Cap: 2 * time.Second, Factor: 2, Jitter: 1, Steps: math.MaxInt}

// Watch follows some objects of one kind. Unlike an informer it keeps only their names.
type Watch struct {
	Kind Kind
	// Namespace, Name and Labels, a selector, each narrow the watch when set.
	Namespace, Name, Labels string
	// Put and Delete are called one at a time. After an outage Put is called again for objects that did not change.
	Put    func(client.Object)
	Delete func(types.NamespacedName)
}

// Run makes the watches until ctx ends, retrying through any outage. It calls listed once all have had their first list.
func Run(ctx context.Context, config *rest.Config, watches []Watch, listed func()) error {
	config = rest.CopyConfig(config)
	rest.AddUserAgent(config, "watch")
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeJSON, runtime.ContentTypeJSON
	config.NegotiatedSerializer = serializer.NewCodecFactory(watchedScheme()).WithoutConversion()
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	watchers := make([]*watcher, len(watches))
	for i, w := range watches {
		if watchers[i], err = newWatcher(w, *config, connection); err != nil {
			return err
		}
	}

	var running sync.WaitGroup
	defer running.Wait()
	for _, w := range watchers {
		running.Go(func() { w.run(ctx) })
	}
	for _, w := range watchers {
		select {
		case <-w.listed:
		case <-ctx.Done():
			return nil
		}
	}
	listed()
	return nil
}

// watcher is both ends of a reflector: what it lists and watches, and the store that it tells.
type watcher struct {
	Watch
	client     *rest.RESTClient
	listed     chan struct{}
	markListed func()
	known      sets.Set[types.NamespacedName]
}

func newWatcher(w Watch, config rest.Config, connection *http.Client) (*watcher, error) {
	config.GroupVersion = new(w.Kind.Resource.GroupVersion())
	config.APIPath = "/apis"
	if config.GroupVersion.Group == "" {
		config.APIPath = "/api"
	}
	restClient, err := rest.RESTClientForConfigAndClient(&config, connection)
	listed := make(chan struct{})
	return &watcher{
		Watch: w, client: restClient, known: sets.New[types.NamespacedName](),
		listed: listed, markListed: sync.OnceFunc(func() { close(listed) }),
	}, err
}

func (w *watcher) run(ctx context.Context) {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			names, err := w.list(ctx, options)
			return names, w.noteFailure(ctx, err)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.Watch = true
			events, err := w.request(options).Watch(ctx)
			return events, w.noteFailure(ctx, err)
		},
	}
	cache.NewReflectorWithOptions(cache.ToListWatcherWithWatchListSemantics(source, w), w.Kind.New(), w,
		cache.ReflectorOptions{Name: w.Kind.Resource.Resource, Backoff: new(retries)}).RunWithContext(ctx)
}

// IsWatchListSemanticsUnSupported keeps the reflector from streaming the first list itself, which would hold every object.
func (*watcher) IsWatchListSemanticsUnSupported() bool { return true }

func (w *watcher) request(options metav1.ListOptions) *rest.Request {
	options.LabelSelector = w.Labels
	if w.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, w.Name).String()
	}
	return w.client.Get().NamespaceIfScoped(w.Namespace, w.Namespace != "").Resource(w.Kind.Resource.Resource).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

func (w *watcher) noteFailure(ctx context.Context, err error) error {
	if err != nil && ctx.Err() == nil {
		WatchFailures.WithLabelValues(w.Kind.Resource.Resource).Inc()
		slog.Warn("cannot follow the API server; keeping what is known", "resource", w.Kind.Resource.Resource, "error", err)
	}
	return err
}

func (w *watcher) put(obj client.Object) {
	w.known.Insert(client.ObjectKeyFromObject(obj))
	w.Put(obj)
}

func (w *watcher) forget(name types.NamespacedName) {
	w.known.Delete(name)
	w.Watch.Delete(name)
}

func (w *watcher) Add(obj any) error { return w.Update(obj) }

func (w *watcher) Update(obj any) error {
	if obj, ok := obj.(client.Object); ok {
		w.put(obj)
	}
	return nil
}

func (w *watcher) Delete(obj any) error {
	if obj, ok := obj.(client.Object); ok {
		w.forget(client.ObjectKeyFromObject(obj))
	}
	return nil
}

// Replace ends a list. Its objects are already put, so only those that it lacks are left to deal with.
func (w *watcher) Replace(present []any, _ string) error {
	gone := w.known.Clone()
	for _, obj := range present {
		if obj, ok := obj.(client.Object); ok {
			gone.Delete(client.ObjectKeyFromObject(obj))
		}
	}
	for name := range gone {
		w.forget(name)
	}
	w.markListed()
	return nil
}

func (*watcher) Resync() error { return nil }
