package mcpserve

import (
	"net/http"
	"strings"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

func (s *Server) serveMetadata(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimPrefix(r.URL.Path, auth.MetadataPath)
	var document []byte
	if served := s.state.Load().endpoints[strings.TrimSuffix(path, "/")]; served != nil {
		document = served.Auth.Metadata(s.publicURL(r) + path)
	}
	// The document is public, and clients in browsers must read it before they have a token.
	w.Header().Set("Access-Control-Allow-Origin", "*")
	switch {
	case r.Method == http.MethodOptions:
		allowPreflight(w, r, http.MethodGet)
		w.WriteHeader(http.StatusNoContent)
	case document == nil:
		http.Error(w, "No catalog with an OIDC issuer is served at this path", http.StatusNotFound)
	default:
		w.Header().Set("Content-Type", wire.MediaJSON)
		_, _ = w.Write(document)
	}
}

func (x *exchange) challenge(code string, scopes []string) {
	x.setHeader("WWW-Authenticate", x.endpoint.Auth.Challenge(x.server.publicURL(x.request)+x.endpoint.path, code, scopes))
}

func (s *Server) publicURL(r *http.Request) string {
	switch {
	case s.options.PublicURL != "":
		return strings.TrimSuffix(s.options.PublicURL, "/")
	case r.TLS != nil:
		return "https://" + r.Host
	default:
		return "http://" + r.Host
	}
}
