package mcpserve

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	// recheckPeriod is how soon a revoked key or rule ends a stream.
	recheckPeriod = 2 * time.Second
	// A change is told after a pause that gathers those which follow it, and a share of a spread that grows
	// with the number of streams, so that their clients do not all list at once.
	changePause     = 100 * time.Millisecond
	spreadPerStream = time.Millisecond
	maxSpread       = 10 * time.Second
)

// listFlags are the members of a subscription's filter, by list.
var listFlags = [...]string{"toolsListChanged", "promptsListChanged", "resourcesListChanged", "resourcesListChanged"}

// listen serves subscriptions/listen. It agrees to no URI that is unknown or hidden, and says the same of both.
func (x *exchange) listen() *wire.Error {
	filter := x.message.Params.Get("notifications")
	requested := filter.Get("resourceSubscriptions")
	if filter.Kind() != rawjson.Object || requested.Given() && requested.Kind() != rawjson.Array || requested.Len() > maxSubscriptions {
		return invalidParams(reasonInvalidParams, fmt.Sprintf("params.notifications must be an object, with at most %d resourceSubscriptions in an array", maxSubscriptions))
	}
	if requested.Len() > 0 {
		if failure := x.limit(x.endpoint.path, x.endpoint.CallRate); failure != nil {
			return failure
		}
	}
	sources := map[string]*subscription{}
	for uri := range requested.Items() {
		if resource, _ := x.view.Resource(uri.Text()); resource != nil {
			if _, local := x.home().SessionKey(); !local && resource.Backend != nil {
				return errElsewhere
			}
			sources[uri.Text()] = x.source(uri.Text(), resource)
		}
	}
	var lists []wire.List
	agreed := []byte("{")
	for _, list := range wire.Lists {
		if filter.Get(listFlags[list]).True() {
			if lists = append(lists, list); list != wire.Templates {
				agreed = append(rawjson.AppendKey(agreed, listFlags[list]), "true"...)
			}
		}
	}
	if failure := x.becomeStream(); failure != nil {
		return failure
	}

	x.pinned = true
	var set subscriptions
	defer set.close()
	for uri, source := range sources {
		x.follow(&set, uri, source)
	}
	for uri, source := range sources {
		_ = x.await(&set, uri, source, x.started) // The acknowledgement leaves out what failed.
	}
	if uris := set.uris(); len(uris) > 0 {
		agreed = append(rawjson.AppendKey(agreed, "resourceSubscriptions"), '[')
		for _, uri := range uris {
			agreed = rawjson.AppendString(rawjson.AppendComma(agreed), uri)
		}
		agreed = append(agreed, ']')
	}
	x.notify(wire.NotifyAcknowledged, "notifications", append(agreed, '}'))
	return x.pump(lists, &set)
}

// streamSession serves the GET stream of a 2025 session.
func (x *exchange) streamSession() *wire.Error {
	if failure := x.needSession(); failure != nil {
		return failure
	}
	if failure := x.becomeStream(); failure != nil {
		return failure
	}
	x.server.sessions.attachStream(x)
	x.stream([]byte(wire.KeepAlive))
	x.refresh(&x.session.subscriptions)
	return x.pump(wire.Lists[:], &x.session.subscriptions)
}

// becomeStream turns a request into a long-lived stream, which holds its headers and no buffers.
func (x *exchange) becomeStream() *wire.Error {
	if !x.takesSSE {
		return refusal(http.StatusNotAcceptable, reasonNotAcceptable, "Accept must allow text/event-stream")
	}
	if failure := x.takePlace(x.endpoint.tenant.streams, reasonTooManyStreams); failure != nil {
		return failure
	}
	x.client.Capabilities, x.client.Info, x.round = nil, nil, round{}
	x.releaseScratch()
	x.isStream = true
	held := 0
	for name, values := range x.request.Header {
		for _, value := range values {
			held += len(name) + len(value)
		}
	}
	if !x.memory.Reserve(held) {
		return x.overloaded(backend.ReasonOutOfMemory)
	}
	return nil
}

