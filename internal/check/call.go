package check

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

func callParams(tool string, arguments rawjson.Value) []byte {
	params := rawjson.AppendString([]byte(`{"name":`), tool)
	if !arguments.Exists() {
		return append(params, `,"arguments":{}}`...)
	}
	return append(rawjson.AppendMember(params, "arguments", arguments.Raw()), '}')
}

func (r *review) call(ctx context.Context) {
	s := r.about(wire.MethodCallTool, r.options.Tool)
	r.report.Call = &Call{Tool: r.options.Tool, Outcome: "not called"}
	if r.tool == nil {
		s.note(Error, ReasonNotCalled, "the server lists no admissible tool of this name")
		return
	}
	params, header := callParams(r.options.Tool, r.options.Arguments), http.Header{}
	if !r.talk.Revision.Legacy() {
		r.tool.MirrorHeaders(r.options.Arguments, header.Add)
	}
	invalid := r.tool.CheckArguments(r.options.Arguments)
	if invalid != nil {
		s.note(Warning, ReasonArguments, "the arguments that you gave break the inputSchema; toolcat would answer: %v", invalid)
	}
	// A header that is not nil also keeps the conversation from sending a call again.
	result, err := r.talk.Request(ctx, wire.MethodCallTool, params, header)
	if err != nil {
		r.report.Call.Outcome = r.callError(s, err)
	} else {
		r.report.Call.Outcome = r.callResult(s, parse(result), invalid != nil)
	}

	if !r.talk.Revision.Legacy() {
		// A probe that is not refused may have run the tool, so it is the last.
		for _, p := range r.parityProbes(params, header) {
			if !r.send(ctx, p) {
				break
			}
		}
	}
	r.send(ctx, probe{
		what: "no such tool", method: wire.MethodCallTool, params: callParams("toolcat-check-no-such-tool", rawjson.Value{}),
		code: wire.CodeInvalidParams, severity: Error, reason: ReasonErrorLayer,
	})
}

func (r *review) callError(s subject, err error) (outcome string) {
	refusal, isRefusal := errors.AsType[*wire.Error](err)
	switch {
	case !isRefusal:
		s.note(Error, ReasonCallFailed, "%v", err)
		return "no answer"
	case refusal.Code == wire.CodeHeaderMismatch:
		s.note(Error, ReasonParity, "a call with the right headers got %s", describe(refusal))
	default:
		s.note(Warning, ReasonCallFailed, "the call got %s, so there is no result to check, and a model may not see why: %.300s", describe(refusal), refusal.Message)
	}
	return describe(refusal)
}

func (r *review) callResult(s subject, result rawjson.Value, invalidArguments bool) (outcome string) {
	if result.Get("resultType").Is("input_required") {
		s.note(Warning, ReasonCallFailed, "the tool asks for input, so there is no result to check")
		return "input required"
	}
	structured := result.Get("structuredContent")
	_, isError, failure := r.tool.AppendResult(nil, result, contract.Reader{Limits: contract.LimitsOf(nil), Revision: wire.July2026})
	switch {
	case failure == nil:
	case failure.Reason != contract.ReasonToolFailure:
		s.note(Error, failure.Reason, "toolcat would answer: %.1000s", failure.Message)
	case structured.Exists():
		s.note(Error, contract.ReasonOutputSchema, "the failure's structuredContent breaks the outputSchema")
	default:
		s.note(Warning, contract.ReasonOutputSchema, "the failure has no structuredContent, although the tool has an outputSchema")
	}
	if structured.Exists() && !slices.ContainsFunc(slices.Collect(result.Get("content").Items()), isTextBlock) {
		s.note(Warning, ReasonNoTextBlock, "structuredContent comes with no text block, so clients that read only content see nothing")
	}
	if r.talk.Revision.Legacy() && structured.Exists() && structured.Kind() != rawjson.Object {
		s.note(Error, contract.ReasonMalformedResult, "before 2026 structuredContent must be an object, and clients fail the call on anything else")
	}
	if isError {
		return "tool error"
	}
	if invalidArguments {
		s.note(Error, ReasonArguments, "the server accepted arguments that break its own inputSchema")
	}
	return "success"
}

func isTextBlock(block rawjson.Value) bool { return block.Get("type").Is("text") }

// parityProbes are the call again, each with one header wrong.
func (r *review) parityProbes(params []byte, right http.Header) (probes []probe) {
	add := func(what, name string, values ...string) {
		header := maps.Clone(right)
		header[name] = values
		probes = append(probes, parityProbe(what+" "+name, wire.MethodCallTool, params, header))
	}
	for _, name := range r.tool.HeaderNames() {
		if len(right[name]) == 0 {
			add("an unexpected", name, probeValue)
			continue
		}
		add("another", name, probeValue)
		add("no", name)
		add("a malformed", name, "=?base64?*?=")
	}
	add("another", wire.HeaderName, "toolcat-check-no-such-tool")
	add("no", wire.HeaderName)
	// The specification does not name this case, and the official Go SDK reads only the first value.
	if sent := slices.Sorted(maps.Keys(right)); len(sent) > 0 {
		add("a repeated", sent[0], right.Get(sent[0]), probeValue)
		probes[len(probes)-1].severity = Warning
	}
	return probes
}
