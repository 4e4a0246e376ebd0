package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// readTree reads one document as kubectl does. It is nil for one that is no mapping.
func readTree(text string) (map[string]any, error) {
	raw, err := documentJSON(text)
	if err != nil {
		return nil, err
	}
	value, err := rawjson.Parse(raw)
	tree, _ := value.Tree().(map[string]any)
	return tree, err
}

func documentJSON(text string) ([]byte, error) {
	if json.Valid([]byte(text)) {
		return []byte(text), nil
	}
	return yaml.YAMLToJSON([]byte(text))
}

// rewrite returns a document that reads as after, given one that reads as before. It changes only the lines
// of values that differ, so that comments and layout stay. Comments within a value that goes move above it.
func rewrite(text string, before, after map[string]any) (string, error) {
	if sameValue(before, after) {
		return text, nil
	}
	if json.Valid([]byte(text)) {
		var indented bytes.Buffer
		err := json.Indent(&indented, appendJSON(nil, after, asWritten), "", "  ")
		return strings.Replace(text, strings.TrimSpace(text), indented.String(), 1), err
	}
	decoder := yamlv3.NewDecoder(strings.NewReader(text))
	var document yamlv3.Node
	if err := decoder.Decode(&document); err != nil {
		return "", err
	}
	if !errors.Is(decoder.Decode(new(yamlv3.Node)), io.EOF) {
		return "", errors.New("more follows this document; begin each document with ---")
	}
	p := &patcher{lines: slices.Collect(strings.Lines(strings.TrimSuffix(text, "\n") + "\n")), comments: map[string]bool{}}
	p.noteComments(&document)
	if edits, ok := p.patch(document.Content[0], before, after, len(p.lines)); ok {
		patched := p.apply(edits)
		if tree, err := readTree(patched); err == nil && sameValue(tree, after) {
			return patched, nil
		}
	}
	// Flow style and anchors tie one value to others, so such a document is written anew.
	return p.commentsWithin(0, len(p.lines), "") + string(appendDocument(nil, after)), nil
}

type patcher struct {
	lines    []string
	comments map[string]bool
}

// edit replaces the lines from one index up to another.
type edit struct {
	from, to int
	text     string
}

func (p *patcher) apply(edits []edit) string {
	// Insertions at one line keep their order: inner mappings add theirs before outer ones do.
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var out strings.Builder
	at := 0
	for _, e := range edits {
		out.WriteString(strings.Join(p.lines[at:max(at, e.from)], "") + e.text)
		at = max(at, e.to)
	}
	return out.String() + strings.Join(p.lines[at:], "")
}

// patch edits within a block collection that ends before the line end. It reports false when the collection
// has to be replaced as a whole.
func (p *patcher) patch(node *yamlv3.Node, before, after any, end int) ([]edit, bool) {
	if node.Style&yamlv3.FlowStyle != 0 {
		return nil, false
	}
	switch after := after.(type) {
	case map[string]any:
		if before, ok := before.(map[string]any); ok && node.Kind == yamlv3.MappingNode && len(after) > 0 {
			return p.patchMapping(node, before, after, end)
		}
	case []any:
		if before, ok := before.([]any); ok && node.Kind == yamlv3.SequenceNode && len(after) > 0 && len(before) == len(node.Content) {
			return p.patchSequence(node, before, after, end)
		}
	}
	return nil, false
}

