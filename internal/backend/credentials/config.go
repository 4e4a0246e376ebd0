// Package credentials is what toolcat presents to a backend. No error of it holds a credential.
package credentials

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

const (
	headerAuthorization = "Authorization"
	maxValueBytes       = 32 << 10
)

// Header is one header of a request to a backend, with its name in canonical form.
type Header struct {
	Name, Value string
	// Secret marks a value that must never be shown. The credential itself begins at the offset SecretFrom,
	// after a prefix such as "Bearer ".
	Secret     bool
	SecretFrom int
}

// Secrets returns the credentials within headers, which an answer must not echo.
func Secrets(headers []Header) []string {
	var secrets []string
	for _, h := range headers {
		if h.Secret {
			secrets = append(secrets, h.Value[h.SecretFrom:])
		}
	}
	return secrets
}

// OAuthClient is a client's registration with its secret.
type OAuthClient struct {
	v1alpha1.OAuthClient
	ClientSecret string
}

// Config is a backend's credentials with every Secret read.
type Config struct {
	Headers                          []Header
	ClientCredentials, TokenExchange *OAuthClient
	ForwardIdentity                  bool
	// These are PEM.
	CABundle, ClientCertificate, ClientKey string
}

// Resolve reads the Secrets that a backend's spec refers to. Its error names the field and wraps secret's.
func Resolve(spec *v1alpha1.MCPBackendSpec, secret func(name, key string) ([]byte, error)) (Config, error) {
	r := resolver{secret: secret}
	var c Config
	if credentials := spec.Credentials; credentials != nil {
		for i, h := range credentials.Headers {
			value := r.line(fmt.Sprintf("spec.credentials.headers[%d].secretRef", i), h.SecretRef)
			c.Headers = append(c.Headers, Header{Name: headerName(h), Value: h.Prefix + value, Secret: true, SecretFrom: len(h.Prefix)})
		}
		c.ClientCredentials = r.client("spec.credentials.clientCredentials", credentials.ClientCredentials)
		c.TokenExchange = r.client("spec.credentials.tokenExchange", credentials.TokenExchange)
		c.ForwardIdentity = credentials.ForwardIdentity
	}
	if spec.TLS != nil {
		r.certificates(spec.TLS, &c)
	}
	if r.err != nil {
		return Config{}, r.err
	}
	return c, nil
}

func headerName(h v1alpha1.SecretHeader) string {
	return http.CanonicalHeaderKey(cmp.Or(h.Name, headerAuthorization))
}

// resolver keeps the first fault.
type resolver struct {
	secret func(name, key string) ([]byte, error)
	err    error
}

func (r *resolver) note(field string, err error) {
	if r.err == nil && err != nil {
		r.err = fmt.Errorf("%s: %w", field, err)
	}
}

func (r *resolver) text(field, name, key string) string {
	value, err := r.secret(name, key)
	r.note(field, err)
	text := auth.SecretText(value)
	if text == "" {
		r.note(field, fmt.Errorf("key %q of Secret %q is empty", key, name))
	}
	return text
}

func (r *resolver) line(field string, ref v1alpha1.SecretKeyRef) string {
	text := r.text(field, ref.Name, ref.Key)
	if len(text) > maxValueBytes || strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c == 0x7f }) {
		r.note(field, fmt.Errorf("key %q of Secret %q must be one line of at most 32 KiB, without control characters", ref.Key, ref.Name))
	}
	return text
}

func (r *resolver) client(field string, client *v1alpha1.OAuthClient) *OAuthClient {
	if client == nil {
		return nil
	}
	return &OAuthClient{OAuthClient: *client.DeepCopy(), ClientSecret: r.line(field+".clientSecretRef", client.ClientSecretRef)}
}

func (r *resolver) certificates(spec *v1alpha1.BackendTLS, c *Config) {
	c.CABundle = spec.CABundle
	if ref := spec.CASecretRef; ref != nil {
		const field = "spec.tls.caSecretRef"
		c.CABundle = r.text(field, ref.Name, ref.Key)
		_, err := egress.TLSConfig(c.CABundle)
		r.note(field, err)
	}
	if ref := spec.ClientCertificateRef; ref != nil {
		const field = "spec.tls.clientCertificateRef"
		c.ClientCertificate = r.text(field, ref.Name, corev1.TLSCertKey)
		c.ClientKey = r.text(field, ref.Name, corev1.TLSPrivateKeyKey)
		_, err := c.certificate()
		r.note(field, err)
	}
}

func (c *Config) certificate() (*tls.Certificate, error) {
	certificate, err := tls.X509KeyPair([]byte(c.ClientCertificate), []byte(c.ClientKey))
	if err != nil {
		// The cause can quote a part of the key's file.
		return nil, errors.New("tls.crt and tls.key are not a PEM certificate and its unencrypted private key")
	}
	return &certificate, nil
}

func (c *Config) tlsConfig() (*tls.Config, error) {
	config, err := egress.TLSConfig(c.CABundle)
	if err != nil || c.ClientCertificate == "" {
		return config, err
	}
	certificate, err := c.certificate()
	if err != nil {
		return nil, err
	}
	// Config.Certificates would withhold it from a server that names other CAs, and hide the true fault.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return certificate, nil }
	return config, nil
}
