package credentials

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

// reservedHeaders frame a request, or are written by toolcat.
var reservedHeaders = []string{
	"Accept", "Accept-Encoding", "Connection", "Content-Encoding", "Content-Length", "Content-Type", "Expect", "Host",
	"Keep-Alive", "Last-Event-Id", "Proxy-Connection", "Te", "Traceparent", "Tracestate", "Trailer", "Transfer-Encoding", "Upgrade",
}

// Check returns the faults of a backend's spec.credentials and spec.tls.
// Those of type Forbidden are addresses that the administrator has not allowed.
func Check(spec *v1alpha1.MCPBackendSpec, policy egress.Policy, exchangeEndpoints []string) field.ErrorList {
	faults := checkTLS(spec)
	c := spec.Credentials
	if c == nil {
		return faults
	}
	path := field.NewPath("spec", "credentials")
	for i, h := range c.Headers {
		if fault := headerFault(c, i); fault != "" {
			faults = append(faults, field.Invalid(path.Child("headers").Index(i).Child("name"), headerName(h), fault))
		}
	}
	if client := c.ClientCredentials; client != nil {
		faults = append(faults, checkClient(path.Child("clientCredentials"), client, policy)...)
	}
	if client := c.TokenExchange; client != nil {
		faults = append(faults, checkClient(path.Child("tokenExchange"), client, policy)...)
		if !slices.Contains(exchangeEndpoints, client.TokenURL) {
			faults = append(faults, field.Forbidden(path.Child("tokenExchange", "tokenURL"),
				"callers' tokens would be sent there, so the administrator must list this exact URL in --token-exchange-endpoints"))
		}
	}
	return faults
}

func checkClient(path *field.Path, client *v1alpha1.OAuthClient, policy egress.Policy) field.ErrorList {
	return auth.CheckEndpoint(path, "tokenURL", client.TokenURL, client.CABundle, egress.TokenEndpoint, policy)
}

func headerFault(c *v1alpha1.Credentials, i int) string {
	name := headerName(c.Headers[i])
	switch {
	case slices.Contains(reservedHeaders, name) || strings.HasPrefix(name, "Mcp-"):
		return "toolcat writes this header itself; choose another"
	case name == headerAuthorization && (c.ClientCredentials != nil || c.TokenExchange != nil):
		return "the OAuth token goes in this header; name another"
	case c.ForwardIdentity && (name == HeaderUser || name == HeaderGroups):
		return "forwardIdentity writes this header; name another"
	case slices.ContainsFunc(c.Headers[:i], func(h v1alpha1.SecretHeader) bool { return headerName(h) == name }):
		return "an earlier entry has this name too; keep one"
	}
	return ""
}

func checkTLS(spec *v1alpha1.MCPBackendSpec) field.ErrorList {
	if spec.TLS == nil {
		return nil
	}
	path := field.NewPath("spec", "tls")
	var faults field.ErrorList
	if strings.HasPrefix(spec.URL, "http:") || spec.Service != nil && spec.Service.Scheme == "http" {
		faults = append(faults, field.Invalid(path, field.OmitValueType{}, "has no effect on an http backend; use https, or remove it"))
	}
	if _, err := egress.TLSConfig(spec.TLS.CABundle); err != nil {
		faults = append(faults, field.Invalid(path.Child("caBundle"), field.OmitValueType{}, err.Error()))
	}
	return faults
}
