package contract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

// AdmitPrompt returns a prompt's entry, or nil, with all that is wrong with what clients would be shown.
func AdmitPrompt(prompt *v1alpha1.MCPPrompt) (*Descriptor, []Finding) {
	var r review
	spec := &prompt.Spec
	if !validPromptName(prompt.PromptName()) {
		r.fault(v1alpha1.ReasonInvalidName, "spec.name", "", "a prompt's name is 1 to %d characters, none of them a control character", MaxNameLength)
	}
	r.text("spec.name", "", spec.Name)
	r.presentation(&spec.Presentation)
	for i, argument := range spec.Arguments {
		field := fmt.Sprintf("spec.arguments[%d].", i)
		r.text(field+"name", "", argument.Name)
		r.text(field+"title", "", argument.Title)
		r.text(field+"description", "", argument.Description)
	}
	for i, message := range spec.Messages {
		r.text(fmt.Sprintf("spec.messages[%d].text", i), "", message.Text)
	}

	var t tail
	t.presentation(&spec.Presentation)
	if len(spec.Arguments) > 0 {
		arguments, _ := json.Marshal(spec.Arguments) // Their fields are MCP's, and cannot fail to encode.
		t.json("arguments", arguments)
	}
	return r.descriptor(prompt.PromptName(), &t)
}

// AdmitResource returns a resource's or a template's entry, or nil, with all that is wrong with what clients would be shown.
func AdmitResource(resource *v1alpha1.MCPResource) (*Descriptor, []Finding) {
	var r review
	spec := &resource.Spec
	r.text("spec.name", "", spec.Name)
	r.text("spec.uri", "", spec.URI)
	r.text("spec.uriTemplate", "", spec.URITemplate)
	r.text("spec.mimeType", "", spec.MIMEType)
	r.presentation(&spec.Presentation)
	r.annotations(spec.Annotations, resourceHints)
	if spec.Text != nil {
		r.text("spec.text", "", *spec.Text)
	}

	var t tail
	t.text("uri", spec.URI)
	t.text("uriTemplate", spec.URITemplate)
	t.presentation(&spec.Presentation)
	t.text("mimeType", spec.MIMEType)
	t.field("annotations", spec.Annotations)
	if spec.Size != nil {
		t.json("size", strconv.AppendInt(nil, *spec.Size, 10))
	}
	return r.descriptor(cmp.Or(spec.Name, resource.Name), &t)
}

func (r *review) descriptor(name string, t *tail) (*Descriptor, []Finding) {
	if !r.fits(t.Len()) || r.rejects() {
		return nil, r.findings
	}
	return &Descriptor{name: name, tail: t.close()}, r.findings
}
