package wire

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

var messages = map[string]struct {
	code int
	id   string
}{
	`{"jsonrpc":"2.0","id":9007199254740995,"method":"a","params":{}}`:     {0, "9007199254740995"},
	`{"jsonrpc":"2.0","method":"a"}`:                                       {0, ""},
	`{"jsonrpc":"2.0","id":"x","result":{},"error":null}`:                  {0, `"x"`},
	`{"jsonrpc":"2.0","id":null,"error":{"code":-1,"message":"m"}}`:        {0, ""},
	`{"jsonrpc":"2.0","id":1,"method":"a","method":"b"}`:                   {CodeParse, ""},
	`[{"jsonrpc":"2.0","id":1,"method":"a"}]`:                              {CodeInvalidRequest, ""},
	`{"jsonrpc":"2.0","id":null,"method":"a"}`:                             {CodeInvalidRequest, ""},
	`{"jsonrpc":"2.0","method":"a","id":` + strings.Repeat("1", 513) + `}`: {CodeInvalidRequest, ""},
	`{"jsonrpc":"2.0","id":1.5,"method":"a"}`:                              {CodeInvalidRequest, ""},
	`{"jsonrpc":"1.0","id":1,"method":"a"}`:                                {CodeInvalidRequest, "1"},
	`{"jsonrpc":"2.0","id":1,"Method":"a"}`:                                {CodeInvalidRequest, "1"},
	`{"jsonrpc":"2.0","id":1,"method":"a","params":[]}`:                    {CodeInvalidRequest, "1"},
	`{"jsonrpc":"2.0","id":1,"result":7}`:                                  {CodeInvalidRequest, "1"},
	`{"jsonrpc":"2.0","id":1,"error":{"code":"-1","message":"quoted"}}`:    {CodeInvalidRequest, "1"},
}

func TestParseMessage(t *testing.T) {
	for text, want := range messages {
		message, err := ParseMessage(new(rawjson.Document), []byte(text), 8)
		code := 0
		if err != nil {
			code = err.Code
		}
		if code != want.code || string(message.ID.Raw()) != want.id {
			t.Errorf("%s: code %d and id %s, want %+v", text, code, message.ID.Raw(), want)
		}
	}
}

// FuzzMessage checks that whatever is read can be written again, and then reads the same.
func FuzzMessage(f *testing.F) {
	for text := range messages {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		first, failure := ParseMessage(new(rawjson.Document), data, 64)
		var written []byte
		switch {
		case failure != nil:
			if refusal := AppendError(nil, first.ID.Raw(), failure); !json.Valid(refusal) {
				t.Fatalf("the refusal is not JSON: %s", refusal)
			}
			return
		case first.Method != "":
			written = AppendRequest(nil, first.ID.Raw(), first.Method, first.Params.Raw())
		case first.Error.Given():
			written = AppendError(nil, first.ID.Raw(), first.Failure())
		default:
			written = AppendResult(nil, first.ID.Raw(), first.Result.Raw())
		}
		second, failure := ParseMessage(new(rawjson.Document), written, 64)
		if failure != nil || second.Method != first.Method || !bytes.Equal(second.ID.Raw(), first.ID.Raw()) {
			t.Fatalf("%s was written as %s: %v", data, written, failure)
		}
	})
}
