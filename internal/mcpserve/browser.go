package mcpserve

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

// checkOrigin keeps other sites' pages out. That the origin equals the host proves nothing: under DNS rebinding it does.
func (x *exchange) checkOrigin() *wire.Error {
	origins := x.request.Header["Origin"]
	if len(origins) == 0 {
		return nil
	}
	allowed := slices.Contains(x.endpoint.AllowedOrigins, origins[0]) || x.server.options.Loopback && isLoopbackOrigin(origins[0])
	if len(origins) > 1 || !allowed {
		return refusal(http.StatusForbidden, reasonOriginDenied, "This origin is not among the catalog's allowedOrigins")
	}
	x.setHeader("Access-Control-Allow-Origin", origins[0])
	x.setHeader("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate, Retry-After")
	x.setHeader("Vary", "Origin")
	return nil
}

func isLoopbackOrigin(origin string) bool {
	parsed, err := url.Parse(origin)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || origin != parsed.Scheme+"://"+parsed.Host {
		return false
	}
	address, err := netip.ParseAddr(parsed.Hostname())
	return parsed.Hostname() == "localhost" || err == nil && address.IsLoopback()
}

func (x *exchange) preflight() {
	allowPreflight(x.writer, x.request, "POST, GET, DELETE")
	x.finish(http.StatusNoContent, nil)
}

// allowPreflight admits the headers that were asked for, since the names of Mcp-Param-* are each tool's own.
func allowPreflight(w http.ResponseWriter, r *http.Request, methods string) {
	var names []string
	for name := range strings.SplitSeq(r.Header.Get("Access-Control-Request-Headers"), ",") {
		if name = strings.TrimSpace(name); httpguts.ValidHeaderFieldName(name) {
			names = append(names, name)
		}
	}
	w.Header().Set("Access-Control-Allow-Methods", methods)
	w.Header().Set("Access-Control-Allow-Headers", strings.Join(names, ", "))
	w.Header().Set("Access-Control-Max-Age", "600")
}
