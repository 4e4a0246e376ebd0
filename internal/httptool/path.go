package httptool

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// pathPart is escaped text, followed by a placeholder's value unless it is the last part.
type pathPart struct {
	literal   string
	parameter *parameter
}

type pathParameter struct {
	parameter

	field string
}

var placeholderPattern = regexp.MustCompile(`\{[^{}/]+\}`)

// Placeholders returns the names between braces in a path.
func Placeholders(path string) []string {
	names := placeholderPattern.FindAllString(path, -1)
	for i, name := range names {
		names[i] = name[1 : len(name)-1]
	}
	return names
}

func (c *compiler) compilePath(path string, explicit []pathParameter) {
	// The stand-in is no hex digit, so a value cannot complete a percent escape that the path begins.
	plain := placeholderPattern.ReplaceAllString(path, "_")
	decoded, err := url.PathUnescape(plain)
	switch {
	case strings.ContainsAny(plain, "{}"):
		c.fault("path", "a brace is not part of a {placeholder}; write a literal one as %%7B or %%7D")
	case err != nil:
		c.fault("path", "a percent sign begins no escape; write a literal one as %%25")
	case strings.HasPrefix(path, "//"):
		c.fault("path", "begins with two slashes, which reads as a host; the host is the backend's")
	case slices.ContainsFunc(splitSegments(decoded), isDotSegment):
		c.fault("path", "has a . or .. segment; it must stay below the backend's own path")
	}

	names := Placeholders(path)
	for i, literal := range placeholderPattern.Split(path, -1) {
		part := pathPart{literal: string(appendEscaped(nil, literal, "/%!$&'()*+,;=:@"))}
		if i < len(names) {
			part.parameter = c.placeholder(names[i], explicit)
		}
		c.path = append(c.path, part)
	}
	for _, p := range explicit {
		if !slices.Contains(names, p.name) {
			c.fault(p.field+".name", "the path has no placeholder {%s}", p.name)
		}
	}
}

func (c *compiler) placeholder(name string, explicit []pathParameter) *parameter {
	p := &parameter{in: v1alpha1.InPath, name: name, argument: name}
	if at := slices.IndexFunc(explicit, func(p pathParameter) bool { return p.name == name }); at >= 0 {
		p = &explicit[at].parameter
	} else {
		c.place("path", name)
	}
	if !p.fixed.Exists() && c.placed[p.argument] && !c.declared.required[p.argument] {
		c.fault("path", "{%s} needs a value on every call; add %q to inputSchema's required", name, p.argument)
	}
	return p
}

// splitSegments splits at all that some server takes for a separator once it has decoded a path.
func splitSegments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
}

func isDotSegment(segment string) bool { return segment == "." || segment == ".." }

// appendSegment writes a value so that it stays within its segment of the path.
func appendSegment(dst []byte, value rawjson.Value, style v1alpha1.HTTPStyle) ([]byte, error) {
	text, listed, err := singleText(value, style)
	switch {
	case err != nil:
		return nil, err
	case !value.Given() || text == "":
		return nil, errors.New("is part of a path, so it cannot be empty or null")
	case isDotSegment(text):
		return nil, errors.New(`is part of a path, so it cannot be "." or ".."`)
	case strings.Contains(text, "..") && slices.Contains(splitSegments(text), ".."):
		// Escaping is not enough: some servers decode %2F first and resolve the dots afterwards.
		return nil, errors.New(`is part of a path, so it cannot have ".." next to a slash`)
	}
	return appendValue(dst, text, listed), nil
}
