package mcpserve

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/toolcat-dev/toolcat/internal/peers"
)

// clientAddress returns the nearest address that is no trusted proxy's. Those beyond it are the client's own word.
func (s *Server) clientAddress(r *http.Request, fromPeer bool) netip.Addr {
	if fromPeer {
		return peers.ClientOf(r)
	}
	remote, _ := netip.ParseAddrPort(r.RemoteAddr) // The zero address stands for an unknown one.
	address := remote.Addr().Unmap()
	trusted := func(proxies netip.Prefix) bool { return proxies.Contains(address) }
	if !slices.ContainsFunc(s.options.TrustedProxies, trusted) {
		return address
	}
	for _, entry := range slices.Backward(strings.Split(strings.Join(r.Header["X-Forwarded-For"], ","), ",")) {
		earlier, err := netip.ParseAddr(strings.TrimSpace(entry))
		if err != nil {
			break
		}
		if address = earlier.Unmap(); !slices.ContainsFunc(s.options.TrustedProxies, trusted) {
			break
		}
	}
	return address
}
