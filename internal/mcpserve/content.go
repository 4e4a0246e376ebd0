package mcpserve

import (
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

func (x *exchange) getPrompt() *wire.Error {
	name, arguments, failure := x.namedRequest("name")
	if failure != nil {
		return failure
	}
	x.name = name
	prompt, reason := x.view.Prompt(name)
	if prompt == nil {
		return invalidParams(reason, "Unknown prompt: "+clip(name))
	}
	x.gate = gateInvoke
	if err := prompt.CheckArguments(arguments); err != nil {
		return invalidParams(reasonInvalidArguments, err.Error())
	}

	result, failure := x.obtain(prompt.Backend, prompt.BackendName, arguments, func(limit int) ([]byte, error) { return prompt.Render(arguments, limit) })
	switch {
	case failure != nil:
	case isInterim(result):
		failure = x.passInterim(result)
	default:
		x.out, failure = contract.AppendPromptResult(x.out, result, x.reader())
	}
	return failure
}

func (x *exchange) readResource() *wire.Error {
	uri, resource, failure := x.requestedResource()
	if failure != nil {
		return failure
	}
	result, failure := x.obtain(resource.Backend, uri, rawjson.Value{}, func(limit int) ([]byte, error) { return resource.Read(uri, limit) })
	switch {
	case failure != nil:
	case isInterim(result):
		failure = x.passInterim(result)
	default:
		x.out, failure = contract.AppendReadResult(x.out, result, x.reader(), contract.Cache{TTL: x.endpoint.CacheTTL, Public: resource.Public})
	}
	return failure
}

func (x *exchange) requestedResource() (string, *catalog.Resource, *wire.Error) {
	uri, _, failure := x.namedRequest("uri")
	if failure != nil {
		return "", nil, failure
	}
	// A template's variables are arguments, so the record names the template.
	resource, reason := x.view.Resource(uri)
	if resource != nil {
		x.name = resource.Name
		return uri, resource, nil
	}
	x.name = x.view.ResourceName(uri)
	return "", nil, x.resourceNotFound(uri, reason)
}

func (x *exchange) resourceNotFound(uri, reason string) *wire.Error {
	failure := invalidParams(reason, "Resource not found")
	if failure.Data = append(rawjson.AppendString([]byte(`{"uri":`), uri), '}'); x.client.Revision.Legacy() {
		failure.Code = wire.CodeResourceNotFound
	}
	return failure
}

// obtain gets a prompt's or a resource's result from its backend or, where it has none, from inline.
func (x *exchange) obtain(from *backend.Config, name string, arguments rawjson.Value, inline func(limit int) ([]byte, error)) (result rawjson.Value, failure *wire.Error) {
	x.gate = gateExecute
	var err error
	if from != nil {
		if result, err = x.callBackend(from, 0, x.namedCall(name, arguments)); err != nil {
			failure, _ = x.explain(err)
			return result, failure
		}
	} else {
		rendered, err := inline(x.endpoint.Limits.ResultBytes)
		if err == nil {
			result, err = x.answer.Doc.Parse(rendered, rawjson.MaxDepth)
		}
		if err != nil {
			return result, internalError(backend.ReasonTooLarge, err.Error())
		}
	}
	x.gate = gateConsume
	return result, nil
}
