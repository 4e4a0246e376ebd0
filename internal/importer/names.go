package importer

import (
	"regexp"
	"strings"
)

const (
	// Both bounds keep an object's name under Kubernetes' 253 bytes, and its file's under 255.
	maxSlugLength   = 80
	maxPrefixLength = 100
)

var (
	snakeCase  = regexp.MustCompile(`^[a-z0-9]+(_[a-z0-9]+)*$`)
	identifier = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)
	camelHump  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
)

// ObjectNames gives each name an object name under prefix, which is the name of a backend or "".
//
// A snake_case name maps one to one: get_issue becomes github.get-issue. Every other name also gets a short
// digest of itself: getIssue becomes github.get-issue--5d0e. So an object's name depends on no other name
// and stays when a server adds a tool. Only two names whose digests collide get longer ones.
func ObjectNames(prefix string, names []string) map[string]string {
	if len(prefix) > maxPrefixLength {
		prefix = Slug(prefix) + "--" + shortDigest([]byte(prefix), 12)
	}
	if prefix != "" {
		prefix += "."
	}
	objectNames := make(map[string]string, len(names))
	holders := make(map[string]string, len(names))
	for _, name := range names {
		short := prefix + objectName(name)
		objectNames[name] = short
		if holder, taken := holders[short]; taken && holder != name {
			objectNames[holder] = prefix + withDigest(holder, 32)
			objectNames[name] = prefix + withDigest(name, 32)
		}
		holders[short] = name
	}
	return objectNames
}

func objectName(name string) string {
	switch {
	case len(name) <= maxSlugLength && snakeCase.MatchString(name):
		return strings.ReplaceAll(name, "_", "-")
	case len(name) <= maxSlugLength && identifier.MatchString(name):
		return withDigest(name, 4) // Only spellings of the same words share this slug.
	default:
		return withDigest(name, 10)
	}
}

// withDigest joins with two hyphens, which no snake_case name maps to.
func withDigest(name string, digits int) string {
	return Slug(name) + "--" + shortDigest([]byte(name), digits)
}

// Slug turns any text into words joined by hyphens, fit to be an object's name.
func Slug(text string) string {
	words := strings.ToLower(camelHump.ReplaceAllString(text, "$1-$2"))
	slug := strings.Trim(separators.ReplaceAllString(words, "-"), "-")
	if slug == "" {
		return "x"
	}
	return strings.TrimRight(slug[:min(len(slug), maxSlugLength)], "-")
}
