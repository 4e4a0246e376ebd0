package wire

import (
	"bytes"
	"net/http"
	"strconv"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// Message is one JSON-RPC request, notification or response. Its values live as long as their Document.
type Message struct {
	// Method is empty in a response.
	Method string
	// ID is absent in a notification, and may be in an error.
	ID, Params, Result, Error rawjson.Value
}

// IsRequest reports whether the message asks for a response.
func (m *Message) IsRequest() bool { return m.Method != "" && m.ID.Exists() }

// ParseMessage reads one message. With an error it still returns the id, where that could be read.
func ParseMessage(doc *rawjson.Document, data []byte, maxDepth int) (Message, *Error) {
	if len(data) > LargeBytes {
		largeParses <- struct{}{}
		defer func() { <-largeParses }()
	}
	root, err := doc.Parse(data, maxDepth)
	if err != nil {
		return Message{}, &Error{Code: CodeParse, Message: "Invalid JSON: " + err.Error(), Status: http.StatusBadRequest, Reason: "InvalidJSON"}
	}
	var m Message
	var version, method rawjson.Value
	for key, value := range root.Members() {
		switch string(key.Bytes()) {
		case "jsonrpc":
			version = value
		case "method":
			method = value
		case "id":
			m.ID = value
		case "params":
			m.Params = value
		case "result":
			m.Result = value
		case "error":
			m.Error = value
		}
	}
	m.Method = method.Text()

	var problem string
	badID := m.ID.Exists() && !isID(m.ID)
	switch {
	case root.Kind() == rawjson.Array:
		problem = "batches are not supported; send each message in a request of its own"
	case root.Kind() != rawjson.Object:
		problem = "a message must be a JSON object"
	case !version.Is("2.0"):
		problem = `jsonrpc must be "2.0"`
	case !method.Exists():
		problem = m.responseProblem()
	case m.Method == "":
		problem = "method must be a string that is not empty"
	case badID:
		problem = "id must be a string or an integer of at most 512 bytes"
	case m.Result.Exists() || m.Error.Exists():
		problem = "a request has neither result nor error"
	case m.Params.Given() && m.Params.Kind() != rawjson.Object:
		problem = "params must be an object"
	}
	if badID {
		m.ID = rawjson.Value{}
	}
	if problem != "" {
		return Message{ID: m.ID}, &Error{Code: CodeInvalidRequest, Message: "Invalid message: " + problem, Status: http.StatusBadRequest, Reason: "InvalidMessage"}
	}
	return m, nil
}

func isID(id rawjson.Value) bool {
	const maxBytes = 512 // An id is kept for as long as its stream lasts.
	return len(id.Raw()) <= maxBytes && (id.Kind() == rawjson.String || id.Kind() == rawjson.Number && !bytes.ContainsAny(id.Raw(), ".eE"))
}

// responseProblem passes over a null result or error, which some servers send beside the other.
func (m *Message) responseProblem() string {
	switch {
	case m.Result.Given() == m.Error.Given():
		return "a message needs exactly one of method, result and error"
	case m.Error.Given():
		if _, err := strconv.Atoi(string(m.Error.Get("code").Raw())); err != nil {
			return "an error needs an integer code"
		}
	case m.Result.Kind() != rawjson.Object:
		return "result must be an object"
	case !isID(m.ID):
		return "a result needs an id"
	}
	return ""
}

// Failure returns a copy of the error in a response, or nil.
func (m *Message) Failure() *Error {
	if !m.Error.Given() {
		return nil
	}
	code, _ := strconv.Atoi(string(m.Error.Get("code").Raw())) // ParseMessage has checked it.
	return &Error{Code: code, Message: m.Error.Get("message").Text(), Data: bytes.Clone(m.Error.Get("data").Raw())}
}

// OpenMessage appends the start of a message, with its id unless that is nil, and leaves the object open.
func OpenMessage(dst, id []byte) []byte {
	dst = append(dst, `{"jsonrpc":"2.0"`...)
	if id != nil {
		dst = append(append(dst, `,"id":`...), id...)
	}
	return dst
}

// OpenRequest appends a request, or without an id a notification, up to its method.
func OpenRequest(dst, id []byte, method string) []byte {
	return rawjson.AppendString(append(OpenMessage(dst, id), `,"method":`...), method)
}

// AppendRequest appends a whole request or notification. The params may be nil.
func AppendRequest(dst, id []byte, method string, params []byte) []byte {
	dst = OpenRequest(dst, id, method)
	if params != nil {
		dst = append(append(dst, `,"params":`...), params...)
	}
	return append(dst, '}')
}

// AppendResult appends a whole response that carries a result.
func AppendResult(dst, id, result []byte) []byte {
	return append(append(append(OpenMessage(dst, id), `,"result":`...), result...), '}')
}

// AppendError appends a whole response that carries an error.
func AppendError(dst, id []byte, failure *Error) []byte {
	dst = strconv.AppendInt(append(OpenMessage(dst, id), `,"error":{"code":`...), int64(failure.Code), 10)
	dst = rawjson.AppendString(append(dst, `,"message":`...), failure.Message)
	if failure.Data != nil {
		dst = append(append(dst, `,"data":`...), failure.Data...)
	}
	return append(dst, "}}"...)
}
