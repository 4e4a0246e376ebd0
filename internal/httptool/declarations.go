package httptool

import (
	"net/url"
	"strings"

	"github.com/toolcat-dev/toolcat/internal/contract/schema"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// declarations are what an inputSchema says about the names of arguments.
type declarations struct {
	properties map[string]struct{}
	// required are the arguments that every valid call has.
	required map[string]bool
	// open means that the schema invites further names in so many words.
	open bool
	// freeForm means that it says nothing at all about names.
	freeForm bool
}

func declarationsOf(root rawjson.Value) declarations {
	d := declarations{properties: map[string]struct{}{}, required: map[string]bool{}, freeForm: true}
	type visit struct {
		schema rawjson.Value
		always bool
	}
	seen := map[visit]bool{}
	var walk func(schema rawjson.Value, always bool)
	walk = func(schema rawjson.Value, always bool) {
		if schema.Kind() != rawjson.Object || seen[visit{schema, always}] {
			return
		}
		seen[visit{schema, always}] = true
		for keyword, value := range schema.Members() {
			switch name := keyword.Text(); name {
			case "$ref":
				walk(resolveRef(root, value.Text()), always)
			case "allOf", "anyOf", "oneOf":
				for branch := range value.Items() {
					walk(branch, always && name == "allOf")
				}
			case "then", "else":
				walk(value, false)
			case "dependentSchemas", "dependencies":
				for _, branch := range value.Members() {
					walk(branch, false)
				}
			default:
				d.note(name, value, always)
			}
		}
	}
	walk(root, true)
	return d
}

func (d *declarations) note(keyword string, value rawjson.Value, always bool) {
	switch keyword {
	case "properties":
		d.freeForm = false
		for name := range value.Members() {
			d.properties[name.Text()] = struct{}{}
		}
	case "required":
		for name := range value.Items() {
			d.required[name.Text()] = d.required[name.Text()] || always
		}
	case "additionalProperties", "unevaluatedProperties", "patternProperties":
		d.freeForm = false
		d.open = d.open || value.True() || value.Kind() == rawjson.Object
	}
}

// resolveRef follows a reference of the form #/pointer.
func resolveRef(root rawjson.Value, ref string) rawjson.Value {
	fragment, local := strings.CutPrefix(ref, "#/")
	pointer, err := url.PathUnescape(fragment)
	if !local || err != nil {
		return rawjson.Value{}
	}
	return schema.At(root, "/"+pointer)
}
