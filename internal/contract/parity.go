package contract

import (
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/toolcat-dev/toolcat/internal/contract/decimal"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	sentinelStart, sentinelEnd = "=?base64?", "?="
	maxSafeInteger             = 1<<53 - 1
)

// EncodeHeader returns a value as a header carries it.
func EncodeHeader(value string) string {
	if value != "" && !strings.HasPrefix(value, sentinelStart) && !strings.ContainsFunc(value, func(r rune) bool { return r < '!' || r > '~' }) {
		return value
	}
	return sentinelStart + base64.StdEncoding.EncodeToString([]byte(value)) + sentinelEnd
}

// decodeHeader takes half a sentinel as literal text, and a plain value with inner spaces as real clients send it.
func decodeHeader(sent string) (value string, wellFormed bool) {
	if strings.ContainsFunc(sent, func(r rune) bool { return r < ' ' && r != '\t' || r > '~' }) {
		return "", false
	}
	rest, starts := strings.CutPrefix(sent, sentinelStart)
	encoded, ends := strings.CutSuffix(rest, sentinelEnd)
	if !starts || !ends {
		return sent, true
	}
	decoded, err := base64.StdEncoding.Strict().DecodeString(encoded)
	return string(decoded), err == nil && utf8.Valid(decoded)
}

// category is a way in which a header and the body disagree.
type category struct{ reason, text string }

var (
	missing    = &category{"HeaderMissing", "is missing"}
	repeated   = &category{"HeaderRepeated", "is repeated"}
	unexpected = &category{"HeaderUnexpected", "is unexpected: its argument is absent or null"}
	malformed  = &category{"HeaderMalformed", "is malformed"}
	different  = &category{"HeaderDifferent", "is different from the body"}
	outOfRange = &category{"HeaderOutOfRange", "mirrors an integer outside the range that JavaScript keeps exactly"}
)

// of names the header and the category, and never a value.
func (c *category) of(header string) *wire.Error {
	if c == nil {
		return nil
	}
	return &wire.Error{Code: wire.CodeHeaderMismatch, Message: "Header mismatch: " + header + " " + c.text, Status: http.StatusBadRequest, Reason: c.reason}
}

// compare judges the values of one header. Only a value that may be encoded is decoded.
func compare(sent []string, required, mayBeEncoded bool, equals func(string) bool) *category {
	switch {
	case len(sent) == 0 && required:
		return missing
	case len(sent) == 0:
		return nil
	case len(sent) > 1:
		return repeated
	}
	value, wellFormed := sent[0], true
	if mayBeEncoded {
		value, wellFormed = decodeHeader(value)
	}
	switch {
	case !wellFormed:
		return malformed
	case !equals(value):
		return different
	default:
		return nil
	}
}

// CheckHeader holds one of the standard headers, by its canonical name, to its value in the body.
func CheckHeader(header http.Header, name, want string, required bool) *wire.Error {
	return compare(header[name], required, name == wire.HeaderName, func(sent string) bool { return sent == want }).of(name)
}

// HeaderNames returns the canonical names of the tool's mirrored headers. The caller must not change them.
func (t *Tool) HeaderNames() []string { return t.headerNames }

// CheckHeaders holds each mirrored header to its argument. A client of 2025 may leave them out.
func (t *Tool) CheckHeaders(header http.Header, arguments rawjson.Value, revision wire.Revision) *wire.Error {
	for i := range t.mirrors {
		m := &t.mirrors[i]
		sent, argument := header[m.header], m.valueIn(arguments)
		text, canMirror := headerText(argument)
		switch {
		case len(sent) > 0 && !argument.Given():
			return unexpected.of(m.header)
		case argument.Kind() == rawjson.Number && !canMirror && decimal.Parse(string(argument.Raw())).IsInteger():
			return outOfRange.of(m.header)
		}
		// An argument that no header can carry needs none: it is for the schema to refuse, in words that a model can use.
		if fault := compare(sent, canMirror && !revision.Legacy(), true, func(value string) bool {
			return canMirror && value == text || argument.Kind() == rawjson.Number && isSameNumber(value, argument)
		}); fault != nil {
			return fault.of(m.header)
		}
	}
	return nil
}

func isSameNumber(text string, number rawjson.Value) bool {
	parsed, _ := rawjson.Parse([]byte(text)) // What is not JSON is no number.
	return parsed.Kind() == rawjson.Number && len(parsed.Raw()) == len(text) && decimal.Equal(parsed.Raw(), number.Raw())
}

// headerText returns a string, a boolean or a safe integer as a header says it, before encoding.
func headerText(argument rawjson.Value) (text string, ok bool) {
	switch argument.Kind() {
	case rawjson.String:
		return argument.Text(), true
	case rawjson.Bool:
		return strconv.FormatBool(argument.True()), true
	case rawjson.Number:
		integer, fits := decimal.Parse(string(argument.Raw())).Int64()
		return strconv.FormatInt(integer, 10), fits && max(integer, -integer) <= maxSafeInteger
	default:
		return "", false
	}
}

// MirrorHeaders derives the tool's headers from its arguments.
func (t *Tool) MirrorHeaders(arguments rawjson.Value, set func(name, value string)) {
	for i := range t.mirrors {
		if text, ok := headerText(t.mirrors[i].valueIn(arguments)); ok {
			set(t.mirrors[i].header, EncodeHeader(text))
		}
	}
}
