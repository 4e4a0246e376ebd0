package catalog

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"sort"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/policy"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// list is one of a catalog's four lists.
type list struct {
	entries []*entry // In the order of byServedName, served or not.
	// audiences says who sees each entry. It lies apart so that passing over hidden entries touches little memory.
	audiences []audienceID
	served    int
	// shares sums the entries' hashes by audience, so that a caller's digest needs no walk of the list.
	shares []share
}

type share struct {
	audience audienceID
	sum      uint64
}

// audience is those within another audience whom one more access allows. Entries with the same rules have the
// same audience, so a page asks about each audience once, not about each entry.
type audience struct {
	within    audienceID
	access    *policy.Access
	namespace string
}

type audienceID uint32

const (
	everyone audienceID = iota
	nobody
)

// named returns the claims to one name. The first holds it.
func (l *list) named(name string) []*entry {
	rest := l.entries[sort.Search(len(l.entries), func(i int) bool { return l.entries[i].servedName >= name }):]
	if len(rest) > 1 && rest[0].servedName == name && rest[1].servedName != name {
		return rest[:1]
	}
	return span(rest, func(e *entry) int { return strings.Compare(e.servedName, name) })
}

func (l *list) settleClashes() {
	for i, e := range l.entries {
		if i > 0 && e.reason == "" && l.entries[i-1].servedName == e.servedName {
			e.reason = v1alpha1.ReasonNameConflict
		}
	}
}

func (c *Catalog) findAudiences(guarded map[*entry][]*entry) {
	c.audiences = []audience{everyone: {}, nobody: {access: policy.Nobody}}
	ids := map[audience]audienceID{}
	narrow := func(within audienceID, access *policy.Access, namespace string) audienceID {
		if access == nil {
			return within
		}
		key := audience{within, access, namespace}
		id, known := ids[key]
		if !known {
			id = audienceID(len(c.audiences))
			ids[key], c.audiences = id, append(c.audiences, key)
		}
		return id
	}
	audienceOf := func(e *entry) (id audienceID) {
		if e.list > wire.Prompts {
			guards := guarded[e]
			if e.list == wire.Templates {
				guards = c.twinsOf(e)
			}
			for _, guard := range guards {
				id = narrow(id, guard.compiled.access, guard.key.Namespace)
			}
			return id
		}
		for _, rule := range c.rulesOf(e) {
			id = narrow(id, rule.access, c.Namespace)
		}
		return narrow(id, e.compiled.access, e.key.Namespace)
	}

	for i := range c.lists {
		l := &c.lists[i]
		l.audiences = make([]audienceID, len(l.entries))
		shareOf := map[audienceID]int{}
		for at, e := range l.entries {
			if e.reason != "" {
				l.audiences[at] = nobody
				continue
			}
			id := audienceOf(e)
			place, known := shareOf[id]
			if !known {
				place = len(l.shares)
				shareOf[id], l.shares = place, append(l.shares, share{audience: id})
			}
			l.shares[place].sum += e.compiled.descriptorHash * (xxhash.Sum64String(e.servedName) | 1)
			l.audiences[at] = id
			l.served++
		}
	}
}

// AppendPage appends the JSON array of one page, as the caller sees it. next is "" on the last page.
// The only error is a cursor that this list did not issue.
func (v *View) AppendPage(dst []byte, which wire.List, cursor *string, revision wire.Revision) (out []byte, next string, err error) {
	c := v.catalog
	l, start := &c.lists[which], 0
	if cursor != nil {
		after, err := c.readCursor(which, *cursor)
		if err != nil {
			return dst, "", err
		}
		start = sort.Search(len(l.entries), func(i int) bool { return l.entries[i].servedName > after })
	}
	v.remember()
	dst = append(dst, '[')
	var last *entry
	for at, count := start, 0; at < len(l.entries); at++ {
		if !v.belongsTo(l.audiences[at]) {
			continue
		}
		if count == c.pageSize {
			return append(dst, ']'), c.cursor(which, last.servedName), nil
		}
		last, count = l.entries[at], count+1
		prefix := last.servedName[:len(last.servedName)-len(last.name)]
		dst = last.compiled.descriptor.Append(rawjson.AppendComma(dst), prefix, revision)
	}
	return append(dst, ']'), "", nil
}

// Digest changes when the list, as this caller sees it, does.
func (v *View) Digest(which wire.List) (digest uint64) {
	v.remember()
	for _, s := range v.catalog.lists[which].shares {
		if v.belongsTo(s.audience) {
			digest += s.sum
		}
	}
	return digest
}

// Public reports whether every caller, anonymous ones included, gets the same list.
func (v *View) Public(which wire.List) bool {
	shares := v.catalog.lists[which].shares
	return v.catalog.Open() && (len(shares) == 0 || len(shares) == 1 && shares[0].audience == everyone)
}

var errBadCursor = errors.New("the cursor is not one that this list gave out; list again without one")

const checksumBytes = 8

// cursor is the last name of a page, behind a checksum that binds it to this catalog and list.
// It tells the caller nothing new, so it needs no key, and it holds on any replica and across any change.
func (c *Catalog) cursor(which wire.List, after string) string {
	checksum := xxhash.Sum64String(strings.Join([]string{c.Namespace, c.Name, which.Field(), after}, "/"))
	return base64.RawURLEncoding.EncodeToString(append(binary.BigEndian.AppendUint64(nil, checksum), after...))
}

func (c *Catalog) readCursor(which wire.List, cursor string) (after string, err error) {
	decoded, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || len(decoded) < checksumBytes {
		return "", errBadCursor
	}
	if after = string(decoded[checksumBytes:]); c.cursor(which, after) != cursor {
		return "", errBadCursor
	}
	return after, nil
}
