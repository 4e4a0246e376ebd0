package catalog_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/toolcat-dev/toolcat/internal/gateway/gatewaytest"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// stage is a gateway and a backend that show one world at a time.
type stage struct {
	t          *testing.T
	current    atomic.Pointer[world]
	backendURL string
	replica    *gatewaytest.Replica
}

func newStage(t *testing.T) *stage {
	s := &stage{t: t, replica: gatewaytest.Start(t, "")}
	s.backendURL = serveWorld(t, &s.current)
	return s
}

func (s *stage) show(w world, parts []string) {
	s.current.Store(&w)
	s.replica.Apply(strings.Join(parts, ""))
}

var (
	cacheHints = regexp.MustCompile(`,?"(ttlMs|cacheScope)":[^,}]*`)
	// Every name, URI and value of a world looks like one of these.
	secrets = regexp.MustCompile(`(tool|prompt|stage|rival)-\d|doc://[^"\\]+|"f\d"|Of [\w-]+`)
)

func (s *stage) post(caller, method, name, params string) string {
	s.t.Helper()
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s"_meta":{%q:%q,%q:{}}}}`,
		method, params, wire.MetaProtocolVersion, wire.July2026, wire.MetaClientCapabilities)
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.replica.URL("shop", "main"), strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header = http.Header{
		"Content-Type": {wire.MediaJSON}, "Accept": {wire.MediaJSON + ", " + wire.MediaSSE},
		wire.HeaderProtocolVersion: {string(wire.July2026)}, wire.HeaderMethod: {method},
	}
	if name != "" {
		request.Header.Set(wire.HeaderName, name)
	}
	if caller != "" {
		request.Header.Set("Authorization", "Bearer key-of-"+caller)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	var answer []byte
	if method == wire.MethodListen && response.StatusCode == http.StatusOK {
		answer = firstEvent(s.t, response.Body)
	} else if answer, err = io.ReadAll(response.Body); err != nil {
		s.t.Fatal(err)
	}
	return fmt.Sprint(response.StatusCode, " ", cacheHints.ReplaceAllString(string(answer), ""))
}

func firstEvent(t *testing.T, stream io.Reader) []byte {
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		if strings.Contains(lines.Text(), "jsonrpc") {
			return lines.Bytes()
		}
	}
	t.Fatal("the stream ended without a message")
	return nil
}

// interview asks every method about everything that any world can have.
func (s *stage) interview(caller string) map[string]string {
	answers := map[string]string{}
	ask := func(method, name, params string) { answers[method+" "+params] = s.post(caller, method, name, params) }
	complete := func(ref, argument string) {
		ask(wire.MethodComplete, "", fmt.Sprintf(`"ref":{%s},"argument":{"name":%q,"value":""},`, ref, argument))
	}
	ask(wire.MethodDiscover, "", "")
	nextCursor := regexp.MustCompile(`"nextCursor":("[^"]+")`)
	for _, list := range wire.Lists {
		for params := ""; ; {
			answer := s.post(caller, list.Method(), "", params)
			answers[list.Method()] += answer
			next := nextCursor.FindStringSubmatch(answer)
			if next == nil {
				break
			}
			params = `"cursor":` + next[1] + ","
		}
	}
	for i := range 4 {
		name := fmt.Sprintf("tool-%d", i)
		ask(wire.MethodCallTool, name, fmt.Sprintf(`"name":%q,`, name))
	}
	for _, name := range []string{"prompt-0", "prompt-1"} {
		ask(wire.MethodGetPrompt, name, fmt.Sprintf(`"name":%q,`, name))
		ask(wire.MethodGetPrompt, name, fmt.Sprintf(`"name":%q,"arguments":{"unknown":""},`, name))
		complete(fmt.Sprintf(`"type":"ref/prompt","name":%q`, name), "stage")
	}
	var subscribed []string
	for _, folder := range folders {
		complete(fmt.Sprintf(`"type":"ref/resource","uri":%q`, uriOf(folder, "{file}")), "file")
		for _, file := range append(files[:3:3], "absent") {
			uri := uriOf(folder, file)
			ask(wire.MethodReadResource, uri, fmt.Sprintf(`"uri":%q,`, uri))
			subscribed = append(subscribed, fmt.Sprintf("%q", uri))
		}
	}
	ask(wire.MethodListen, "", `"notifications":{"toolsListChanged":true,"resourceSubscriptions":[`+strings.Join(subscribed, ",")+`]},`)
	return answers
}

func TestCallersCannotTellHiddenFromAbsent(t *testing.T) {
	random, s := rand.New(rand.NewPCG(5, 6)), newStage(t)
	everSeen := map[string]bool{}
	for round := range 30 {
		full, caller := randomWorld(random), callers[round%len(callers)]
		s.show(full, full.parts(s.backendURL))
		got := s.interview(caller)

		reduced := full.seenBy(caller)
		s.show(reduced, reduced.parts(s.backendURL))
		if diff := cmp.Diff(s.interview(caller), got); diff != "" {
			t.Fatalf("%q tells the worlds apart (-without +with hidden things):\n%s\n%s", caller, diff, strings.Join(full.parts(s.backendURL), ""))
		}
		for request, answer := range got {
			if method, _, _ := strings.Cut(request, " "); !strings.Contains(answer, `"error"`) && secrets.MatchString(answer) {
				everSeen[method] = true
			}
		}
	}
	for _, method := range []string{wire.MethodListTools, wire.MethodListTemplates, wire.MethodCallTool, wire.MethodGetPrompt, wire.MethodReadResource, wire.MethodComplete} {
		if !everSeen[method] {
			t.Errorf("%s never showed anything, so its answers prove nothing", method)
		}
	}
}

// faults are ways to break one manifest.
var faults = [][2]string{
	{"suspend: false", "suspend: true"},
	{"description: Of", `title: "\u202E", description: Of`},
	{"backendRef: {name: api", "backendRef: {name: absent"},
	{"{groups: [operators]}", "{groups: [operators], when: broken}"},
	{"{users: [ana]}", "{users: [ana], when: broken}"},
	{"!caller.anonymous", "!caller.anonymus"},
	{`{file}", description`, `{file", description`},
	{"rules: [{", "rules: [{valuesFrom: {name: absent, key: all}}, {"},
	{"tool.name", "tool.nom"},
	{"url: http://", "url: http://user:made-up@"},
}

func TestBreakingAnObjectShowsNoMore(t *testing.T) {
	random, s := rand.New(rand.NewPCG(7, 8)), newStage(t)
	for round := range 3 * len(faults) {
		w, caller, fault := randomWorld(random), pick(random, callers...), faults[round%len(faults)]
		parts := w.parts(s.backendURL)
		s.show(w, parts)
		before := s.interview(caller)

		tried := 0
		for _, at := range random.Perm(len(parts)) {
			if !strings.Contains(parts[at], fault[0]) || tried == 3 {
				continue
			}
			tried++
			broken := slices.Clone(parts)
			broken[at] = strings.Replace(parts[at], fault[0], fault[1], 1)
			s.show(w, broken)
			for request, answer := range s.interview(caller) {
				known := secrets.FindAllString(request+before[request], -1)
				learnt := slices.DeleteFunc(secrets.FindAllString(answer, -1), func(found string) bool { return slices.Contains(known, found) })
				if len(learnt) > 0 || strings.Contains(answer, `"result"`) && !strings.Contains(before[request], `"result"`) {
					t.Fatalf("with %s\n%q gets more from %s\nbefore: %s\nafter: %s", broken[at], caller, request, before[request], answer)
				}
			}
		}
	}
}
