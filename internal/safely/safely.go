// Package safely keeps a panic from costing more than the work that caused it.
package safely

import (
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

var panics atomic.Int64

// Go runs work in a goroutine whose panic does not end the process.
func Go(work func()) {
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				Report(cause)
			}
		}()
		work()
	}()
}

// Report logs and counts a recovered panic. Only the runtime's own text is logged: any other may quote a request.
func Report(cause any) {
	panics.Add(1)
	text := fmt.Sprintf("%T", cause)
	if fault, ok := cause.(runtime.Error); ok {
		text = fault.Error()
	}
	slog.Error("recovered from a panic", "cause", text, "stack", string(debug.Stack()))
}

// Panics returns how many have been reported.
func Panics() int64 { return panics.Load() }
