package importer

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// recordMark starts the comment that holds a record. It is a comment, not an annotation, because it concerns
// the files and not the cluster, and because an import need not include its backend.
const recordMark = "# toolcat import: "

// record is what an update needs to know of the import before it.
type record struct {
	Backend string   `json:"backend"`
	Prefix  string   `json:"prefix,omitempty"`
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// Seen holds a token for everything that was imported. What has one but no manifest was deleted on purpose.
	Seen []byte `json:"seen,omitempty"`
}

type token [4]byte

func (id ID) token() token {
	sum := sha256.Sum256([]byte(id.Noun() + " " + id.Key))
	return token(sum[:])
}

// Heading returns the comment that goes before the manifests of these entries, for a later update to read.
func Heading(o Options, entries []Entry) string {
	seen := map[token]bool{}
	for _, entry := range entries {
		if entry.Accepted() {
			seen[entry.token()] = true
		}
	}
	return heading(o, seen)
}

func heading(o Options, seen map[token]bool) string {
	r := record{Backend: o.Backend, Prefix: o.Prefix, Include: o.Include, Exclude: o.Exclude}
	for _, t := range slices.SortedFunc(maps.Keys(seen), func(a, b token) int { return slices.Compare(a[:], b[:]) }) {
		r.Seen = append(r.Seen, t[:]...)
	}
	line, _ := json.Marshal(r) // Strings and bytes cannot fail.
	return recordMark + string(line) + "\n"
}

// foundRecord is a record and the line that holds it.
type foundRecord struct {
	record
	document *document
	line     string
}

func findRecords(d *document) (records []foundRecord, err error) {
	for line := range strings.Lines(d.text) {
		if text, found := strings.CutPrefix(line, recordMark); found {
			r := foundRecord{document: d, line: line}
			if json.Unmarshal([]byte(text), &r.record) != nil || len(r.Seen)%len(token{}) != 0 {
				return nil, fmt.Errorf("%s: the comment that begins %q is damaged; restore or delete it", d, strings.TrimSpace(recordMark))
			}
			records = append(records, r)
		}
	}
	return records, nil
}

func (r record) seen() map[token]bool {
	seen := map[token]bool{}
	for t := range slices.Chunk(r.Seen, len(token{})) {
		seen[token(t)] = true
	}
	return seen
}
