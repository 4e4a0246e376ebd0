package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"
)

// exchange is one request to one gateway, and what its answer must hold.
type exchange struct {
	gateway *process
	path    string
	header  map[string]string
	// body is empty for a GET.
	body string
	// want is a result whose members the answer must have, by value, with the request's stamp.
	want string
}

var stamps atomic.Int64

// send makes the request with a new stamp, and returns the stamp.
func (l *lab) send(e exchange, response *fasthttp.Response) (string, error) {
	request := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(request)
	stamp := fmt.Sprintf("%s%012d", stampPrefix, stamps.Add(1))
	request.SetRequestURI(e.gateway.url + strings.Replace(e.path, blankStamp, stamp, 1))
	if e.body != "" {
		request.Header.SetMethod(fasthttp.MethodPost)
		request.Header.SetContentType("application/json")
		request.SetBodyString(strings.Replace(e.body, blankStamp, stamp, 1))
	}
	request.Header.Set("Accept", "application/json, text/event-stream")
	for name, value := range e.header {
		request.Header.Set(name, value)
	}
	if err := l.client.Do(request, response); err != nil {
		return "", err
	}
	if response.StatusCode() != fasthttp.StatusOK {
		return "", fmt.Errorf("status %d: %.300s", response.StatusCode(), response.Body())
	}
	return stamp, nil
}

// resultIn returns the result in a JSON-RPC answer of either type, or the whole of any other answer.
func resultIn(body []byte) json.RawMessage {
	body = bytes.TrimPrefix(body, []byte("event: message\ndata: "))
	var message struct{ Result json.RawMessage }
	if json.Unmarshal(body, &message) != nil || message.Result == nil {
		return body
	}
	return message.Result
}

// model checks one answer by value, and returns it with a blank stamp. Every later one must equal it byte for byte.
func (l *lab) model(e exchange) ([]byte, error) {
	var response fasthttp.Response
	stamp, err := l.send(e, &response)
	if err != nil {
		return nil, err
	}
	var got, want map[string]any
	if err := cmp.Or(json.Unmarshal(resultIn(response.Body()), &got), json.Unmarshal([]byte(strings.ReplaceAll(e.want, blankStamp, stamp)), &want)); err != nil {
		return nil, fmt.Errorf("%w in %.300s", err, response.Body())
	}
	for member, value := range want {
		if member != "resultType" && !reflect.DeepEqual(got[member], value) {
			return nil, fmt.Errorf("wrong %s in %.400s", member, response.Body())
		}
	}
	return bytes.ReplaceAll(response.Body(), []byte(stamp), []byte(blankStamp)), nil
}

// cpuPerRequest loads a gateway for a while, and returns the microseconds of its CPU that each request took.
func (l *lab) cpuPerRequest(ctx context.Context, e exchange, model []byte, connections int, duration time.Duration) (float64, error) {
	between := bytes.Split(model, []byte(blankStamp))
	before, err := e.gateway.cpuTime()
	if err != nil {
		return 0, err
	}
	var count atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	deadline := time.Now().Add(duration)
	for range connections {
		group.Go(func() error {
			var response fasthttp.Response
			for time.Now().Before(deadline) && ctx.Err() == nil {
				stamp, err := l.send(e, &response)
				if err != nil {
					return err
				}
				if !matches(response.Body(), between, []byte(stamp)) {
					return fmt.Errorf("a wrong answer: %.400s", response.Body())
				}
				count.Add(1)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	after, err := e.gateway.cpuTime()
	return float64((after - before).Microseconds()) / float64(count.Load()), err
}

// matches reports whether body is the parts with the stamp between them.
func matches(body []byte, parts [][]byte, stamp []byte) bool {
	body, ok := bytes.CutPrefix(body, parts[0])
	for _, part := range parts[1:] {
		if ok {
			body, ok = bytes.CutPrefix(body, stamp)
		}
		if ok {
			body, ok = bytes.CutPrefix(body, part)
		}
	}
	return ok && len(body) == 0
}
