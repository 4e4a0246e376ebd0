package httptool

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// minSecretInSuccess spares a successful result from short values, such as a tenant's number, that occur by chance.
const minSecretInSuccess = 8

// redact replaces the credentials that a backend echoes, as they were sent or escaped for JSON, a URL or HTML.
// It leaves body as it is.
func redact(body []byte, secrets []string, minLength int) []byte {
	for _, secret := range secrets {
		for _, part := range secretParts(secret) {
			if len(part) >= minLength && bytes.Contains(body, []byte(longestWord(part))) {
				body = replaceSecret(body, part)
			}
		}
	}
	return body
}

// secretParts returns a header's value and, where it has a scheme, the pieces that are secret by themselves.
func secretParts(secret string) []string {
	scheme, token, hasScheme := strings.Cut(secret, " ")
	if !hasScheme {
		return []string{secret}
	}
	parts := []string{strings.TrimSpace(token)}
	if decoded, err := base64.StdEncoding.DecodeString(parts[0]); err == nil && strings.EqualFold(scheme, "Basic") {
		user, password, _ := strings.Cut(string(decoded), ":")
		if password == "" { // Some APIs take their key as the user's name.
			password = user
		}
		parts = append(parts, password)
	}
	return append([]string{secret}, parts...)
}

// longestWord returns the longest run that no escaping changes, so that most bodies need only one quick search.
func longestWord(text string) (longest string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlphanumeric(r) }) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

func replaceSecret(body []byte, secret string) []byte {
	const mark = "[redacted]"
	if !utf8.ValidString(secret) {
		return bytes.ReplaceAll(body, []byte(secret), []byte(mark))
	}
	var pattern strings.Builder
	for _, r := range secret {
		if isAlphanumeric(r) {
			pattern.WriteRune(r)
			continue
		}
		fmt.Fprintf(&pattern, `(?:\\*%s|\\+u[0-9a-fA-F]{4}|(?:%%[0-9a-fA-F]{2}){%d}|&#?\w+;|\+)`, regexp.QuoteMeta(string(r)), utf8.RuneLen(r))
	}
	expression, err := regexp.Compile(pattern.String())
	if err != nil { // The secret is too long to search for.
		return []byte(mark)
	}
	return expression.ReplaceAllLiteral(body, []byte(mark))
}
