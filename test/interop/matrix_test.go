package interop

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

// Every client answers a question with this name.
const person = "Ada"

// step is one request of a client, and what must come of it.
type step struct {
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	// Progress is how many progress notifications must arrive at least.
	Progress int `json:"progress"`

	// want is in the JSON of the result.
	want []string
	// fails is set where the answer is an error of either layer; want is then in its text.
	fails bool
	// questions is how often the person is asked.
	questions int
}

// outcome is what a client saw of a step.
type outcome struct {
	Result    json.RawMessage `json:"result"`
	Error     string          `json:"error"`
	Progress  int             `json:"progress"`
	Questions int             `json:"questions"`
}

type report struct {
	Revision wire.Revision `json:"revision"`
	Outcomes []outcome     `json:"outcomes"`
}

// matrixClient takes steps over one connection, with an API key.
type matrixClient struct {
	name     string
	revision wire.Revision
	run      func(t *testing.T, url, key string, steps []step) report
}

// matrixBackend is a server with the tools, prompts and resources that commonSteps use, and some of its own.
type matrixBackend struct {
	name  string
	start func(t *testing.T) (manifests string)
	steps func(client wire.Revision) []step
}

func TestMatrix(t *testing.T) {
	for _, b := range matrixBackends {
		t.Run(b.name, func(t *testing.T) {
			url := behindBalancer(t, b.start(t)+matrixCatalog())
			for i, c := range matrixClients {
				t.Run(c.name, func(t *testing.T) {
					steps := append(commonSteps(c.revision), b.steps(c.revision)...)
					got := c.run(t, url, keyOf(i), steps)
					if got.Revision != c.revision || len(got.Outcomes) != len(steps) {
						t.Fatalf("spoke %s for %d steps, want %s for %d", got.Revision, len(got.Outcomes), c.revision, len(steps))
					}
					for i, s := range steps {
						s.judge(t, got.Outcomes[i])
					}
				})
			}
		})
	}
}

func keyOf(client int) string { return fmt.Sprint("key-of-client-", client) }

func matrixCatalog() string {
	var manifests string
	var keys []string
	for i := range matrixClients {
		name := fmt.Sprint("client-", i)
		manifests += secret(name, "key", keyOf(i))
		keys = append(keys, fmt.Sprintf("{user: %s, secretRef: {name: %[1]s, key: key}}", name))
	}
	return manifests +
		object("MCPCatalog", "main", "{authentication: {apiKeys: [%s]}}", strings.Join(keys, ", ")) +
		object("MCPTool", "confirmed-echo", "{inputSchema: {type: object}, backendRef: {name: server, tool: echo}, confirm: {}}")
}

func request(method, params string, want ...string) step {
	return step{Method: method, Params: json.RawMessage(params), want: want}
}

func call(tool, arguments string, want ...string) step {
	return request(wire.MethodCallTool, fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments), want...)
}

func (s step) failing() step {
	s.fails = true
	return s
}

func (s step) asking() step {
	s.questions = 1
	return s
}

func commonSteps(client wire.Revision) []step {
	slow := call("trigger-long-running-operation", `{"duration":0.1,"steps":3}`, "completed")
	// Some clients drop a notification that arrives together with the result.
	slow.Progress = 1
	confirmed := call("confirmed-echo", `{"message":"agreed"}`, "Echo: agreed").asking()
	if client == wire.March2025 {
		confirmed = call("confirmed-echo", `{"message":"agreed"}`, "did not run").failing() // That revision has no elicitation.
	}
	return []step{
		request(wire.MethodListTools, `{}`, `"echo"`, `"get-structured-content"`, `"confirmed-echo"`),
		call("echo", `{"message":"grüß 世界"}`, "Echo: grüß 世界"),
		call("echo", `{"message":7}`, "message").failing(),
		call("no-such-tool", `{}`, "no-such-tool").failing(),
		call("get-structured-content", `{"location":"Chicago"}`, "humidity", "82"),
		slow,
		confirmed,
		request(wire.MethodGetPrompt, `{"name":"args-prompt","arguments":{"city":"Oslo"}}`, "Oslo"),
		request(wire.MethodReadResource, `{"uri":"demo://resource/dynamic/text/7"}`, "Resource 7"),
	}
}

func (s step) judge(t *testing.T, got outcome) {
	t.Helper()
	text := string(got.Result) + got.Error
	failed := got.Error != "" || strings.Contains(text, `"isError":true`)
	if failed != s.fails || got.Progress < s.Progress || got.Questions != s.questions {
		t.Errorf("%s %s: failed %t with %d progress notifications and %d questions, want %t, %d and %d: %.500s",
			s.Method, s.Params, failed, got.Progress, got.Questions, s.fails, s.Progress, s.questions, text)
	}
	for _, want := range s.want {
		if !strings.Contains(text, want) {
			t.Errorf("%s %s: want %q in %.500s", s.Method, s.Params, want, text)
		}
	}
}
