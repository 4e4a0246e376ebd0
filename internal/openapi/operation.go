package openapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/httptool"
	"github.com/toolcat-dev/toolcat/internal/importer"
)

// maxSchemaBytes leaves room, within the 256 KiB of a descriptor and of client-side apply's annotation, for
// the rest of a tool.
const maxSchemaBytes = 200 << 10

type operation struct {
	*openapi3.Operation

	method, path string
	item         *openapi3.PathItem
	// name is the tool's, before any prefix.
	name     string
	warnings []string
}

func (op *operation) String() string { return op.method + " " + op.path }

// operations returns them by path and method, each under a name of its own.
func (d *Document) operations() (operations []*operation) {
	paths := d.Paths.Map()
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		byMethod := paths[path].Operations()
		for _, method := range slices.Sorted(maps.Keys(byMethod)) {
			operations = append(operations, &operation{Operation: byMethod[method], method: method, path: path, item: paths[path]})
		}
	}
	// An operationId that is a valid name as it stands goes first, so that no rewritten one takes it.
	taken := map[string]bool{}
	for _, verbatim := range []bool{true, false} {
		for _, op := range operations {
			name := op.preferredName()
			if op.name != "" || verbatim && (name != op.OperationID || taken[name]) {
				continue
			}
			if op.name = unusedName(name, "_", func(name string) bool { return taken[name] }); op.name != name {
				op.warnings = append(op.warnings, fmt.Sprintf("named %s, since another operation is called %s", op.name, name))
			}
			taken[op.name] = true
		}
	}
	return operations
}

// preferredName makes up a name, where no operationId gives one, from the method and the end of the path.
func (op *operation) preferredName() string {
	if notInNames.ReplaceAllString(op.OperationID, "") != "" {
		return plainName(op.OperationID)
	}
	const maxLength = 60 // What common hosts take.
	method := strings.ToLower(op.method)
	for path := op.path; ; {
		name := plainName(method + "/" + path)
		_, rest, more := strings.Cut(path, "/")
		if len(name) <= maxLength || !more {
			return name
		}
		path = rest
	}
}

// hints follow RFC 9110. A POST may do anything, so it keeps MCP's cautious defaults.
var hints = map[string]map[string]bool{
	http.MethodGet:     {"readOnlyHint": true, "destructiveHint": false, "idempotentHint": true},
	http.MethodHead:    {"readOnlyHint": true, "destructiveHint": false, "idempotentHint": true},
	http.MethodOptions: {"readOnlyHint": true, "destructiveHint": false, "idempotentHint": true},
	http.MethodPost:    {"readOnlyHint": false, "idempotentHint": false},
	http.MethodPatch:   {"readOnlyHint": false, "destructiveHint": true, "idempotentHint": false},
	http.MethodPut:     {"readOnlyHint": false, "destructiveHint": true, "idempotentHint": true},
	http.MethodDelete:  {"readOnlyHint": false, "destructiveHint": true, "idempotentHint": true},
}

// tool returns the operation's descriptor and mapping, with no object name and no backend.
func (d *Document) tool(op *operation, withOutput bool) (*v1alpha1.MCPTool, error) {
	if hints[op.method] == nil {
		return nil, fmt.Errorf("a tool cannot use the method %s", op.method)
	}
	r, inputSchema, err := d.request(op, false)
	if err == nil && len(inputSchema) > maxSchemaBytes {
		op.warnings = append(op.warnings, fmt.Sprintf("left out the descriptions of nested fields, with which the schema has %d KiB", len(inputSchema)>>10))
		r, inputSchema, err = d.request(op, true)
	}
	if err != nil {
		return nil, err
	}
	op.warnings = append(op.warnings, r.warnings...)

	var outputSchema []byte
	if withOutput {
		if outputSchema, err = d.outputSchema(op, maxSchemaBytes-len(inputSchema)); err != nil {
			op.warnings = append(op.warnings, "has no outputSchema: "+err.Error())
		}
	}
	descriptor, err := json.Marshal(struct {
		Name         string          `json:"name"`
		Description  string          `json:"description"`
		Annotations  map[string]bool `json:"annotations"`
		InputSchema  json.RawMessage `json:"inputSchema"`
		OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	}{op.name, op.description(), hints[op.method], inputSchema, outputSchema})
	if err != nil {
		return nil, err
	}
	tool, err := importer.Tool(descriptor)
	if err != nil {
		return nil, err
	}
	tool.Spec.HTTP = &r.call
	return tool, nil
}

func (op *operation) description() string {
	summary, description := strings.TrimSpace(op.Summary), strings.TrimSpace(op.Description)
	if !strings.HasPrefix(description, summary) {
		description = strings.TrimSpace(summary + "\n\n" + description)
	}
	description = cmp.Or(description, strings.TrimSpace(op.item.Description), strings.TrimSpace(op.item.Summary), op.String())
	if op.Deprecated {
		return "Deprecated. " + description
	}
	return description
}

func (d *Document) request(op *operation, terse bool) (r *request, inputSchema []byte, err error) {
	// Authors add a fragment to tell two operations of one path apart. It is never sent.
	path, _, _ := strings.Cut(op.path, "#")
	if strings.Contains(path, "?") {
		return nil, nil, errors.New("its path holds a query")
	}
	r = &request{converter: newConverter(d, false, terse), call: v1alpha1.HTTPCall{Method: op.method, Path: path}, properties: object{}}
	if err := r.addParameters(op); err != nil {
		return nil, nil, err
	}
	if err := r.addBody(op); err != nil {
		return nil, nil, err
	}
	r.tidy()
	root := object{"type": "object", "properties": r.properties, "additionalProperties": false}
	if len(r.required) > 0 {
		root["required"] = r.required
	}
	inputSchema, err = r.finish(root)
	return r, inputSchema, err
}

// outputSchema describes every successful response, since each of them must conform.
func (d *Document) outputSchema(op *operation, maxBytes int) ([]byte, error) {
	c := newConverter(d, true, true)
	var (
		seen         []*openapi3.Schema
		alternatives []object
	)
	responses := op.Responses.Map()
	for _, status := range slices.Sorted(maps.Keys(responses)) {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		response := cmp.Or(responses[status].Value, &openapi3.Response{})
		if len(response.Content) == 0 {
			return nil, cmp.Or(unresolved(response.Extensions), fmt.Errorf("the response %s has no body", status))
		}
		mediaType := preferredType(response.Content)
		if !httptool.IsJSON(bareType(mediaType)) || schemaOf(response.Content[mediaType]) == nil {
			return nil, fmt.Errorf("the response %s is not JSON with a schema", status)
		}
		// Written out, so that clients that need a root of type object see one.
		if schema := valueOf(response.Content[mediaType].Schema); !slices.Contains(seen, schema) {
			seen, alternatives = append(seen, schema), append(alternatives, c.convertSchema(schema, nil))
		}
	}
	if len(alternatives) == 0 {
		return nil, errors.New("no successful response is described")
	}
	root := alternatives[0]
	if len(alternatives) > 1 {
		root = object{"anyOf": alternatives}
	}
	schema, err := c.finish(root)
	if len(schema) > maxBytes {
		return nil, fmt.Errorf("it would have %d KiB", len(schema)>>10)
	}
	return schema, err
}
