// Package backend calls out: to MCP servers of any revision, and to HTTP APIs.
package backend

import (
	"time"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/backend/credentials"
)

// Config is an MCPBackend with its references resolved. It is never changed once in use.
type Config struct {
	Namespace, Name string
	Protocol        v1alpha1.Protocol
	URL             string
	// InCluster marks a Service, which may have a private address.
	InCluster bool
	// DialAddress, when set, is dialled in place of the URL's host.
	DialAddress string
	// Timeout is the deadline of a call whose tool has none of its own. Zero means none.
	Timeout time.Duration
	// MaxConcurrent bounds the calls in flight. Zero means no bound.
	MaxConcurrent int
	Credentials   credentials.Config
	// Trouble, when set, is why every call must fail. Callers see it.
	Trouble string
}
