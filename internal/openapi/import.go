package openapi

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/egress"
	"github.com/toolcat-dev/toolcat/internal/importer"
)

// Options say which operations to take, and where their API is.
type Options struct {
	// Backend defaults to the document's title. Include and Exclude match the tools' names.
	importer.Options

	// An operation must match one of each list that is not empty. Paths are patterns with * and ?.
	Tags, Paths, Methods []string
	// URL replaces the document's server. Service replaces its host, and keeps its path.
	URL     string
	Service *v1alpha1.ServiceRef
	// OutputSchemas publishes the schemas of responses, which then bind.
	OutputSchemas bool
}

// Note is something that the manifests lack.
type Note struct {
	// Operation is a method and a path, or "" for the whole document.
	Operation string
	Message   string
	// Skipped means that the operation has no tool.
	Skipped bool
}

// Result is an API as toolcat's objects.
type Result struct {
	// Operations counts those that the options select. Each has a tool, or a note that is Skipped.
	Operations int
	Backends   []*v1alpha1.MCPBackend
	Tools      []*v1alpha1.MCPTool
	Notes      []Note

	// comments has the credentials of each backend.
	comments []string
	// byServer has the name of the backend for each server URL of the document.
	byServer map[string]string
}

// Import converts the selected operations. Every tool that it returns would be admitted.
func (d *Document) Import(o Options) (*Result, error) {
	if o.Backend == "" {
		// It begins every object's name, so a few words must do.
		words := strings.Split(importer.Slug(strings.ToLower(cmp.Or(cmp.Or(d.Info, &openapi3.Info{}).Title, "api"))), "-")
		o.Backend = strings.Join(words[:min(len(words), 3)], "-")
	}
	result := &Result{byServer: map[string]string{}}
	if _, err := result.backendFor(d, serverURL(d.Servers), o); err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(d.Paths.Map())) {
		if err := unresolved(cmp.Or(d.Paths.Value(path), &openapi3.PathItem{}).Extensions); err != nil {
			result.Notes = append(result.Notes, Note{Operation: path, Message: err.Error(), Skipped: true})
		}
	}

	selects := o.selector()
	operations := slices.DeleteFunc(d.operations(), func(op *operation) bool { return !selects(op) })
	names := make([]string, len(operations))
	for i, op := range operations {
		names[i] = op.name
	}
	objectNames := importer.ObjectNames(o.Backend, names)
	tools, errs := make([]*v1alpha1.MCPTool, len(operations)), make([]error, len(operations))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, op := range operations {
		group.Go(func() error {
			tools[i], errs[i] = d.admittedTool(op, objectNames[op.name], o)
			return nil
		})
	}
	_ = group.Wait() // Each operation keeps its own error.

	result.Operations = len(operations)
	for i, op := range operations {
		err := errs[i]
		if err == nil {
			tools[i].Spec.BackendRef.Name, err = result.backendFor(d, d.serverOf(op), o)
		}
		if err != nil {
			result.Notes = append(result.Notes, Note{Operation: op.String(), Message: err.Error(), Skipped: true})
			continue
		}
		result.Tools = append(result.Tools, tools[i])
		for _, warning := range op.warnings {
			result.Notes = append(result.Notes, Note{Operation: op.String(), Message: warning})
		}
	}
	return result, nil
}

func (o Options) selector() func(*operation) bool {
	byName, byPath := o.Filter(), importer.Options{Include: o.Paths}.Filter()
	among := func(wanted []string, values ...string) bool {
		return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool {
			return slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(w, value) })
		})
	}
	return func(op *operation) bool {
		return byName(op.name) && byPath(op.path) && among(o.Methods, op.method) && among(o.Tags, op.Tags...)
	}
}

func (d *Document) admittedTool(op *operation, objectName string, o Options) (*v1alpha1.MCPTool, error) {
	tool, err := d.tool(op, o.OutputSchemas)
	if err != nil {
		return nil, err
	}
	tool.ObjectMeta = o.metadata(objectName)
	tool.Spec.Name, tool.Spec.Offer = o.Prefix+op.name, o.Offer
	tool.Spec.BackendRef = &v1alpha1.ToolBackendRef{Name: o.Backend}
	if tool.Spec.OutputSchema != nil {
		// No schema of a success describes a 404.
		tool.Spec.ErrorResults = cmp.Or(o.ErrorResults, v1alpha1.ErrorResultsText)
	}
	return tool, admit(tool)
}

func (o Options) metadata(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: o.Namespace, Labels: o.Labels}
}

func admit(object client.Object) error {
	var errs []string
	for _, f := range importer.Judge([]client.Object{object}, catalog.Options{Standalone: true, Egress: egress.AllowLocal()})[0].Findings {
		if !f.Warning {
			errs = append(errs, f.String())
		}
	}
	if len(errs) > 0 {
		return errors.New(strings.Join(errs, "; "))
	}
	return nil
}

// Write writes the manifests.
func (r *Result) Write(w io.Writer) error {
	var out bytes.Buffer
	for i, backend := range r.Backends {
		if err := importer.WriteYAML(&out, backend); err != nil {
			return err
		}
		out.WriteString(r.comments[i] + "---\n")
	}
	tools := make([]client.Object, len(r.Tools))
	for i, tool := range r.Tools {
		tools[i] = tool
	}
	if err := importer.WriteYAML(&out, tools...); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}
