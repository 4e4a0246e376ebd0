package credentials

import (
	"fmt"
	"strings"

	"github.com/toolcat-dev/toolcat/internal/auth"
)

// The headers of forwardIdentity.
const (
	HeaderUser   = "X-Forwarded-User"
	HeaderGroups = "X-Forwarded-Groups"
)

func withIdentity(headers []Header, caller *auth.Caller) []Header {
	all := append(make([]Header, 0, len(headers)+1+len(caller.Groups)), headers...)
	all = append(all, Header{Name: HeaderUser, Value: escapeName(caller.User)})
	for _, group := range caller.Groups {
		all = append(all, Header{Name: HeaderGroups, Value: escapeName(group)})
	}
	return all
}

// escapeName percent-encodes what HTTP would trim, split at or misread, so that a group "x,admins" stays one group.
func escapeName(name string) string {
	if !strings.ContainsFunc(name, needsEscape) {
		return name
	}
	var escaped []byte
	for _, b := range []byte(name) {
		if needsEscape(rune(b)) {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}

func needsEscape(r rune) bool { return r <= ' ' || r > '~' || r == '%' || r == ',' || r == '"' }
