package mcpserve

import (
	"io"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	auditBufferSize = 64 << 10
	auditDelay      = 50 * time.Millisecond
)

// auditLog writes one JSON line for each request. Lines are gathered briefly, to spare each request a system
// call. When the output blocks, so do requests: no record is dropped.
type auditLog struct {
	output io.Writer

	mu      sync.Mutex
	pending []byte
	// stamp is the start of every record of the millisecond stampedAt.
	stamp     []byte
	stampedAt int64
}

func (l *auditLog) write(x *exchange, failure *wire.Error, ended time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.pending) == 0 {
		time.AfterFunc(auditDelay, l.flush)
	}
	if l.stampedAt != ended.UnixMilli() {
		l.stamp = ended.UTC().AppendFormat(append(l.stamp[:0], `{"time":"`...), "2006-01-02T15:04:05.000Z")
		l.stamp, l.stampedAt = append(l.stamp, `","level":"INFO","msg":"audit"`...), ended.UnixMilli()
	}
	if l.pending = x.appendRecord(append(l.pending, l.stamp...), failure, ended); len(l.pending) >= auditBufferSize {
		l.flushLocked()
	}
}

func (l *auditLog) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.pending) > 0 {
		l.flushLocked()
	}
}

func (l *auditLog) flushLocked() {
	if _, err := l.output.Write(l.pending); err != nil {
		slog.Error("audit records were lost", "error", err)
	}
	l.pending = l.pending[:0]
}

// appendRecord completes a line as slog's JSON handler would, without its allocations.
func (x *exchange) appendRecord(dst []byte, failure *wire.Error, ended time.Time) []byte {
	add := func(key, value string) {
		if value != "" {
			dst = rawjson.AppendString(append(append(append(dst, `,"`...), key...), `":`...), value)
		}
	}
	if x.endpoint != nil {
		add("catalog", x.endpoint.path[len("/mcp/"):])
		add("revision", x.endpoint.Revision)
	}
	if x.caller != nil {
		add("caller", x.caller.User)
		add("provider", x.caller.Provider)
	}
	dst = append(x.from.WithZone("").AppendTo(append(dst, `,"address":"`...)), '"')
	// An unsupported revision is the client's free text.
	if x.endpoint != nil && x.supported(x.client.Revision) {
		add("protocol", string(x.client.Revision))
	}
	add("method", clip(x.method))
	add("name", clip(x.name))
	add("outcome", x.outcome)
	if x.reason != "" {
		add("gate", x.gate)
		add("reason", x.reason)
	}
	if failure != nil {
		dst = strconv.AppendInt(append(dst, `,"code":`...), int64(failure.Code), 10)
		// A parity error of toolcat's own names the header and the category, and no value.
		if failure.Code == wire.CodeHeaderMismatch && x.backend == nil {
			x.detail = failure.Message
		}
	}
	add("detail", x.detail)
	if x.backend != nil {
		add("backend", x.backend.Namespace+"/"+x.backend.Name)
	}
	if len(x.recognized) > 0 {
		dst = append(dst, `,"headers":[`...)
		for _, name := range x.recognized {
			if len(x.request.Header[name]) > 0 {
				dst = rawjson.AppendString(rawjson.AppendComma(dst), name)
			}
		}
		dst = append(dst, ']')
	}
	if x.span != nil {
		add("trace", x.span.SpanContext().TraceID().String())
	}
	return append(strconv.AppendInt(append(dst, `,"durationMicros":`...), ended.Sub(x.started).Microseconds(), 10), "}\n"...)
}
