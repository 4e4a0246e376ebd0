package credentials

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

func TestResolve(t *testing.T) {
	ref := v1alpha1.SecretKeyRef{Name: "backend", Key: "key"}
	header := &v1alpha1.MCPBackendSpec{Credentials: &v1alpha1.Credentials{Headers: []v1alpha1.SecretHeader{{Prefix: "Token ", SecretRef: ref}}}}
	holding := func(value string) func(string, string) ([]byte, error) {
		return func(string, string) ([]byte, error) { return []byte(value), nil }
	}
	config, err := Resolve(header, holding("\uFEFFvalue\r\n"))
	if want := []Header{{"Authorization", "Token value", true, 6}}; err != nil || !slices.Equal(config.Headers, want) {
		t.Errorf("got %v, %v; want %v", config.Headers, err, want)
	}
	if _, err := Resolve(header, func(string, string) ([]byte, error) { return nil, fs.ErrNotExist }); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want the reader's error", err)
	}
	for _, c := range []struct {
		spec        *v1alpha1.MCPBackendSpec
		value, want string
	}{
		{header, "\n", "is empty"},
		{header, "planted\r\nX-Admin: 1", "headers[0].secretRef"},
		{&v1alpha1.MCPBackendSpec{TLS: &v1alpha1.BackendTLS{CASecretRef: &ref}}, "planted", "no PEM certificate"},
		{&v1alpha1.MCPBackendSpec{TLS: &v1alpha1.BackendTLS{ClientCertificateRef: &v1alpha1.SecretRef{Name: "client"}}}, "planted", "tls.crt and tls.key"},
	} {
		if _, err := Resolve(c.spec, holding(c.value)); !strings.Contains(fmt.Sprint(err), c.want) || strings.Contains(fmt.Sprint(err), "planted") {
			t.Errorf("got %v, want %q and no value", err, c.want)
		}
	}
}

func TestCheck(t *testing.T) {
	spec := &v1alpha1.MCPBackendSpec{URL: "http://backend.test", TLS: &v1alpha1.BackendTLS{CABundle: "LS0t"}, Credentials: &v1alpha1.Credentials{
		Headers:         []v1alpha1.SecretHeader{{Name: "X-Key"}, {Name: "x-key"}, {}, {Name: "host"}, {Name: "MCP-Name"}, {Name: "x-forwarded-user"}},
		TokenExchange:   &v1alpha1.OAuthClient{TokenURL: "https://login.test/token"},
		ForwardIdentity: true,
	}}
	fields := func(listed ...string) string {
		var all []string
		for _, fault := range Check(spec, egress.Policy{}, listed) {
			all = append(all, strings.TrimPrefix(fault.Field, "spec.credentials."))
		}
		return strings.Join(all, " ")
	}
	const always = "spec.tls spec.tls.caBundle headers[1].name headers[2].name headers[3].name headers[4].name headers[5].name"
	if got := fields("https://login.test/token"); got != always {
		t.Errorf("got %s", got)
	}
	if got := fields("https://login.test/"); got != always+" tokenExchange.tokenURL" {
		t.Errorf("with an unlisted endpoint got %s", got)
	}
}
