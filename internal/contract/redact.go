package contract

import (
	"bytes"
	"slices"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// maxSearched ends a search that many URIs and much text would make quadratic. The result is then withheld.
const maxSearched = 1 << 30

// redactor takes hidden URIs out of a result, by dropping the innermost item of an array that holds one:
// a block, a message, or an item of structured content.
type redactor struct {
	hidden func(uri string) bool
	// dropped are the hidden URIs that were found, and lengths theirs by scheme.
	dropped map[string]bool
	lengths map[string][]int
	found   int
	// searched counts the bytes read while looking for them within longer text.
	searched int
}

// redact returns the result without hidden URIs, and false if one cannot be taken out or is left in some text.
func redact(result rawjson.Value, hidden func(string) bool) (rawjson.Value, bool) {
	r := redactor{hidden: hidden}
	rewritten, clean := r.value(make([]byte, 0, len(result.Raw())), result, true)
	if r.found == 0 || !clean {
		return result, clean
	}
	redacted, err := rawjson.Parse(rewritten)
	return redacted, err == nil && !r.appearsIn(redacted)
}

// value appends what may be seen of a value, and reports false if it holds a hidden URI outside any array.
// With intoText, the JSON in a text block is rewritten likewise, so that it goes on matching the structured content.
func (r *redactor) value(dst []byte, value rawjson.Value, intoText bool) (out []byte, clean bool) {
	start, foundBefore := len(dst), r.found
	clean = true
	switch value.Kind() {
	case rawjson.String:
		clean = !r.isHidden(value)
	case rawjson.Array:
		dst = append(dst, '[')
		for item := range value.Items() {
			if longer, keep := r.value(rawjson.AppendComma(dst), item, intoText); keep {
				dst = longer
			}
		}
		dst = append(dst, ']')
	case rawjson.Object:
		dst = append(dst, '{')
		for key, member := range value.Members() {
			dst = append(append(rawjson.AppendComma(dst), key.Raw()...), ':')
			var memberClean bool
			if intoText && key.Is("text") && value.Get("type").Is("text") {
				dst, memberClean = r.text(dst, member)
			} else {
				dst, memberClean = r.value(dst, member, intoText)
			}
			clean = !r.isHidden(key) && memberClean && clean
		}
		dst = append(dst, '}')
	default:
	}
	if r.found == foundBefore {
		dst = append(dst[:start], value.Raw()...)
	}
	return dst, clean
}

func (r *redactor) text(dst []byte, text rawjson.Value) (out []byte, clean bool) {
	held, _ := rawjson.Parse(text.Bytes()) // Text that is not JSON is absent here.
	if held.Kind() < rawjson.String {
		return r.value(dst, text, false)
	}
	foundBefore := r.found
	rewritten, clean := r.value(nil, held, false)
	if r.found == foundBefore {
		return append(dst, text.Raw()...), true
	}
	return rawjson.AppendString(dst, rewritten), clean
}

func (r *redactor) isHidden(value rawjson.Value) bool {
	text := value.Bytes()
	scheme := schemeLength(text)
	if scheme == 0 {
		return false
	}
	uri := string(text)
	if !r.dropped[uri] {
		if !r.hidden(uri) {
			return false
		}
		if r.dropped == nil {
			r.dropped, r.lengths = map[string]bool{}, map[string][]int{}
		}
		if r.dropped[uri] = true; !slices.Contains(r.lengths[uri[:scheme]], len(uri)) {
			r.lengths[uri[:scheme]] = append(r.lengths[uri[:scheme]], len(uri))
		}
	}
	r.found++
	return true
}

// appearsIn reports whether a dropped URI stands within any text of a value.
func (r *redactor) appearsIn(value rawjson.Value) (appears bool) {
	walk(value, nil, func(path []string, part rawjson.Value) {
		appears = appears || r.standsIn(part.Bytes()) || len(path) > 0 && r.standsIn([]byte(path[len(path)-1]))
	})
	return appears
}

func (r *redactor) standsIn(text []byte) bool {
	if bytes.IndexByte(text, ':') < 0 {
		return false
	}
	text = bytes.ReplaceAll(text, []byte(`\/`), []byte("/")) // JSON within prose may have its slashes escaped.
	for scheme, lengths := range r.lengths {
		r.searched += 16 + len(text)
		for rest := text; r.searched <= maxSearched; rest = rest[1:] {
			at := bytes.Index(rest, []byte(scheme+":"))
			if at < 0 {
				break
			}
			rest = rest[at:]
			for _, length := range lengths {
				if r.searched += 16 + length; length <= len(rest) && !goesOn(rest[length:]) && r.dropped[string(rest[:length])] {
					return true
				}
			}
		}
		if r.searched > maxSearched {
			return true
		}
	}
	return false
}

// goesOn reports whether what follows makes a URI another one, as 7 does for incidents/7 in incidents/77.
func goesOn(after []byte) bool {
	after = bytes.TrimLeft(after[:min(len(after), 2)], "./-_~%")
	return len(after) > 0 && (isLetter(after[0]) || after[0]-'0' <= 9)
}
