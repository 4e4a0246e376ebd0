package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// Prompt is a prompt as one catalog serves it.
type Prompt struct {
	Key Key
	// Name is the served name.
	Name string
	// Backend is nil for an inline prompt.
	Backend     *backend.Config
	BackendName string

	spec *promptSpec
}

type promptSpec struct {
	backendName         string
	description         string
	arguments, required []string
	messages            []message
}

type message struct {
	role string
	text fillable
}

func (c *compiled) compilePrompt(prompt *v1alpha1.MCPPrompt) {
	spec := &prompt.Spec
	c.descriptor, c.findings = contract.AdmitPrompt(prompt)
	c.access = c.compileAccess("spec.access", spec.Access)
	c.prompt = &promptSpec{}
	for _, argument := range spec.Arguments {
		c.prompt.arguments = append(c.prompt.arguments, argument.Name)
		if argument.Required != nil && *argument.Required {
			c.prompt.required = append(c.prompt.required, argument.Name)
		}
	}
	if spec.BackendRef != nil {
		c.backendRef, c.prompt.backendName = spec.BackendRef.Name, cmp.Or(spec.BackendRef.Prompt, prompt.PromptName())
		return
	}
	c.prompt.description = spec.Description
	for i, m := range spec.Messages {
		text := c.compileText(fmt.Sprintf("spec.messages[%d].text", i), m.Text, c.prompt.arguments)
		c.prompt.messages = append(c.prompt.messages, message{role: cmp.Or(m.Role, "user"), text: text})
	}
}

// CheckArguments says what is wrong with the arguments of a prompts/get. Absent ones are none.
func (p *Prompt) CheckArguments(arguments rawjson.Value) error {
	if arguments.Given() && arguments.Kind() != rawjson.Object {
		return errors.New("arguments must be an object")
	}
	for name, value := range arguments.Members() {
		if !slices.ContainsFunc(p.spec.arguments, name.Is) {
			return fmt.Errorf("unknown argument %.128q; the prompt takes %s", name.Text(), cmp.Or(strings.Join(p.spec.arguments, ", "), "none"))
		}
		if value.Kind() != rawjson.String {
			return fmt.Errorf("argument %q must be a string", name.Text())
		}
	}
	for _, name := range p.spec.required {
		if !arguments.Get(name).Exists() {
			return fmt.Errorf("argument %q is required", name)
		}
	}
	return nil
}

// Render returns the GetPromptResult of an inline prompt, for arguments that have been checked.
func (p *Prompt) Render(arguments rawjson.Value, maxBytes int) ([]byte, error) {
	values := map[string]string{}
	for name, value := range arguments.Members() {
		values[name.Text()] = value.Text()
	}
	out := []byte{'{'}
	if p.spec.description != "" {
		out = rawjson.AppendString(rawjson.AppendKey(out, "description"), p.spec.description)
	}
	out = append(rawjson.AppendKey(out, "messages"), '[')
	for _, m := range p.spec.messages {
		text, fits := m.text.fill(values, maxBytes-len(out))
		if !fits {
			return nil, tooLarge(maxBytes)
		}
		out = rawjson.AppendString(append(rawjson.AppendComma(out), `{"role":`...), m.role)
		out = append(rawjson.AppendString(append(out, `,"content":{"type":"text","text":`...), text), "}}"...)
	}
	return within(append(out, "]}"...), maxBytes)
}

func tooLarge(maxBytes int) error {
	return fmt.Errorf("the result would be over the limit of %d bytes", maxBytes)
}

func within(result []byte, maxBytes int) ([]byte, error) {
	if len(result) > maxBytes {
		return nil, tooLarge(maxBytes)
	}
	return result, nil
}

// fillable is a text cut at its placeholders: literal text at even places, and names at odd ones.
type fillable []string

var (
	placeholder = regexp.MustCompile(`\{\{ *([^{}]+?) *\}\}`)
	identifier  = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
)

// compileText finds the placeholders of the given names. Other braces stay text, with a warning if one looks misspelt.
func (c *compiled) compileText(path, text string, names []string) (parts fillable) {
	done, warned := 0, len(names) == 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		if name := text[at[2]:at[3]]; slices.Contains(names, name) {
			parts, done = append(parts, text[done:at[0]], name), at[1]
		} else if !warned && identifier.MatchString(name) {
			warned = true
			c.report(warning(v1alpha1.ReasonInvalidField, path, "{{%.128s}} is none of %s, so it stays as it is written", name, strings.Join(names, ", ")))
		}
	}
	return append(parts, text[done:])
}

// fill puts in the values, once: a value that looks like a placeholder stays text.
func (f fillable) fill(values map[string]string, maxBytes int) (text []byte, fits bool) {
	for i, part := range f {
		if i%2 == 1 {
			part = values[part]
		}
		if len(text)+len(part) > maxBytes {
			return nil, false
		}
		text = append(text, part...)
	}
	return text, true
}
