package mcpserve

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// Bounds on a completion request.
const (
	maxCompletionText   = 4096
	maxChosenArguments  = 64
	refPrompt, refOfURI = "ref/prompt", "ref/resource"
)

// completionRequest is what a client wants completed.
type completionRequest struct {
	ref              v1alpha1.CompletionRef
	argument, prefix string
	chosen           map[string]string
}

func (x *exchange) complete() *wire.Error {
	x.gate = gateDiscover
	if failure := x.limit(x.endpoint.completionScope, x.endpoint.CompletionRate); failure != nil {
		return failure
	}
	request, err := readCompletionRequest(x.message.Params)
	if err != nil {
		return invalidParams(reasonInvalidParams, err.Error())
	}
	completion, reason := x.view.Completion(request.ref, request.argument)
	if x.name = request.ref.Prompt; completion == nil {
		return invalidParams(reason, "Unknown prompt, template or argument")
	}
	x.name += request.ref.Resource
	for _, rate := range completion.Rates {
		if failure := x.limit(x.endpoint.path+" "+rate.Scope, rate.Rate); failure != nil {
			return failure
		}
	}

	x.gate = gateExecute
	suggested, failure := x.backendSuggestions(completion, request)
	if failure != nil {
		return failure
	}
	values, total := completion.Suggest(request.prefix, request.chosen, suggested)
	x.openResult()
	x.out = append(rawjson.AppendKey(x.out, "completion"), `{"values":[`...)
	for _, value := range values {
		x.out = rawjson.AppendString(rawjson.AppendComma(x.out), value)
	}
	x.out = strconv.AppendInt(append(x.out, `],"total":`...), int64(total), 10)
	x.out = append(strconv.AppendBool(append(x.out, `,"hasMore":`...), total > len(values)), "}}"...)
	return nil
}

func readCompletionRequest(params rawjson.Value) (request completionRequest, err error) {
	text := func(value rawjson.Value, field string) string {
		if err == nil && (value.Kind() != rawjson.String || len(value.Bytes()) > maxCompletionText) {
			err = fmt.Errorf("params.%s must be a string of at most %d bytes", field, maxCompletionText)
		}
		return value.Text()
	}
	switch ref := params.Get("ref"); ref.Get("type").Text() {
	case refPrompt:
		request.ref.Prompt = text(ref.Get("name"), "ref.name")
	case refOfURI:
		request.ref.Resource = text(ref.Get("uri"), "ref.uri")
	default:
		return request, errors.New("params.ref.type must be " + refPrompt + " or " + refOfURI)
	}
	request.argument = text(params.Get("argument").Get("name"), "argument.name")
	request.prefix = text(params.Get("argument").Get("value"), "argument.value")

	chosen := params.Get("context").Get("arguments")
	if chosen.Given() && chosen.Kind() != rawjson.Object || chosen.Len() > maxChosenArguments {
		return request, fmt.Errorf("params.context.arguments must be an object of at most %d members", maxChosenArguments)
	}
	request.chosen = make(map[string]string, chosen.Len())
	for name, value := range chosen.Members() {
		request.chosen[text(name, "context.arguments' key")] = text(value, "context.arguments' value")
	}
	return request, err
}

// backendSuggestions takes a backend that fails as one that suggests nothing: the other rules' values still
// help, and its error could tell of values that the caller may not see. The audit record has the cause.
func (x *exchange) backendSuggestions(completion *catalog.Completion, request completionRequest) ([]string, *wire.Error) {
	if completion.Backend == nil {
		return nil, nil
	}
	params := rawjson.AppendString([]byte(`{"ref":{"type":"`+refOfURI+`","uri":`), completion.BackendRef.Resource)
	if completion.BackendRef.Prompt != "" {
		params = rawjson.AppendString([]byte(`{"ref":{"type":"`+refPrompt+`","name":`), completion.BackendRef.Prompt)
	}
	params = rawjson.AppendString(append(params, `},"argument":{"name":`...), request.argument)
	params = append(rawjson.AppendString(append(params, `,"value":`...), request.prefix), '}')
	if len(request.chosen) > 0 {
		params = append(append(append(params, `,"context":{"arguments":`...), x.message.Params.Get("context").Get("arguments").Raw()...), '}')
	}

	result, err := x.callBackend(completion.Backend, 0, &backend.Call{Method: wire.MethodComplete, Params: params})
	if err != nil {
		failure, _ := x.explain(err)
		if failure == errElsewhere {
			return nil, failure
		}
		x.reason = failure.Reason
	}
	var values []string
	for value := range result.Get("completion").Get("values").Items() {
		if value.Kind() == rawjson.String {
			values = append(values, value.Text())
		}
	}
	return values, nil
}
