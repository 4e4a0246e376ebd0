package mcpserve

import (
	"context"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

// Spans follow OpenTelemetry's semantic conventions for MCP. Without a tracer there are none, and a client's
// trace context passes to the backend with the rest of _meta.

var w3c propagation.TraceContext

// startSpan continues the trace in _meta or, failing that, the one in the HTTP headers.
func (x *exchange) startSpan() {
	tracer := x.server.options.Tracer
	if tracer == nil {
		return
	}
	meta, carrier := x.message.Params.Get("_meta"), propagation.MapCarrier{}
	for _, key := range w3c.Fields() {
		carrier[key] = meta.Get(key).Text()
	}
	parent := w3c.Extract(w3c.Extract(x.ctx, propagation.HeaderCarrier(x.request.Header)), carrier)
	x.ctx, x.span = tracer.Start(parent, knownMethod(x.method), trace.WithSpanKind(trace.SpanKindServer), trace.WithTimestamp(x.started))
}

func (x *exchange) startClientSpan(ctx context.Context) (context.Context, trace.Span) {
	if x.span == nil {
		return ctx, nil
	}
	ctx, span := x.server.options.Tracer.Start(ctx, "", trace.WithSpanKind(trace.SpanKindClient)) //nolint:spancheck // endVisit ends it.
	x.describe(span)
	span.SetAttributes(attribute.String("toolcat.backend", x.backend.Namespace+"/"+x.backend.Name))
	return ctx, span //nolint:spancheck // As above.
}

// traceContext returns the keys and values that make a backend's spans children of the context's.
func (x *exchange) traceContext(ctx context.Context) map[string]string {
	if x.span == nil {
		return nil
	}
	carrier := propagation.MapCarrier{}
	w3c.Inject(ctx, carrier)
	return carrier
}

func (x *exchange) describe(span trace.Span) {
	if !span.IsRecording() {
		return
	}
	method, target := knownMethod(x.method), ""
	attributes := []attribute.KeyValue{
		attribute.String("mcp.method.name", method),
		attribute.String("mcp.protocol.version", string(x.client.Revision)),
		attribute.String("network.transport", "tcp"),
		attribute.String("toolcat.catalog", x.endpoint.Namespace+"/"+x.endpoint.Name),
	}
	if x.id != nil {
		attributes = append(attributes, attribute.String("jsonrpc.request.id", clip(strings.Trim(string(x.id), `"`))))
	}
	// A name that was not found is the client's free text.
	if x.gate != gateDiscover && x.name != "" {
		switch method {
		case wire.MethodCallTool:
			target = " " + x.name
			attributes = append(attributes, attribute.String("gen_ai.operation.name", "execute_tool"), attribute.String("gen_ai.tool.name", x.name))
		case wire.MethodGetPrompt:
			target = " " + x.name
			attributes = append(attributes, attribute.String("gen_ai.prompt.name", x.name))
		case wire.MethodReadResource:
			attributes = append(attributes, attribute.String("mcp.resource.uri", x.name))
		}
	}
	span.SetName(method + target)
	span.SetAttributes(attributes...)
}

func (x *exchange) endServerSpan(failure *wire.Error) {
	if x.span == nil {
		return
	}
	x.describe(x.span)
	errorType := outcomeOK
	switch {
	case failure != nil:
		errorType = strconv.Itoa(failure.Code)
		x.span.SetAttributes(attribute.String("rpc.response.status_code", errorType))
	case x.reason != "" || x.outcome == outcomeToolError:
		errorType = outcomeToolError
	}
	if x.reason != "" {
		x.span.SetAttributes(attribute.String("toolcat.reason", x.reason))
	}
	endSpan(x.span, errorType)
}

// endSpan ends a span, which may be nil, with an error's type or with outcomeOK.
func endSpan(span trace.Span, outcome string) {
	if span == nil {
		return
	}
	if outcome != outcomeOK {
		span.SetAttributes(attribute.String("error.type", outcome))
		span.SetStatus(codes.Error, "")
	}
	span.End()
}
