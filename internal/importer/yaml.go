package importer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// The YAML is written here, not by a library, because it is written for review: text keeps one line of YAML
// for each of its own whatever it holds, emoji stay emoji, and invisible characters become escapes.

const (
	// maxIndentedSchema leaves larger schemas on one line: their indentation counts toward the 256 KiB of
	// annotations that client-side apply needs.
	maxIndentedSchema = 96 << 10
	// maxImplicitKey is well under the 1,024 characters that YAML allows a key without "? ".
	maxImplicitKey = 512
)

// WriteYAML writes the objects as one stream of manifests. The same values always give the same bytes, and
// kubectl reads back the same values.
func WriteYAML(w io.Writer, objects ...client.Object) error {
	documents, err := render(objects)
	if err == nil {
		_, err = io.WriteString(w, strings.Join(documents, "---\n"))
	}
	return err
}

func render(objects []client.Object) ([]string, error) {
	documents, errs := make([]string, len(objects)), make([]error, len(objects))
	inParallel(len(objects), func(i int) {
		var tree map[string]any
		if tree, errs[i] = manifestTree(objects[i]); errs[i] == nil {
			documents[i] = string(appendDocument(nil, tree))
		}
	})
	return documents, firstError(errs)
}

// KindOf returns the kind of a typed object, whose own field for it is often empty.
func KindOf(object client.Object) string { return reflect.TypeOf(object).Elem().Name() }

// manifestTree returns an object as its manifest shows it.
func manifestTree(object client.Object) (map[string]any, error) {
	raw, err := json.Marshal(object)
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", object.GetName(), err)
	}
	value, err := rawjson.Parse(raw)
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", object.GetName(), err)
	}
	tree, _ := value.Tree().(map[string]any)
	delete(tree, "status")
	if tree["kind"] == nil {
		tree["apiVersion"], tree["kind"] = v1alpha1.GroupVersion.String(), KindOf(object)
	}
	spec, _ := tree["spec"].(map[string]any)
	for _, field := range []string{"inputSchema", "outputSchema"} {
		var indented bytes.Buffer
		if text, ok := spec[field].(string); ok && json.Indent(&indented, []byte(text), "", "  ") == nil && indented.Len() <= maxIndentedSchema {
			spec[field] = strings.TrimSpace(indented.String()) + "\n"
		}
	}
	return tree, nil
}

// YAML returns the fields as a manifest would show them.
func (f Fields) YAML() string {
	if len(f) == 0 {
		return ""
	}
	return string(appendDocument(nil, f))
}

func appendDocument(dst []byte, object map[string]any) []byte {
	return appendMapping(dst, object, 0)
}

func appendIndent(dst []byte, indent int) []byte {
	for range indent {
		dst = append(dst, ' ')
	}
	return dst
}

// appendMapping writes the members of an object that has some. The first line's indentation is there already.
func appendMapping(dst []byte, object map[string]any, indent int) []byte {
	for i, key := range tidyKeys(object) {
		if i > 0 {
			dst = appendIndent(dst, indent)
		}
		dst = appendMember(dst, key, object[key], indent)
	}
	return dst
}

// appendMember writes one key, whose indentation is there already, and its value.
func appendMember(dst []byte, key string, tree any, indent int) []byte {
	if written := appendLine(nil, key); len(written) > maxImplicitKey {
		dst = appendIndent(fmt.Appendf(dst, "? %s\n", written), indent)
	} else {
		dst = append(dst, written...)
	}
	dst = append(dst, ':')
	if object, _ := tree.(map[string]any); len(object) > 0 {
		return appendMapping(appendIndent(append(dst, '\n'), indent+2), object, indent+2)
	}
	if items, _ := tree.([]any); len(items) > 0 {
		return appendSequence(appendIndent(append(dst, '\n'), indent), items, indent)
	}
	return appendScalar(append(dst, ' '), tree, indent+2)
}

