package contract

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/contract/schema"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// withoutFlags removes the three tag sequences that Unicode recommends. Any other shows as a bare black flag,
// and a row of them can spell a sentence.
var withoutFlags = strings.NewReplacer(emojiFlag("gbeng"), "", emojiFlag("gbsct"), "", emojiFlag("gbwls"), "")

func emojiFlag(region string) string {
	return "\U0001F3F4" + strings.Map(func(r rune) rune { return 0xE0000 + r }, region) + "\U000E007F"
}

// hidesText reports the characters that make a reviewer see other text than a model reads.
func hidesText(r rune) bool {
	return r >= 0x202A && r <= 0x202E || r >= 0x2066 && r <= 0x2069 || r >= 0xE0000 && r <= 0xE007F
}

// CheckText finds hidden text in something that a model reads.
func CheckText(field, text string) []Finding {
	var r review
	r.text(field, "", text)
	return r.findings
}

func (r *review) text(field, pointer, text string) {
	if !strings.ContainsFunc(text, hidesText) {
		return
	}
	text = withoutFlags.Replace(text)
	if at := strings.IndexFunc(text, hidesText); at >= 0 {
		hidden, _ := utf8.DecodeRuneInString(text[at:])
		r.fault(v1alpha1.ReasonHiddenText, field, pointer, "%U is a bidirectional override or a tag character, which hides text from reviewers; remove it", hidden)
	}
}

// texts checks every string and key within a value.
func (r *review) texts(field string, value rawjson.Value) {
	// All such characters begin with one of two bytes, or are escaped.
	raw := value.Raw()
	if bytes.IndexByte(raw, 0xE2) < 0 && bytes.IndexByte(raw, 0xF3) < 0 && !bytes.Contains(raw, []byte(`\u`)) {
		return
	}
	walk(value, nil, func(path []string, part rawjson.Value) {
		if len(path) > 0 && strings.ContainsFunc(path[len(path)-1], hidesText) {
			r.text(field, pointerOf(path), path[len(path)-1])
		}
		if bytes.ContainsFunc(part.Bytes(), hidesText) {
			r.text(field, pointerOf(path), part.Text())
		}
	})
}

// walk visits a value and all within it, each with the path that leads to it.
func walk(value rawjson.Value, path []string, visit func(path []string, part rawjson.Value)) {
	visit(path, value)
	for key, member := range value.Members() {
		walk(member, append(path, key.Text()), visit)
	}
	index := 0
	for item := range value.Items() {
		walk(item, append(path, strconv.Itoa(index)), visit)
		index++
	}
}

func pointerOf(path []string) string {
	var pointer strings.Builder
	for _, token := range path {
		pointer.WriteString(schema.Pointer("", token))
	}
	return pointer.String()
}
