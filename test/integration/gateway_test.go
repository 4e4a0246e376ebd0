package integration

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// gateway is a `toolcat gateway` process.
type gateway struct {
	t       testing.TB
	address string
	pid     int
	stop    func()
}

func startGateway(t testing.TB, flags ...string) *gateway {
	t.Helper()
	return startGatewayFrom(t, os.Args[0], flags...)
}

// startGatewayFrom runs a program as the gateway until the test ends, and waits until it is ready.
func startGatewayFrom(t testing.TB, program string, flags ...string) *gateway {
	t.Helper()
	cmd := exec.Command(program, append([]string{
		"gateway", "--kubeconfig", env.Kubeconfig, "--listen=127.0.0.1:0", "--admin-listen=127.0.0.1:0", "--peer-listen=127.0.0.1:0",
		"--gateway-service=", "--drain-delay=0", "--allow-egress=127.0.0.1",
	}, flags...)...)
	cmd.Env = append(os.Environ(), runAsToolcat+"=1")
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())

	var (
		log     bytes.Buffer
		reading sync.WaitGroup
		started struct{ Msg, Listen, Admin string }
	)
	g := &gateway{t: t, pid: cmd.Process.Pid, stop: sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // Wait tells if it had ended by itself.
		reading.Wait()
		if err := cmd.Wait(); err != nil || t.Failed() {
			t.Errorf("the gateway ended with %v, and logged:\n%s", err, &log)
		}
	})}
	t.Cleanup(g.stop)
	for lines := bufio.NewScanner(io.TeeReader(stderr, &log)); started.Msg != "gateway started"; {
		if !lines.Scan() {
			t.Fatal("the gateway did not start")
		}
		_ = json.Unmarshal(lines.Bytes(), &started)
	}
	reading.Go(func() { _, _ = io.Copy(&log, stderr) })
	g.address = started.Listen
	testenv.Eventually(t, func() error {
		response, err := http.Get("http://" + started.Admin + "/readyz")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("the gateway's /readyz is %s", response.Status)
		}
		return nil
	})
	return g
}

// endpoint is a catalog as one caller reaches it.
type endpoint struct {
	t          testing.TB
	url, token string
}

// main is the tenant's catalog of that name.
func (g *gateway) main(n tenant) endpoint {
	return endpoint{t: g.t, url: "http://" + g.address + "/mcp/" + n.name + "/main"}
}

func (e endpoint) with(token string) endpoint {
	e.token = token
	return e
}

// answer is an HTTP status with the JSON-RPC message that came with it.
type answer struct {
	Status int
	Result json.RawMessage
	Error  *struct {
		Code    int
		Message string
	}
}

func (a answer) String() string { return fmt.Sprintf("%d %s %+v", a.Status, a.Result, a.Error) }

func (e endpoint) request(method, name string, params map[string]any) answer {
	e.t.Helper()
	all := map[string]any{"_meta": map[string]any{wire.MetaProtocolVersion: wire.July2026, wire.MetaClientCapabilities: struct{}{}}}
	maps.Copy(all, params)
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": all})
	must(e.t, err)
	request, err := http.NewRequestWithContext(e.t.Context(), http.MethodPost, e.url, bytes.NewReader(body))
	must(e.t, err)
	request.Header = http.Header{
		"Content-Type": {wire.MediaJSON}, "Accept": {wire.MediaJSON},
		wire.HeaderProtocolVersion: {string(wire.July2026)}, wire.HeaderMethod: {method},
	}
	if name != "" {
		request.Header.Set(wire.HeaderName, name)
	}
	if e.token != "" {
		request.Header.Set("Authorization", "Bearer "+e.token)
	}
	response, err := http.DefaultClient.Do(request)
	must(e.t, err)
	defer response.Body.Close()
	got := answer{Status: response.StatusCode}
	if err := json.NewDecoder(response.Body).Decode(&got); err != nil && got.Status == http.StatusOK {
		e.t.Fatal(err)
	}
	return got
}

func (e endpoint) call(name string) answer {
	e.t.Helper()
	return e.request(wire.MethodCallTool, name, map[string]any{"name": name})
}

// awaitCall waits until calling a tool gives an answer that holds want.
func (e endpoint) awaitCall(name, want string) {
	e.t.Helper()
	testenv.Eventually(e.t, func() error {
		if got := e.call(name).String(); !strings.Contains(got, want) {
			return fmt.Errorf("calling %s gave %s, want %s", name, got, want)
		}
		return nil
	})
}

func (e endpoint) awaitTools(want ...string) {
	e.t.Helper()
	slices.Sort(want)
	testenv.Eventually(e.t, func() error {
		got := e.request(wire.MethodListTools, "", nil)
		var page struct{ Tools []struct{ Name string } }
		if json.Unmarshal(got.Result, &page) != nil ||
			!slices.EqualFunc(page.Tools, want, func(tool struct{ Name string }, name string) bool { return tool.Name == name }) {
			return fmt.Errorf("the list is %s, want %q", got, want)
		}
		return nil
	})
}

func (e endpoint) awaitStatus(want int) {
	e.t.Helper()
	testenv.Eventually(e.t, func() error {
		if got := e.request(wire.MethodDiscover, "", nil); got.Status != want {
			return fmt.Errorf("the answer is %s, want status %d", got, want)
		}
		return nil
	})
}
