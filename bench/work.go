package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"
)

const (
	catalogPath = "/mcp/default/main"
	modernMeta  = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
)

// The gateways that take part in a comparison.
const (
	byToolcat = "toolcat"
	byProxy   = "proxy"
	byMCPGo   = "mcp-go"
	// byFewTools is toolcat with ten tools, where the one measured has 10,000.
	byFewTools = "few tools"
)

// work is one kind of request.
type work struct {
	name string
	// tool is called, unless method and params say otherwise.
	tool, method, params string
	// route is the backend's path, which the proxy is sent to.
	route       string
	connections int
	// many, secure, oidc and legacy choose 10,000 tools, TLS on both sides, an OIDC token and a client of 2025.
	many, secure, oidc, legacy bool
	// rivals are besides the proxy. The ratio is to base, which defaults to the proxy.
	rivals []string
	base   string
	target float64
}

var works = []work{
	{name: "300 B call, validated both ways", tool: "small", rivals: []string{byMCPGo}, target: 1.1},
	{name: "100 KB text result", tool: "text", rivals: []string{byMCPGo}, target: 2.5},
	{name: "100 KB structured result, no schema", tool: "rows", rivals: []string{byMCPGo}, target: 2.5},
	{name: "100 KB structured result, validated", tool: "validated", rivals: []string{byMCPGo}, base: byMCPGo, target: 0.25},
	{name: "Page of 100 from 10,000 tools, filtered", method: "tools/list", many: true, target: 1},
	{name: "300 B call among 10,000 tools", tool: "small", many: true, rivals: []string{byFewTools}, base: byFewTools, target: 1.1},
	{name: "300 B call, backend answers in SSE", tool: "small-sse", route: "/sse"},
	{name: "300 B call, client and backend of 2025", tool: "small-2025", route: "/2025", legacy: true},
	{name: "300 B call, TLS on both sides", tool: "small", secure: true},
	{name: "300 B call, OIDC token", tool: "small", oidc: true},
	{name: "300 B call of an HTTP tool", tool: "small-http"},
	{name: "5 MB image", tool: "image", connections: 4},
	{
		name: "Completion from 1,000 values", method: "completion/complete",
		params: `"ref":{"type":"ref/prompt","name":"review"},"argument":{"name":"service","value":"service-1"},`,
	},
}

// result is the median CPU of each gateway for a work, in microseconds, and the median of each round's ratio.
type result struct {
	work

	cpu   map[string]float64
	ratio float64
}

func (l *lab) compare(ctx context.Context) (results []result, err error) {
	fmt.Println("| Work | toolcat µs | Proxy µs | mcp-go µs | Ratio | Target |\n|---|--:|--:|--:|---|---|")
	for _, w := range works {
		if !l.only.MatchString(w.name) {
			continue
		}
		w.base = cmp.Or(w.base, byProxy)
		measured, err := l.measure(ctx, w)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.name, err)
		}
		results = append(results, measured)
		figure := func(format string, value float64) string {
			if value == 0 {
				return ""
			}
			return fmt.Sprintf(format, value)
		}
		fmt.Printf("| %s | %.0f | %.0f | %s | %.2f× %s | %s |\n", w.name, measured.cpu[byToolcat], measured.cpu[byProxy],
			figure("%.0f", measured.cpu[byMCPGo]), measured.ratio, w.base, figure("≤ %g×", w.target))
	}
	return results, nil
}

