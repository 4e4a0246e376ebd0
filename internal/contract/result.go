package contract

import (
	"cmp"
	"errors"
	"strings"

	"github.com/toolcat-dev/toolcat/internal/contract/schema"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// Why a result does not reach its caller as it is, for audit records.
const (
	ReasonMalformedResult = "MalformedResult"
	ReasonOutputSchema    = "OutputSchema"
	ReasonForbiddenURI    = "ForbiddenURI"
	ReasonToolFailure     = "ToolFailure"
)

// Reader is who a result is for.
type Reader struct {
	Limits   Limits
	Revision wire.Revision
	// Hidden reports the URIs that the reader may not see. It is nil when there are none.
	Hidden func(uri string) bool
}

// withheld holds none of the result.
func withheld(ran, reason string, why error) *wire.Error {
	return &wire.Error{Code: wire.CodeInternal, Message: ran + ", but its result is withheld: " + why.Error(), Reason: reason}
}

// screen is the first step for every kind of result: it must be complete, and lose what the reader may not see.
func (r *Reader) screen(ran string, result rawjson.Value) (rawjson.Value, *wire.Error) {
	if kind := result.Get("resultType"); result.Kind() != rawjson.Object || kind.Exists() && !kind.Is("complete") {
		return result, withheld(ran, ReasonMalformedResult, errors.New("its resultType is not one that toolcat can check"))
	}
	if r.Hidden == nil {
		return result, nil
	}
	redacted, ok := redact(result, r.Hidden)
	if !ok {
		return result, withheld(ran, ReasonForbiddenURI, errors.New("it names a resource that this caller may not read"))
	}
	return redacted, nil
}

// open begins a result with all its members but those named, which the caller writes.
func (r *Reader) open(dst []byte, result rawjson.Value, except ...string) []byte {
	if dst = append(dst, '{'); !r.Revision.Legacy() {
		dst = append(dst, `"resultType":"complete"`...)
	}
	return rawjson.AppendMembers(dst, result, append(except, "resultType")...)
}

// AppendResult appends a tool's complete result as the reader may have it, or returns the error that takes its place.
func (t *Tool) AppendResult(dst []byte, result rawjson.Value, r Reader) (out []byte, isError bool, failure *wire.Error) {
	const ran = "The tool ran"
	if result, failure = r.screen(ran, result); failure != nil {
		return dst, false, failure
	}
	content, structured, flag := result.Get("content"), result.Get("structuredContent"), result.Get("isError")
	isError = flag.True()
	err := r.Limits.checkBlocks("/content", content, r.Limits.checkBlock)
	if flag.Given() && flag.Kind() != rawjson.Bool {
		err = errors.New("/isError must be true or false")
	}
	if err != nil {
		if failure = withheld(ran, ReasonMalformedResult, err); isError {
			failure.Message += ". It reported a failure: " + failureText(content, structured, r.Limits)
		}
		return dst, isError, failure
	}

	carried, replaced := structured.Raw(), false
	switch err = t.checkOutput(structured); {
	case err == nil:
	case !isError:
		return dst, false, withheld(ran, ReasonOutputSchema, err)
	case t.errorContent == nil && !t.textErrors:
		return dst, true, &wire.Error{Code: wire.CodeInternal, Message: failureText(content, structured, r.Limits), Reason: ReasonToolFailure}
	default:
		carried, replaced = t.errorContent, true
	}

	dst = append(rawjson.AppendKey(r.open(dst, result, "content", "structuredContent", "isError"), "content"), '[')
	for block := range content.Items() {
		dst = r.appendBlock(rawjson.AppendComma(dst), block)
	}
	switch {
	case replaced && !hasText(content):
		dst = appendTextBlock(rawjson.AppendComma(dst), failureText(content, structured, r.Limits))
	case !replaced && structured.Exists() && r.needsTextOf(structured, content):
		dst = appendTextBlock(rawjson.AppendComma(dst), structured.Raw())
	}
	dst = r.appendStructured(append(dst, ']'), carried)
	if flag.Given() {
		dst = rawjson.AppendMember(dst, "isError", flag.Raw())
	}
	return append(dst, '}'), isError, nil
}

func (t *Tool) checkOutput(structured rawjson.Value) error {
	if t.output == nil {
		return nil
	}
	if !structured.Exists() {
		return errors.New("it has no structuredContent, which the outputSchema calls for")
	}
	if err := t.output.Validate(structured, schema.HideKeys); err != nil {
		return errors.New("its structuredContent breaks the outputSchema: " + err.Error())
	}
	return nil
}

// AppendFailure appends a failure of toolcat's own as a result or, where the outputSchema allows none,
// returns it as an error with the given code.
func (t *Tool) AppendFailure(dst []byte, code int, text string, r Reader) ([]byte, *wire.Error) {
	if t.output != nil && t.errorContent == nil && !t.textErrors {
		return dst, &wire.Error{Code: code, Message: text, Reason: ReasonToolFailure}
	}
	dst = appendTextBlock(append(rawjson.AppendKey(r.open(dst, rawjson.Value{}), "content"), '['), text)
	return append(r.appendStructured(append(dst, ']'), t.errorContent), `,"isError":true}`...), nil
}

// appendStructured leaves out what a client of 2025 would fail on: anything but an object.
func (r *Reader) appendStructured(dst, structured []byte) []byte {
	if structured == nil || r.Revision.Legacy() && structured[0] != '{' {
		return dst
	}
	return rawjson.AppendMember(dst, "structuredContent", structured)
}

// needsTextOf reports whether structured content needs a text block: there is none, or the reader
// cannot read the content itself and no block holds its JSON.
func (r *Reader) needsTextOf(structured, content rawjson.Value) bool {
	readable := !r.Revision.Legacy() || r.Revision > wire.March2025 && structured.Kind() == rawjson.Object
	for block := range content.Items() {
		if !block.Get("type").Is("text") {
			continue
		}
		if readable {
			return false
		}
		if held, err := rawjson.Parse(block.Get("text").Bytes()); err == nil && EqualJSON(held, structured) {
			return false
		}
	}
	return true
}

func hasText(content rawjson.Value) bool {
	for block := range content.Items() {
		if block.Get("type").Is("text") {
			return true
		}
	}
	return false
}

// appendBlock gives a client of 2025-03-26, which knows no links, a link's JSON as text.
func (r *Reader) appendBlock(dst []byte, block rawjson.Value) []byte {
	if r.Revision == wire.March2025 && block.Get("type").Is("resource_link") {
		return appendTextBlock(dst, block.Raw())
	}
	return append(dst, block.Raw()...)
}

func appendTextBlock[Text string | []byte](dst []byte, text Text) []byte {
	return append(rawjson.AppendString(append(dst, `{"type":"text","text":`...), text), '}')
}

// failureText is what a failed tool said: its text blocks, or else its structured content.
func failureText(content, structured rawjson.Value, limits Limits) string {
	var texts []string
	for block := range content.Items() {
		if text := block.Get("text").Text(); block.Get("type").Is("text") && text != "" && len(text) <= limits.BlockBytes {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		return cmp.Or(string(structured.Raw()), "The tool failed, and did not say why.")
	}
	return strings.Join(texts, "\n")
}