func (p *patcher) patchMapping(node *yamlv3.Node, before, after map[string]any, end int) (edits []edit, ok bool) {
	indent := node.Content[0].Column - 1
	margin := strings.Repeat(" ", indent)
	ends := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key, from, to := node.Content[i].Value, node.Content[i].Line-1, p.endBefore(node.Content, i+2, end, indent)
		if from >= to || len(p.lines[from]) < indent {
			return nil, false
		}
		ends[key] = to
		lead := p.lines[from][:indent]
		value, stays := after[key]
		if old, known := before[key]; !known || stays && sameValue(old, value) {
			continue
		}
		if inner, ok := p.patch(node.Content[i+1], before[key], value, to); ok {
			edits = append(edits, inner...)
		} else if stays {
			edits = append(edits, edit{from, to, p.withComments(lead+string(appendMember(nil, key, value, indent)), from, to, margin)})
		} else if lead == margin {
			edits = append(edits, edit{from, to, p.commentsWithin(from, to, margin)})
		} else {
			return nil, false // The key shares its line with the dash of a sequence.
		}
	}

	at := node.Content[0].Line - 1
	if !strings.HasPrefix(p.lines[at], margin) {
		at = ends[node.Content[0].Value]
	}
	for _, key := range tidyKeys(after) {
		if to, written := ends[key]; written {
			at = to
		} else if old, merged := before[key]; !merged || !sameValue(old, after[key]) {
			edits = append(edits, edit{at, at, margin + string(appendMember(nil, key, after[key], indent))})
		}
	}
	return edits, true
}

// patchSequence handles items that change in place, or items that go, but not both.
func (p *patcher) patchSequence(node *yamlv3.Node, before, after []any, end int) (edits []edit, ok bool) {
	inPlace := len(before) == len(after)
	for i, item := range node.Content {
		to := p.endBefore(node.Content, i+1, end, node.Column-1)
		switch {
		case len(after) > 0 && sameValue(before[i], after[0]):
			after = after[1:]
		case inPlace:
			inner, ok := p.patch(item, before[i], after[0], to)
			if !ok {
				return nil, false
			}
			edits, after = append(edits, inner...), after[1:]
		default:
			edits = append(edits, edit{item.Line - 1, to, p.commentsWithin(item.Line-1, to, strings.Repeat(" ", node.Column-1))})
		}
	}
	return edits, len(after) == 0
}

// endBefore returns the line at which whatever precedes the sibling next ends. Blank lines, and comments
// that are indented no further than the siblings, belong to what follows.
func (p *patcher) endBefore(siblings []*yamlv3.Node, next, end, indent int) int {
	if next < len(siblings) {
		end = min(end, siblings[next].Line-1)
	}
	for ; end > 0; end-- {
		line := p.lines[end-1]
		text := strings.TrimLeft(line, " \t")
		if text != "\n" && (text[0] != '#' || len(line)-len(text) > indent) {
			break
		}
	}
	return end
}

// noteComments asks the parser what is a comment, since # also starts a heading within a description.
func (p *patcher) noteComments(node *yamlv3.Node) {
	for line := range strings.Lines(node.HeadComment + "\n" + node.LineComment + "\n" + node.FootComment) {
		p.comments[strings.TrimSpace(line)] = true
	}
	for _, child := range node.Content {
		p.noteComments(child)
	}
}

func (p *patcher) commentOn(line int) string {
	text := strings.TrimSpace(p.lines[line])
	for at := range len(text) {
		if text[at] == '#' && (at == 0 || text[at-1] == ' ' || text[at-1] == '\t') && p.comments[text[at:]] {
			return text[at:]
		}
	}
	return ""
}

func (p *patcher) commentsWithin(from, to int, margin string) string {
	var out strings.Builder
	for line := from; line < to; line++ {
		if comment := p.commentOn(line); comment != "" {
			out.WriteString(margin + comment + "\n")
		}
	}
	return out.String()
}

// withComments adds to a replacement the comments of the lines that it replaces.
func (p *patcher) withComments(replacement string, from, to int, margin string) string {
	if comment := p.commentOn(from); comment != "" && strings.Count(replacement, "\n") == 1 {
		replacement, from = strings.TrimSuffix(replacement, "\n")+" "+comment+"\n", from+1
	}
	return p.commentsWithin(from, to, margin) + replacement
}

func hasComments(text string) bool {
	var document yamlv3.Node
	p := &patcher{comments: map[string]bool{}}
	if yamlv3.Unmarshal([]byte(text), &document) == nil {
		p.noteComments(&document)
	}
	delete(p.comments, "")
	return len(p.comments) > 0
}
