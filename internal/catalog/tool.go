package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/httptool"
	"github.com/toolcat-dev/toolcat/internal/policy"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// Tool is a tool as one catalog serves it.
type Tool struct {
	Key Key
	// Name is the served name.
	Name     string
	Contract *contract.Tool
	// Backend is nil for a fixed result.
	Backend     *backend.Config
	BackendName string
	HTTP        *httptool.Mapping
	// Timeout is the tool's own, or else its backend's.
	Timeout time.Duration
	Rate    *auth.Rate

	rules []*callRules // The catalog's, then its own.
}

type toolSpec struct {
	contract    *contract.Tool
	backendName string
	http        *httptool.Mapping
	timeout     time.Duration
	rate        *auth.Rate
	hints       policy.Hints
	rules       *callRules
}

// callRules are the callRules and the confirm of one tool, or of one of a catalog's toolRules.
type callRules struct {
	path    string
	checks  []check
	confirm *check // Its rule is nil when it always asks.
}

type check struct {
	rule    *policy.Rule
	message string
}

func (c *compiled) compileTool(tool *v1alpha1.MCPTool, options Options) {
	spec := &tool.Spec
	admitted, findings := contract.AdmitTool(tool, options.Contract)
	c.report(findings...)
	c.access = c.compileAccess("spec.access", spec.Access)
	c.tool = &toolSpec{
		contract: admitted,
		timeout:  spec.Timeout.Or(0),
		rate:     rateOf(spec.RateLimit),
		rules:    c.compileCallRules("spec", spec.CallRules, spec.Confirm),
	}
	if admitted != nil {
		c.descriptor = &admitted.Descriptor
	}
	var annotations rawjson.Value
	if spec.Annotations != nil {
		annotations, _ = rawjson.Parse(spec.Annotations.Raw) // AdmitTool reports a fault.
	}
	c.tool.hints = policy.HintsOf(annotations)
	if spec.BackendRef != nil {
		c.backendRef, c.tool.backendName = spec.BackendRef.Name, cmp.Or(spec.BackendRef.Tool, tool.ToolName())
	}
	if spec.HTTP != nil {
		c.tool.http, findings = httptool.Compile(spec.HTTP, contract.SchemaJSON(spec.InputSchema))
		c.report(findings...)
	}
	if c.tool.rules != nil {
		c.checkArgumentsRead(c.tool.rules, contract.SchemaJSON(spec.InputSchema))
	}
}

func rateOf(limit *v1alpha1.RateLimit) *auth.Rate {
	if limit == nil {
		return nil
	}
	return new(auth.RateOf(*limit))
}

func (c *compiled) compileCallRules(path string, rules []v1alpha1.CallRule, confirm *v1alpha1.Confirm) *callRules {
	if len(rules) == 0 && confirm == nil {
		return nil
	}
	compiled := &callRules{path: path}
	for i, rule := range rules {
		at := fmt.Sprintf("%s.callRules[%d]", path, i)
		c.report(contract.CheckText(at+".message", rule.Message)...)
		compiled.checks = append(compiled.checks, check{
			rule:    c.compileRule(at+".expression", policy.InCall, cmp.Or(rule.Expression, "false")),
			message: cmp.Or(rule.Message, "A rule does not allow you this call with these arguments."),
		})
	}
	if confirm != nil {
		c.report(contract.CheckText(path+".confirm.message", confirm.Message)...)
		compiled.confirm = &check{rule: c.compileRule(path+".confirm.when", policy.InCall, confirm.When), message: confirm.Message}
	}
	return compiled
}

// checkArgumentsRead refuses a rule that asks for an argument which the schema lets no call have.
func (c *compiled) checkArgumentsRead(rules *callRules, inputSchema []byte) {
	schema, err := rawjson.Parse(inputSchema)
	if err != nil || string(schema.Get("additionalProperties").Raw()) != "false" ||
		schema.Get("patternProperties").Exists() || schema.Get("$ref").Exists() {
		return
	}
	verify := func(path string, rule *policy.Rule) {
		if rule == nil {
			return
		}
		for _, name := range rule.Arguments() {
			if !schema.Get("properties").Get(name).Exists() {
				c.report(fault(v1alpha1.ReasonInvalidRule, path, "reads the argument %q, which inputSchema does not allow; check its spelling", name))
			}
		}
	}
	for i, check := range rules.checks {
		verify(fmt.Sprintf("spec.callRules[%d].expression", i), check.rule)
	}
	if rules.confirm != nil {
		verify("spec.confirm.when", rules.confirm.rule)
	}
}

func (c *Catalog) tool(e *entry) *Tool {
	spec := e.compiled.tool
	t := &Tool{
		Key: e.key, Name: e.servedName, Contract: spec.contract,
		Backend: e.backend, BackendName: spec.backendName, HTTP: spec.http,
		Timeout: spec.timeout, Rate: spec.rate,
	}
	if t.Timeout == 0 && e.backend != nil {
		t.Timeout = e.backend.Timeout
	}
	for _, rule := range c.rulesOf(e) {
		if rule.calls != nil {
			t.rules = append(t.rules, rule.calls)
		}
	}
	if spec.rules != nil {
		t.rules = append(t.rules, spec.rules)
	}
	return t
}

// Ruling is what the rules say of one call.
type Ruling struct {
	// Refusal is the message of the first rule that refuses the call, or "" if none does.
	Refusal string
	// Confirm says that the person must approve it first. Question holds the messages of all that ask, and may be "".
	Confirm  bool
	Question string
}

// Judge applies the callRules and confirms of the catalog and of the tool to one call.
func (t *Tool) Judge(caller *auth.Caller, arguments rawjson.Value) (ruling Ruling) {
	if len(t.rules) == 0 {
		return ruling
	}
	input := policy.CallInput(caller, arguments)
	var questions []string
	for _, rules := range t.rules {
		for _, check := range rules.checks {
			if !check.rule.Holds(input) {
				return Ruling{Refusal: check.message}
			}
		}
		if confirm := rules.confirm; confirm.asks(input) {
			ruling.Confirm = true
			if confirm.message != "" && !slices.Contains(questions, confirm.message) {
				questions = append(questions, confirm.message)
			}
		}
	}
	ruling.Question = strings.Join(questions, "\n")
	return ruling
}

func (c *check) asks(input *policy.Input) bool {
	return c != nil && (c.rule == nil || c.rule.MayHold(input))
}
