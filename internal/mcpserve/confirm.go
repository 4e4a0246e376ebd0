package mcpserve

import (
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	confirmPurpose = "confirm"
	confirmKey     = "toolcat/confirm"
	// statePrefix tells toolcat's requestState from a backend's.
	statePrefix = "toolcat.confirm."
	// answerTime is how long a person has to answer a question.
	answerTime = 5 * time.Minute
)

// consent is the sealed state of a call that needs approval.
type consent struct {
	Expires  time.Time `json:"expires"`
	Approved bool      `json:"approved,omitempty"`
	// Backend is the backend's own requestState, where an approved call takes more round trips.
	Backend json.RawMessage `json:"backend,omitempty"`
}

// confirm reports whether a call may go on. If not, it has put the question or the refusal in out, or returns an error.
func (x *exchange) confirm(tool *catalog.Tool, arguments rawjson.Value, ruling catalog.Ruling) (proceed bool, failure *wire.Error) {
	sealed, isOurs := x.round.sealedState()
	if !ruling.Confirm && !isOurs {
		return true, nil
	}
	// Sorted keys make the digest independent of how a client serializes the retry.
	canonical, err := json.Marshal(arguments.Tree())
	if err != nil {
		return false, invalidParams(reasonInvalidArguments, "The arguments cannot be shown for approval")
	}
	digest := sha256.Sum256(canonical)
	binding := strings.Join([]string{x.caller.Key, tool.Key.Namespace, tool.Key.Name, tool.Name, string(digest[:])}, "\x00")

	var given consent
	if isOurs {
		plain, genuine := x.server.sealer.Load().Open(confirmPurpose, binding, sealed)
		if !genuine || json.Unmarshal(plain, &given) != nil || time.Now().After(given.Expires) {
			return false, invalidParams(reasonBadConfirmation, "The confirmation has expired, or was given for another caller, tool or arguments. The tool did not run; call it again without requestState.")
		}
	}
	responses, _ := rawjson.Parse(x.round.responses) // Absent responses answer nothing.
	switch action := responses.Get(confirmKey).Get("action"); {
	case given.Approved:
		x.round.state = given.Backend
	case !isOurs || !action.Exists():
		return false, x.askToConfirm(tool, arguments, ruling.Question, binding)
	case action.Is("accept"):
		x.round.state, x.round.responses = nil, nil
	default:
		return false, x.toolFailure(tool, internalError(reasonNotConfirmed, "The user did not approve this call, so the tool did not run."))
	}
	x.round.approval = binding
	return true, nil
}

func (r *round) sealedState() (string, bool) {
	if r.state == nil {
		return "", false
	}
	state, _ := rawjson.Parse(r.state) // It was cut from valid JSON.
	return strings.CutPrefix(state.Text(), statePrefix)
}

// appendConsent ends an interim result with the sealed state.
func (x *exchange) appendConsent(binding string, state consent) {
	state.Expires = time.Now().Add(answerTime)
	plain, _ := json.Marshal(state) // Its only raw part is valid JSON.
	sealed := statePrefix + x.server.sealer.Load().Seal(confirmPurpose, binding, plain)
	x.out = append(rawjson.AppendString(rawjson.AppendKey(x.out, "requestState"), sealed), '}')
}

func (x *exchange) askToConfirm(tool *catalog.Tool, arguments rawjson.Value, question, binding string) *wire.Error {
	if !canAsk(x.client.Capabilities, wire.MethodElicit, "form") || x.client.Revision.Legacy() && !x.takesSSE {
		const message = "This call needs the user's approval, and this client cannot ask for it: it lacks form elicitation. The tool did not run."
		if x.client.Revision.Legacy() {
			return x.toolFailure(tool, internalError(reasonCannotAsk, message))
		}
		return &wire.Error{
			Code: wire.CodeMissingCapability, Message: message, Data: []byte(`{"requiredCapabilities":{"elicitation":{"form":{}}}}`),
			Status: http.StatusBadRequest, Reason: reasonCannotAsk,
		}
	}
	if question == "" {
		question = "Approve this call?"
	}
	// On one line and spelled out, no argument can pose as part of the question or hide from the reader.
	shown := contract.Printable(strings.NewReplacer("\n", "", "\r", "", "\t", "").Replace(string(arguments.Raw())))
	x.out = append(x.out, `{"resultType":"input_required","inputRequests":{"`+confirmKey+`":{"method":"`+wire.MethodElicit+
		`","params":{"mode":"form","requestedSchema":{"type":"object","properties":{}},"message":`...)
	x.out = append(rawjson.AppendString(x.out, question+"\n\nTool: "+tool.Name+"\nArguments: "+shown), "}}}"...)
	x.appendConsent(binding, consent{})
	x.outcome = outcomeInputRequired
	return nil
}