// measure interleaves the gateways, so that whatever else the machine does falls on all alike.
func (l *lab) measure(ctx context.Context, w work) (result, error) {
	names := append([]string{byToolcat, byProxy}, w.rivals...)
	exchanges, models, samples := map[string]exchange{}, map[string][]byte{}, map[string][]float64{}
	for round := range l.rounds + 1 {
		for _, name := range names {
			var err error
			duration := l.roundTime
			if round == 0 {
				if exchanges[name], err = l.prepare(ctx, w, name); err == nil {
					models[name], err = l.model(exchanges[name])
				}
				duration /= 4 // It only warms up.
			}
			var cpu float64
			if err == nil {
				cpu, err = l.cpuPerRequest(ctx, exchanges[name], models[name], cmp.Or(w.connections, 32), duration)
			}
			if err != nil {
				return result{}, fmt.Errorf("%s: %w", name, err)
			}
			if round > 0 {
				samples[name] = append(samples[name], cpu)
			}
		}
	}
	measured := result{work: w, cpu: map[string]float64{}}
	var ratios []float64
	for round, cpu := range samples[byToolcat] {
		ratios = append(ratios, cpu/samples[w.base][round])
	}
	for name := range samples {
		measured.cpu[name] = median(samples[name])
	}
	measured.ratio = median(ratios)
	return measured, nil
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func modernRequest(method, params string) (body string, header map[string]string) {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s%s}}`, method, params, modernMeta),
		map[string]string{"Authorization": "Bearer " + apiKey, "Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": method}
}

// prepare starts a gateway, and returns the request that gives it the work.
func (l *lab) prepare(ctx context.Context, w work, name string) (e exchange, err error) {
	e = exchange{path: catalogPath}
	if w.method != "" {
		e.body, e.header = modernRequest(w.method, w.params)
	} else {
		like, _, _ := strings.Cut(w.tool, "-")
		e.body, e.header = modernRequest("tools/call", fmt.Sprintf(`"name":%q,"arguments":%s,`, w.tool, arguments))
		e.header["Mcp-Name"], e.header["Mcp-Param-Region"], e.want = w.tool, "eu-west", tools[like].result
	}
	if w.oidc {
		e.header["Authorization"] = "Bearer " + l.identity.token
	}
	isHTTP := w.tool == "small-http"

	switch name {
	case byProxy, byMCPGo:
		e.path = cmp.Or(w.route, "/json")
		if isHTTP {
			e.path, e.body, e.want = "/api/reports?region=eu-west&limit=10&query="+blankStamp, "", smallValue
		}
		if copied, ok := l.backend.copies.Load(w.method); ok {
			e.want, _ = copied.(string)
		}
		e.gateway, err = l.rival(ctx, name, w.secure)
		return e, err
	case byToolcat:
		e.gateway, err = l.toolcatFor(ctx, w)
	default:
		e.gateway, err = l.toolcatFor(ctx, work{})
	}
	switch {
	case err != nil:
	case isHTTP:
		e.want = `{"structuredContent":` + smallValue + `}`
	case w.legacy:
		err = l.initialize(&e)
	case w.method != "":
		err = l.copyAnswer(&e, w.method)
	}
	return e, err
}

func (l *lab) toolcatFor(ctx context.Context, w work) (*process, error) {
	switch {
	case w.secure:
		return l.toolcat(ctx, "secure", true, func() (string, error) { return l.baseManifests(l.secureURL), nil })
	case w.many:
		return l.toolcat(ctx, "many", false, func() (string, error) { return l.bulkManifests(manyTools) })
	default:
		return l.toolcat(ctx, "few", false, func() (string, error) { return l.baseManifests(l.backendURL), nil })
	}
}

func (l *lab) bulkManifests(count int) (string, error) {
	descriptors, err := distinctDescriptors(l.descriptors, count)
	if err != nil {
		return "", err
	}
	bulk, err := toolManifests(descriptors, 10)
	return l.baseManifests(l.backendURL) + bulk, err
}

// initialize turns an exchange into one of a 2025 session.
func (l *lab) initialize(e *exchange) error {
	e.header = map[string]string{"Authorization": e.header["Authorization"], "Mcp-Protocol-Version": "2025-11-25"}
	e.body = strings.Replace(e.body, ","+modernMeta, "", 1)
	handshake := *e
	handshake.body = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
	var response fasthttp.Response
	_, err := l.send(handshake, &response)
	e.header["Mcp-Session-Id"] = string(response.Header.Peek("Mcp-Session-Id"))
	return err
}

// copyAnswer gives the backend toolcat's own answer, a page or a completion of 100 entries, for the proxy to carry.
func (l *lab) copyAnswer(e *exchange, method string) error {
	var response fasthttp.Response
	if _, err := l.send(*e, &response); err != nil {
		return err
	}
	e.want = string(resultIn(response.Body()))
	if entries := strings.Count(e.want, `"name":"bulk-`) + strings.Count(e.want, `"service-1`); entries != 100 {
		return fmt.Errorf("%d entries in %.300s", entries, e.want)
	}
	l.backend.copies.Store(method, e.want)
	return nil
}
