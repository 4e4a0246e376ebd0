package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/httptool"
)

const (
	jsonType      = "application/json"
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
	bytesType     = "application/octet-stream"
)

func bareType(mediaType string) string {
	bare, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(bare))
}

func schemaOf(media *openapi3.MediaType) *openapi3.SchemaRef {
	if media == nil {
		return nil
	}
	return media.Schema
}

// preferredType returns the media type that a model writes or reads most easily.
func preferredType(content openapi3.Content) string {
	rank := func(mediaType string) int {
		bare := bareType(mediaType)
		return slices.Index([]bool{
			bare == jsonType, bare == "application/merge-patch+json", httptool.IsJSON(bare),
			bare == formType, bare == multipartType, bare == "*/*", httptool.IsText(bare), true,
		}, true)
	}
	return slices.MinFunc(slices.Sorted(maps.Keys(content)), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
}

func (r *request) addBody(op *operation) error {
	if op.RequestBody == nil || op.RequestBody.Value == nil {
		return nil
	}
	body := op.RequestBody.Value
	if err := unresolved(body.Extensions); err != nil || len(body.Content) == 0 {
		return err
	}
	mediaType := preferredType(body.Content)
	bare, media := bareType(mediaType), cmp.Or(body.Content[mediaType], &openapi3.MediaType{})
	schema := valueOf(media.Schema)
	isEmpty := isRecord(schema) && len(schema.Properties) == 0
	switch {
	case isEmpty && !body.Required:
		return nil
	case op.method == http.MethodGet || op.method == http.MethodHead:
		if body.Required {
			return fmt.Errorf("it needs a body, which a %s request cannot have", op.method)
		}
		r.warnings = append(r.warnings, fmt.Sprintf("left out the optional body, which a %s request cannot have", op.method))
		return nil
	case bare == formType:
		return r.addForm(body, media, v1alpha1.EncodingForm)
	case bare == multipartType:
		return r.addForm(body, media, v1alpha1.EncodingMultipart)
	case httptool.IsJSON(bare) || strings.Contains(bare, "*") && (mayBeObject(schema) || mayBeArray(schema)):
		r.addJSON(body, media.Schema, mediaType)
		return nil
	case mayBeObject(schema) || mayBeArray(schema) || strings.HasPrefix(bare, "multipart/"):
		return fmt.Errorf("its body is structured %s; only JSON and forms can be written from arguments", mediaType)
	}
	r.call.Body = &v1alpha1.HTTPBody{Encoding: v1alpha1.EncodingBinary}
	argument := base64Schema(schema.Description)
	if httptool.IsText(bare) {
		r.call.Body.Encoding, argument = v1alpha1.EncodingText, r.convert(media.Schema, nil)
		if media.Schema == nil {
			argument["type"] = "string"
		}
	}
	if !strings.Contains(bare, "*") && bare != bytesType {
		r.call.Body.ContentType = mediaType
	}
	r.addWholeBody(body, argument)
	return nil
}

func base64Schema(description string) object {
	return described(object{"type": "string", "contentEncoding": "base64"}, description)
}

func (r *request) addWholeBody(body *openapi3.RequestBody, schema object) {
	r.call.Body.Argument = r.add(input{name: "body", schema: described(schema, body.Description), required: body.Required})
}

// addJSON makes arguments of the body's properties where that changes nothing, and else one of the whole.
func (r *request) addJSON(body *openapi3.RequestBody, ref *openapi3.SchemaRef, mediaType string) {
	r.call.Body = &v1alpha1.HTTPBody{}
	if mediaType != jsonType && !strings.Contains(mediaType, "*") {
		r.call.Body.ContentType = mediaType
	}
	schema := valueOf(ref)
	names := r.sentProperties(schema)
	unfit := func(name string) bool {
		return r.properties[name] != nil || plainName(name) != name || !body.Required && slices.Contains(schema.Required, name)
	}
	if !isRecord(schema) || slices.ContainsFunc(names, unfit) {
		r.addWholeBody(body, r.convert(ref, nil))
		return
	}
	for _, name := range names {
		r.add(input{in: v1alpha1.InBody, name: name, schema: r.convert(schema.Properties[name], nil), required: slices.Contains(schema.Required, name)})
	}
	if *r.call.Body == (v1alpha1.HTTPBody{}) && len(names) > 0 && r.call.Method != http.MethodDelete {
		r.call.Body = nil
	}
}

func (r *request) addForm(body *openapi3.RequestBody, media *openapi3.MediaType, encoding v1alpha1.HTTPEncoding) error {
	r.call.Body = &v1alpha1.HTTPBody{Encoding: encoding}
	schema := valueOf(media.Schema)
	if !mayBeObject(schema) {
		return errors.New("its body is a form whose schema is no object")
	}
	styles, err := formStyles(media, encoding)
	if err != nil {
		return err
	}
	distinct := slices.Compact(slices.Sorted(maps.Values(styles)))
	shared := len(distinct) == 1 && (distinct[0] != v1alpha1.StyleFile && distinct[0] != v1alpha1.StyleJSON)
	if shared {
		r.call.Body.Style = distinct[0]
		clear(styles)
	}
	if !isRecord(schema) {
		if len(styles) > 0 {
			return errors.New("its body is a form with files or mixed styles, whose schema is more than a list of properties")
		}
		r.addWholeBody(body, r.convert(media.Schema, nil))
		return nil
	}
	for _, name := range r.sentProperties(schema) {
		i := input{in: v1alpha1.InBody, name: name, style: styles[name], required: slices.Contains(schema.Required, name)}
		switch property := valueOf(schema.Properties[name]); {
		case i.style != v1alpha1.StyleFile:
			i.schema = r.convert(schema.Properties[name], nil)
		case property.Items == nil:
			i.schema = base64Schema(property.Description)
		default:
			files := *property
			files.Items = nil
			i.schema = r.convertSchema(&files, nil)
			i.schema["items"] = base64Schema("")
		}
		r.add(i)
	}
	return nil
}

// formStyles returns the style of each field that is more than a plain value.
func formStyles(media *openapi3.MediaType, encoding v1alpha1.HTTPEncoding) (styles map[string]v1alpha1.HTTPStyle, err error) {
	styles = map[string]v1alpha1.HTTPStyle{}
	anyPart(valueOf(media.Schema), true, func(part *openapi3.Schema) bool {
		for _, name := range slices.Sorted(maps.Keys(part.Properties)) {
			property, given := valueOf(part.Properties[name]), cmp.Or(media.Encoding[name], &openapi3.Encoding{})
			switch {
			case encoding == v1alpha1.EncodingMultipart && (isBytes(property) || isBytes(valueOf(property.Items))):
				styles[name] = v1alpha1.StyleFile
			case given.Style == "" && given.Explode == nil && httptool.IsJSON(bareType(given.ContentType)):
				styles[name] = v1alpha1.StyleJSON
			case !mayBeObject(property) && !mayBeArray(property):
			case given.Style == "" && given.Explode == nil:
				styles[name] = "" // Items repeat, and an object is JSON.
			default:
				if styles[name], err = styleOf(cmp.Or(given.Style, openapi3.SerializationForm), given.Explode, property); err != nil {
					err = fmt.Errorf("the form's field %q %w", name, err)
					return true
				}
			}
		}
		return false
	})
	return styles, err
}
