package catalog

import (
	"encoding/base64"
	"strings"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// Resource is the resource or template that serves a URI.
type Resource struct {
	Key Key
	// Name is its URI or its template.
	Name string
	// Backend is nil for an inline resource.
	Backend *backend.Config
	// Public says that every caller, anonymous ones included, reads the same.
	Public bool

	spec     *resourceSpec
	template *uriTemplate
}

type resourceSpec struct {
	mimeType string
	member   string // "text" or "blob"
	content  fillable
}

func (c *compiled) compileResource(resource *v1alpha1.MCPResource, template *uriTemplate) {
	spec := &resource.Spec
	c.descriptor, c.findings = contract.AdmitResource(resource)
	c.access = c.compileAccess("spec.access", spec.Access)
	c.resource = &resourceSpec{mimeType: spec.MIMEType}
	var variables []string
	if template != nil {
		if variables = template.variables; template.err != nil {
			c.report(fault(v1alpha1.ReasonInvalidField, "spec.uriTemplate", "is not a usable RFC 6570 template: %v", template.err))
		}
	} else if !contract.IsURI([]byte(spec.URI)) {
		c.report(fault(v1alpha1.ReasonInvalidField, "spec.uri", "must begin with a scheme, as in doc://guide, and hold no control characters"))
	} else if strings.Contains(spec.URI, "{") {
		c.report(warning(v1alpha1.ReasonInvalidField, "spec.uri", "holds a brace, which matches only itself; a template goes in uriTemplate"))
	}
	switch {
	case spec.BackendRef != nil:
		c.backendRef = spec.BackendRef.Name
	case spec.Blob != nil:
		blob := strings.Join(strings.Fields(*spec.Blob), "") // The base64 command breaks its lines.
		if _, err := base64.StdEncoding.DecodeString(blob); err != nil {
			c.report(fault(v1alpha1.ReasonInvalidField, "spec.blob", "is not padded Base64: %v", err))
		}
		c.resource.member, c.resource.content = "blob", fillable{blob}
	case spec.Text != nil:
		c.resource.member, c.resource.content = "text", c.compileText("spec.text", *spec.Text, variables)
	}
}

// Read returns the ReadResourceResult of an inline resource, for the URI by which it was found.
func (r *Resource) Read(uri string, maxBytes int) ([]byte, error) {
	var values map[string]string
	if len(r.spec.content) > 1 {
		values = r.template.values(uri)
	}
	content, fits := r.spec.content.fill(values, maxBytes)
	if !fits {
		return nil, tooLarge(maxBytes)
	}
	out := rawjson.AppendString([]byte(`{"contents":[{"uri":`), uri)
	if r.spec.mimeType != "" {
		out = rawjson.AppendString(rawjson.AppendKey(out, "mimeType"), r.spec.mimeType)
	}
	out = rawjson.AppendString(rawjson.AppendKey(out, r.spec.member), content)
	return within(append(out, "}]}"...), maxBytes)
}
