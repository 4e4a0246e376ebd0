package cluster

import (
	"bytes"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/internal/catalog"
)

// gatewayPause is the least time between two of the gateway's snapshots.
const gatewayPause = 10 * time.Millisecond

// Sink is a gateway, as the cluster sees it. No method is called concurrently with itself.
type Sink interface {
	Publish(*catalog.Snapshot)
	// SetKey comes before the first Publish, unless the operator has yet to make the key.
	SetKey([]byte)
	// SetPeers gives the sorted addresses of the ready replicas, this one included.
	SetPeers(readyIPs []string)
}

// Follow tells sink what the cluster holds until ctx ends. The first Publish comes only after every kind has been
// listed. While the API server is away the sink hears nothing, and so keeps what it has.
func Follow(ctx context.Context, config *rest.Config, o Options, store *catalog.Store, sink Sink) error {
	if err := o.Validate(); err != nil {
		return err
	}
	mirror := NewMirror(store)
	watches := append(mirror.References(o), mirror.copies(o.SystemNamespace), watchKey(o, sink))
	for _, namespace := range o.Namespaces() {
		for _, kind := range OwnKinds {
			watches = append(watches, mirror.watch(kind, namespace, "", ""))
		}
	}
	if o.GatewayService != "" {
		watches = append(watches, watchPeers(o, sink))
	}
	return mirror.Run(ctx, config, watches, nil, gatewayPause, sink.Publish)
}

func watchKey(o Options, sink Sink) Watch {
	var last []byte
	return Watch{
		Kind: Secrets, Namespace: o.SystemNamespace, Name: o.KeySecret,
		Put: func(obj client.Object) {
			if secret, ok := obj.(*corev1.Secret); ok {
				if key := secret.Data[KeyField]; len(key) == KeyBytes && !bytes.Equal(key, last) {
					last = key
					sink.SetKey(key)
				}
			}
		},
		Delete: func(types.NamespacedName) {}, // The old key serves until the operator has made the next.
	}
}

func watchPeers(o Options, sink Sink) Watch {
	var last []string
	bySlice := map[string][]string{}
	set := func(slice string, ready []string) {
		if bySlice[slice] = ready; len(ready) == 0 {
			delete(bySlice, slice)
		}
		all := sets.New[string]() // An endpoint that moves between slices is in both for a moment.
		for _, addresses := range bySlice {
			all.Insert(addresses...)
		}
		if peers := sets.List(all); !slices.Equal(peers, last) {
			last = peers
			sink.SetPeers(slices.Clone(peers))
		}
	}
	return Watch{
		Kind: endpointSlices, Namespace: o.SystemNamespace, Labels: discoveryv1.LabelServiceName + "=" + o.GatewayService,
		Put: func(obj client.Object) {
			if slice, ok := obj.(*discoveryv1.EndpointSlice); ok {
				set(slice.Name, readyAddresses(slice))
			}
		},
		Delete: func(name types.NamespacedName) { set(name.Name, nil) },
	}
}

func readyAddresses(slice *discoveryv1.EndpointSlice) []string {
	var ready []string
	for _, endpoint := range slice.Endpoints {
		// The API asks that an unknown readiness count as ready, and gives meaning to the first address alone.
		if (endpoint.Conditions.Ready == nil || *endpoint.Conditions.Ready) && len(endpoint.Addresses) > 0 {
			ready = append(ready, endpoint.Addresses[0])
		}
	}
	return ready
}