func appendSequence(dst []byte, items []any, indent int) []byte {
	for i, item := range items {
		if i > 0 {
			dst = appendIndent(dst, indent)
		}
		dst = append(dst, "- "...)
		if object, _ := item.(map[string]any); len(object) > 0 {
			dst = appendMapping(dst, object, indent+2)
		} else if inner, _ := item.([]any); len(inner) > 0 {
			dst = appendSequence(dst, inner, indent+2)
		} else {
			dst = appendScalar(dst, item, indent+2)
		}
	}
	return dst
}

// appendScalar writes a scalar or an empty collection, and ends the line. Further lines of text get indent.
func appendScalar(dst []byte, tree any, indent int) []byte {
	switch value := tree.(type) {
	case string:
		if strings.Contains(value, "\n") {
			return appendLines(dst, value, indent)
		}
		dst = appendLine(dst, value)
	case json.Number:
		// Some readers of YAML 1.1, Python's among them, take an exponent without a point for text.
		if mantissa, exponent, found := strings.Cut(string(value), "e"); found && !strings.Contains(mantissa, ".") {
			value = json.Number(mantissa + ".0e" + exponent)
		}
		dst = append(dst, value...)
	default:
		dst = appendJSON(dst, tree, asWritten)
	}
	return append(dst, '\n')
}

// yamlWords mean something other than themselves in YAML 1.1, which is what kubectl reads.
var yamlWords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}

// appendLine writes text on one line, in quotes unless it can only be read as that text.
func appendLine(dst []byte, text string) []byte {
	first, _ := utf8.DecodeRuneInString(text)
	plain := (unicode.IsLetter(first) || strings.ContainsRune("/$_", first)) && isVisible(text) &&
		!strings.Contains(text, ": ") && !strings.Contains(text, " #") && !strings.HasSuffix(text, ":") && !strings.HasSuffix(text, " ") &&
		!slices.ContainsFunc(yamlWords, func(word string) bool { return strings.EqualFold(word, text) })
	if plain {
		return append(dst, text...)
	}
	return append(appendEscaped(append(dst, '"'), text), '"')
}

// appendLines writes text of several lines: as a literal block, or in quotes where a block would hide
// something or an editor that trims lines would change it.
func appendLines(dst []byte, text string, indent int) []byte {
	body, endsLine := strings.CutSuffix(text, "\n")
	lines := strings.Split(body, "\n")
	literal := lines[0] != "" && lines[0][0] != ' ' && lines[len(lines)-1] != "" &&
		!slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, " ") || !isVisible(line) })
	if !literal {
		dst = append(dst, '"')
		for i, line := range slices.Collect(strings.Lines(text)) {
			if i > 0 {
				dst = appendIndent(append(dst, "\\\n"...), indent)
				if line[0] == ' ' {
					dst = append(dst, '\\')
				}
			}
			dst = appendEscaped(dst, line)
		}
		return append(dst, "\"\n"...)
	}
	dst = append(dst, '|')
	if !endsLine {
		dst = append(dst, '-')
	}
	for _, line := range lines {
		if dst = append(dst, '\n'); line != "" {
			dst = append(appendIndent(dst, indent), line...)
		}
	}
	return append(dst, '\n')
}

func appendEscaped(dst []byte, text string) []byte {
	previous := ' '
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case r == '\r':
			dst = append(dst, `\r`...)
		case shows(previous, r):
			dst = utf8.AppendRune(dst, r)
		case r <= 0xFFFF:
			dst = fmt.Appendf(dst, `\u%04X`, r)
		default:
			dst = fmt.Appendf(dst, `\U%08X`, r)
		}
		previous = r
	}
	return dst
}

func isVisible(text string) bool {
	previous := ' '
	for _, r := range text {
		if !shows(previous, r) {
			return false
		}
		previous = r
	}
	return true
}

// shows reports whether a reader sees r. The selector that turns a symbol into an emoji counts as seen.
func shows(previous, r rune) bool {
	if r <= unicode.MaxASCII {
		return r >= ' ' && r != unicode.MaxASCII
	}
	return r == '\uFE0F' && unicode.Is(unicode.So, previous) || contract.Printable(string(r)) == string(r)
}
