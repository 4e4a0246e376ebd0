package egress

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// MaxRedirects is how many redirects one request may follow.
const MaxRedirects = 5

// Client returns an HTTP client behind the guard; config may be nil. Its requests need a deadline of their
// own. It uses no proxy, since the guard would then see only the proxy's address.
func (g *Guard) Client(purpose Purpose, config *tls.Config) *http.Client {
	return &http.Client{
		Transport: &schemeTransport{
			secure: g.transport(route{purpose: purpose}, config),
			plain:  g.transport(route{purpose, purpose.needsTLS()}, nil),
		},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if len(via) > MaxRedirects {
				return fmt.Errorf("more than %d redirects", MaxRedirects)
			}
			_, err := Redirect(via[len(via)-1].URL, next.Response.StatusCode, next.URL.String())
			return err
		},
	}
}

func (g *Guard) transport(r route, config *tls.Config) *http.Transport {
	// net/http lets a connection attempt outlive its request, so the attempt needs a limit of its own.
	const connectTimeout = 30 * time.Second
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, connectTimeout)
			defer cancel()
			return g.dial(ctx, r, address)
		},
		TLSClientConfig:        config.Clone(),
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		MaxIdleConnsPerHost:    8,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: 64 << 10,
	}
}

// schemeTransport tells the guard what a dialer cannot see: whether TLS will follow.
type schemeTransport struct {
	secure, plain *http.Transport
}

func (t *schemeTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == "https" {
		return t.secure.RoundTrip(request)
	}
	return t.plain.RoundTrip(request)
}

func (t *schemeTransport) CloseIdleConnections() {
	t.secure.CloseIdleConnections()
	t.plain.CloseIdleConnections()
}

// Redirect returns where a redirect leads, if it may be followed: only a 307 or 308, which keep the method
// and body, and only within one origin, so that credentials go nowhere else.
func Redirect(from *url.URL, status int, location string) (*url.URL, error) {
	if status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect {
		return nil, fmt.Errorf("the server redirects with status %d, and only 307 and 308 are followed: use the final URL", status)
	}
	to, err := from.Parse(location)
	if err != nil || location == "" {
		return nil, errors.New("the server redirects without a valid Location")
	}
	if to.Scheme != from.Scheme || !strings.EqualFold(to.Hostname(), from.Hostname()) || portOf(to) != portOf(from) || to.User != nil {
		return nil, errors.New("the server redirects to another origin, which is never followed: use the final URL")
	}
	return to, nil
}

func portOf(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	}
	return "80"
}

// TLSConfig trusts the PEM certificates of caBundle, or the system's when it is empty.
func TLSConfig(caBundle string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caBundle == "" {
		return config, nil
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM([]byte(caBundle)) {
		return nil, errors.New("the CA bundle holds no PEM certificate: give the text from -----BEGIN CERTIFICATE----- on, not its Base64")
	}
	return config, nil
}
