package mcpserve

import (
	"bytes"
	"context"
	"crypto/rand"
	"time"

	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	maxRounds = 16
	// retryPause goes before a round that asks nothing: the backend only wants to be called again.
	retryPause = 250 * time.Millisecond
)

// round is one attempt at a request of several round trips.
type round struct {
	// number counts the rounds that toolcat has made for a client of 2025.
	number int
	// responses and state are the JSON of inputResponses and requestState, or nil.
	responses, state []byte
	// approval is set for a confirmed call: it is what the confirmation is bound to.
	approval string
}

func isInterim(result rawjson.Value) bool { return result.Get("resultType").Is("input_required") }

// passInterim passes on a backend's request for input. The approval of a confirmed call travels with it,
// so that the person is not asked again.
func (x *exchange) passInterim(result rawjson.Value) *wire.Error {
	if !result.Get("inputRequests").Given() && !result.Get("requestState").Given() {
		return internalError(backend.ReasonMalformed, "The backend said that it needs input, but not which.")
	}
	x.outcome = outcomeInputRequired
	if x.round.approval == "" {
		x.out = append(x.out, result.Raw()...)
		return nil
	}
	x.out = rawjson.AppendMembers(append(x.out, '{'), result, "requestState")
	x.appendConsent(x.round.approval, consent{Approved: true, Backend: result.Get("requestState").Raw()})
	return nil
}

// askForInput puts the requests of an interim result to a client of 2025, and prepares the next round.
func (x *exchange) askForInput(interim []byte) *wire.Error {
	if !x.holdSession() {
		return errElsewhere
	}
	x.outcome = ""
	if x.round.number == maxRounds {
		return internalError(reasonNoAnswer, "The backend asked for input too many times.")
	}
	result, err := rawjson.Parse(interim)
	if err != nil {
		return internalError(backend.ReasonMalformed, "The backend's request for input cannot be read.")
	}
	x.stayAlive()
	ctx, cancel := context.WithTimeout(x.ctx, answerTime)
	defer cancel()
	next := round{number: x.round.number + 1, state: bytes.Clone(result.Get("requestState").Raw())}
	responses := []byte("{")
	for key, request := range result.Get("inputRequests").Members() {
		response, failure := (*callRelay)(x).Ask(ctx, request.Get("method").Text(), legacyParams(request.Get("params")))
		if failure != nil {
			return internalError(reasonNoAnswer, "The request needs input that the client did not give, so it was not completed: "+failure.Message)
		}
		responses = rawjson.AppendMember(responses, key.Text(), response)
	}
	if len(responses) > 1 {
		next.responses = append(responses, '}')
	} else {
		time.Sleep(retryPause)
	}
	x.round, x.counted = next, true
	return x.readmit()
}

// legacyParams gives an elicitation by URL the id that it needs in 2025.
func legacyParams(params rawjson.Value) []byte {
	if !params.Get("mode").Is("url") || params.Get("elicitationId").Exists() {
		return params.Raw()
	}
	return append(rawjson.AppendString(rawjson.AppendKey(rawjson.AppendMembers([]byte("{"), params), "elicitationId"), rand.Text()), '}')
}
