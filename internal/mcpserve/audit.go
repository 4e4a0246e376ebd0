package mcpserve

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	auditBufferSize = 64 << 10
	auditDelay      = 50 * time.Millisecond
)

// auditLog writes one JSON line for each request. Lines are gathered briefly, to spare each request a system
// call. When the output blocks, so do requests: no record is dropped.
type auditLog struct {
	handler slog.Handler

	mu       sync.Mutex
	output   io.Writer
	buffered *bufio.Writer
}

func newAuditLog(output io.Writer) *auditLog {
	log := &auditLog{output: output, buffered: bufio.NewWriterSize(output, auditBufferSize)}
	log.handler = slog.NewJSONHandler(log, nil)
	return log
}

// Write takes one line, and never parts it between two writes.
func (l *auditLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(line) > l.buffered.Available() {
		l.flushLocked()
	}
	if l.buffered.Buffered() == 0 {
		time.AfterFunc(auditDelay, l.flush)
	}
	return l.buffered.Write(line)
}

func (l *auditLog) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flushLocked()
}

func (l *auditLog) flushLocked() {
	if err := l.buffered.Flush(); err != nil {
		slog.Error("audit records were lost", "error", err)
		l.buffered.Reset(l.output)
	}
}

func (l *auditLog) write(x *exchange, failure *wire.Error, ended time.Time) {
	attrs := make([]slog.Attr, 0, 16)
	add := func(key, value string) {
		if value != "" {
			attrs = append(attrs, slog.String(key, value))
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
	add("address", x.from.String())
	if x.supportedRevision() {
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
		attrs = append(attrs, slog.Int("code", failure.Code))
		// A parity error of toolcat's own names the header and the category, and no value.
		if failure.Code == wire.CodeHeaderMismatch && x.backend == nil {
			x.detail = failure.Message
		}
	}
	add("detail", x.detail)
	if x.backend != nil {
		add("backend", x.backend.Namespace+"/"+x.backend.Name)
	}
	var sent []string
	for _, name := range x.recognized {
		if len(x.request.Header[name]) > 0 {
			sent = append(sent, name)
		}
	}
	if sent != nil {
		attrs = append(attrs, slog.Any("headers", sent))
	}
	if x.span != nil {
		add("trace", x.span.SpanContext().TraceID().String())
	}
	attrs = append(attrs, slog.Int64("durationMicros", ended.Sub(x.started).Microseconds()))

	entry := slog.NewRecord(ended, slog.LevelInfo, "audit", 0)
	entry.AddAttrs(attrs...)
	_ = l.handler.Handle(context.Background(), entry) // The next flush reports a broken output.
}

// supportedRevision reports whether the request's revision is one that toolcat knows, and not a client's free text.
func (x *exchange) supportedRevision() bool {
	return x.endpoint != nil && x.supported(x.client.Revision)
}
