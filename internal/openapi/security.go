package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/importer"
)

func (d *Document) securitySchemes() map[string]*openapi3.SecurityScheme {
	schemes := map[string]*openapi3.SecurityScheme{}
	if d.Components != nil {
		for name, ref := range d.Components.SecuritySchemes {
			if ref != nil && ref.Value != nil {
				schemes[name] = ref.Value
			}
		}
	}
	return schemes
}

// suppliedElsewhere reports whether a parameter is a credential, or a header that OpenAPI says to ignore.
func (d *Document) suppliedElsewhere(p *openapi3.Parameter) bool {
	for _, scheme := range d.securitySchemes() {
		if scheme.Type == "apiKey" && scheme.In == p.In && strings.EqualFold(scheme.Name, p.Name) {
			return true
		}
	}
	return p.In == openapi3.ParameterInHeader && slices.Contains([]string{"accept", "content-type", "authorization"}, strings.ToLower(p.Name))
}

// credentialsComment returns, as YAML comments that continue a backend's spec, a stanza for each security scheme.
func (d *Document) credentialsComment(backend string) (comment string, warnings []string) {
	var out strings.Builder
	schemes := d.securitySchemes()
	if len(schemes) > 0 {
		fmt.Fprintf(&out, "  ## Uncomment what applies. The Secret needs the label %s: \"true\".\n", v1alpha1.LabelCredential)
	}
	for _, name := range slices.Sorted(maps.Keys(schemes)) {
		note, stanza := credentialsOf(schemes[name], func(key string) string {
			return fmt.Sprintf("{name: %q, key: %s}", importer.Slug(backend)+"-credentials", key)
		})
		if stanza == nil {
			warnings = append(warnings, fmt.Sprintf("the security scheme %q is %s", name, note))
		}
		fmt.Fprintf(&out, "  ## %s\n", contract.Printable(name+": "+note))
		for _, line := range stanza {
			fmt.Fprintf(&out, "  # %s\n", line)
		}
	}
	return out.String(), warnings
}

func credentialsOf(scheme *openapi3.SecurityScheme, secret func(key string) string) (note string, stanza []string) {
	quote := strconv.QuoteToASCII
	header := func(name, prefix, key string) []string {
		lines := []string{"credentials:", "  headers:", "  - name: " + quote(name)}
		if prefix != "" {
			lines = append(lines, "    prefix: "+quote(prefix))
		}
		return append(lines, "    secretRef: "+secret(key))
	}
	switch flows := cmp.Or(scheme.Flows, &openapi3.OAuthFlows{}); {
	case scheme.Type == "apiKey" && scheme.In == openapi3.ParameterInHeader:
		return "a key in a header", header(scheme.Name, "", "key")
	case scheme.Type == "apiKey" && scheme.In == openapi3.ParameterInCookie:
		return "a key in a cookie", header("Cookie", scheme.Name+"=", "key")
	case scheme.Type == "http" && strings.EqualFold(scheme.Scheme, "basic"):
		return "the Secret's value is the Base64 of user:password", header("Authorization", "Basic ", "basic")
	case flows.ClientCredentials != nil:
		lines := []string{
			"credentials:", "  clientCredentials:", "    tokenURL: " + quote(flows.ClientCredentials.TokenURL),
			"    clientID: CHANGE-ME", "    clientSecretRef: " + secret("client-secret"),
		}
		if scopes := slices.Sorted(maps.Keys(flows.ClientCredentials.Scopes)); len(scopes) > 0 {
			for i, scope := range scopes {
				scopes[i] = quote(scope)
			}
			lines = append(lines, "    scopes: ["+strings.Join(scopes, ", ")+"]")
		}
		return "OAuth client credentials; keep only the scopes that the tools need", lines
	case scheme.Type == "oauth2" || scheme.Type == "openIdConnect":
		return "an access token; for one of each caller's own, use credentials.tokenExchange", header("Authorization", "Bearer ", "token")
	case scheme.Type == "http" && strings.EqualFold(scheme.Scheme, "bearer"):
		return "a bearer token", header("Authorization", "Bearer ", "token")
	case scheme.Type == "mutualTLS":
		return "a client certificate, in tls.crt and tls.key", []string{"tls:", "  clientCertificateRef: {name: CHANGE-ME}"}
	case scheme.Type == "apiKey":
		return "a key in the " + scheme.In + ", where toolcat sends no credential", nil
	default:
		return strings.TrimSpace(scheme.Type+" "+scheme.Scheme) + " authentication, which toolcat cannot do", nil
	}
}