// pump tells a client of changes to its own lists and resources, until it leaves or may no longer listen.
func (x *exchange) pump(lists []wire.List, set *subscriptions) *wire.Error {
	x.stayAlive()
	digests := x.digests(lists)
	recheck := time.NewTicker(recheckPeriod)
	defer recheck.Stop()
	owned := x.sessionKey != "" && len(x.server.options.Peers.Ahead(x.sessionKey)) == 0
	changed := x.endpoint.changed
	var due <-chan time.Time
	for seen := x.state; ; {
		select {
		case <-x.ctx.Done():
			return nil
		case <-x.server.streaming.Done():
			x.endSubscription()
			return nil
		case <-changed:
			spread := min(time.Duration(x.server.streams.Used()+1)*spreadPerStream, maxSpread)
			changed, due = nil, time.After(changePause+rand.N(spread))
			continue
		case <-due:
			due = nil
		case <-recheck.C:
			if owned && len(x.server.options.Peers.Ahead(x.sessionKey)) > 0 {
				return nil // The session's state has moved, and the client's next stream follows it.
			}
		case <-set.wakeups():
		}

		if failure := x.readmit(); failure != nil {
			return failure
		}
		x.gate = gateDiscover
		if due == nil && x.state != seen {
			seen, changed = x.state, x.endpoint.changed
			current := x.digests(lists)
			for _, method := range changedLists(lists, digests, current) {
				x.notify(method, "", nil)
			}
			digests = current
			x.refresh(set)
		}
		for _, uri := range set.takeUpdates() {
			if resource, _ := x.view.Resource(uri); resource != nil {
				x.notify(wire.NotifyResourceUpdated, "uri", rawjson.AppendString(nil, uri))
			}
		}
	}
}

func (x *exchange) digests(lists []wire.List) (digests [len(wire.Lists)]uint64) {
	for _, list := range lists {
		digests[list] = x.view.Digest(list)
	}
	return digests
}

func changedLists(lists []wire.List, before, after [len(wire.Lists)]uint64) (methods []string) {
	for _, list := range lists {
		if before[list] != after[list] {
			methods = append(methods, list.Changed())
		}
	}
	return slices.Compact(methods)
}

// openWithSubscription begins an object that names the stream's request, where it has one.
func (x *exchange) openWithSubscription() []byte {
	if x.id == nil {
		return []byte("{")
	}
	return append(append([]byte(`{"_meta":{"`+wire.MetaSubscriptionID+`":`), x.id...), '}')
}

// notify sends a notification with at most one parameter.
func (x *exchange) notify(method, key string, value []byte) {
	params := x.openWithSubscription()
	if key != "" {
		params = rawjson.AppendMember(params, key, value)
	}
	x.send(wire.AppendRequest(nil, nil, method, append(params, '}')))
}

// endSubscription ends a stream gracefully.
func (x *exchange) endSubscription() {
	if x.id != nil {
		x.finish(http.StatusOK, wire.AppendResult(nil, x.id, append(x.openWithSubscription(), `,"resultType":"complete"}`...)))
	}
}

func (x *exchange) subscribe() *wire.Error {
	uri, resource, failure := x.requestedResource()
	if failure == nil {
		failure = x.needSession()
	}
	if failure != nil {
		return failure
	}
	set := &x.session.subscriptions
	if set.get(uri) != nil {
		return x.emptyResult()
	}
	if set.count() >= maxSubscriptions {
		return invalidParams(reasonInvalidParams, fmt.Sprintf("A session can follow at most %d resources", maxSubscriptions))
	}
	x.gate = gateExecute
	source := x.source(uri, resource)
	x.follow(set, uri, source)
	switch err := x.await(set, uri, source, x.started); {
	case err == nil:
		return x.emptyResult()
	case errors.Is(err, errNoStreams):
		return x.overloaded(reasonTooManyStreams)
	case errors.Is(err, backend.ErrNoUpdates):
		return invalidParams(reasonNoUpdates, "The backend of this resource does not tell of changes to it")
	default:
		failure, _ = x.explain(err)
		return failure
	}
}

func (x *exchange) unsubscribe() *wire.Error {
	if failure := x.needSession(); failure != nil {
		return failure
	}
	x.session.subscriptions.set(x.message.Params.Get("uri").Text(), nil)
	return x.emptyResult()
}
