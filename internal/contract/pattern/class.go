package pattern

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// maxSpans bounds one class while it is being read.
const maxSpans = 8192

type span struct{ low, high rune }

// runeSet is a set of code points, as spans that are sorted and apart.
type runeSet []span

var (
	digits   = runeSet{{'0', '9'}}
	words    = runeSet{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}
	lineEnds = runeSet{{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}
	spaces   = slices.Concat(setOf(unicode.Zs), lineEnds, runeSet{{'\t', '\r'}, {0xFEFF, 0xFEFF}}).tidied()

	classEscapes   = map[rune]runeSet{'d': digits, 'D': digits.negated(), 'w': words, 'W': words.negated(), 's': spaces, 'S': spaces.negated()}
	controlEscapes = map[rune]rune{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}

	derivedProperties = map[string][]*unicode.RangeTable{
		"Lowercase":  {unicode.Ll, unicode.Other_Lowercase},
		"Uppercase":  {unicode.Lu, unicode.Other_Uppercase},
		"Alphabetic": {unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase},
	}
)

func only(r rune) runeSet { return runeSet{{r, r}} }

func setOf(tables ...*unicode.RangeTable) (set runeSet) {
	add := func(low, high, stride rune) {
		if stride == 1 {
			set = append(set, span{low, high})
			return
		}
		for r := low; r <= high; r += stride {
			set = append(set, span{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return set.tidied()
}

func (s runeSet) tidied() (tidy runeSet) {
	slices.SortFunc(s, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	for _, next := range s {
		if last := len(tidy) - 1; last >= 0 && next.low <= tidy[last].high+1 {
			tidy[last].high = max(tidy[last].high, next.high)
		} else {
			tidy = append(tidy, next)
		}
	}
	return tidy
}

func (s runeSet) negated() (rest runeSet) {
	var low rune
	for _, next := range s {
		if next.low > low {
			rest = append(rest, span{low, next.low - 1})
		}
		low = next.high + 1
	}
	if low <= unicode.MaxRune {
		rest = append(rest, span{low, unicode.MaxRune})
	}
	return rest
}

// append writes the set as both engines read it. Surrogates are left out, since no text holds one.
func (s runeSet) append(dst []byte) []byte {
	if len(s) == 1 && s[0].low == s[0].high && !utf16.IsSurrogate(s[0].low) {
		return appendRune(dst, s[0].low)
	}
	dst = append(dst, '[')
	start := len(dst)
	for _, next := range s {
		if utf16.IsSurrogate(next.low) {
			next.low = 0xE000
		}
		if utf16.IsSurrogate(next.high) {
			next.high = 0xD7FF
		}
		if next.low <= next.high {
			dst = appendRune(dst, next.low)
		}
		if next.low < next.high {
			dst = appendRune(append(dst, '-'), next.high)
		}
	}
	if len(dst) == start {
		dst = append(dst, "^\\x00-\U0010FFFF"...)
	}
	return append(dst, ']')
}

func appendRune(dst []byte, r rune) []byte {
	if r >= utf8.RuneSelf || isAlphanumeric(r) {
		return utf8.AppendRune(dst, r)
	}
	return fmt.Appendf(dst, `\x%02x`, r)
}

func isAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// class reads what follows "[".
func (p *parser) class() (set runeSet) {
	negate := p.take("^")
	for p.err == nil && !p.take("]") {
		first, isOne := p.classMember()
		if !strings.HasPrefix(p.rest, "-]") && p.take("-") {
			switch last, lastIsOne := p.classMember(); {
			case !isOne || !lastIsOne:
				first = slices.Concat(first, only('-'), last)
			case first[0].low > last[0].low:
				p.fail(errors.New("a range of a class is out of order"))
			default:
				first = runeSet{{first[0].low, last[0].low}}
			}
		}
		if set = append(set, first...); len(set) > maxSpans {
			p.fail(ErrTooLarge)
		}
	}
	if set = set.tidied(); negate {
		return set.negated()
	}
	return set
}

func (p *parser) classMember() (set runeSet, isOne bool) {
	if p.take(`\`) {
		return p.escape()
	}
	return only(p.next()), true
}

// escape reads what follows a backslash, and says whether it stands for one character.
func (p *parser) escape() (set runeSet, isOne bool) {
	switch r := p.next(); {
	case classEscapes[r] != nil:
		return classEscapes[r], false
	case controlEscapes[r] != 0:
		return only(controlEscapes[r]), true
	case r == 'p' && p.take("{"):
		return p.property(), false
	case r == 'P' && p.take("{"):
		return p.property().negated(), false
	case r == 'x':
		return only(p.hexDigits(2)), true
	case r == 'u':
		return only(p.codePoint()), true
	case r == 'c' && p.rest != "" && (p.rest[0]|0x20)-'a' < 26:
		return only(p.next() % 32), true
	case r == '0' && (p.rest == "" || p.rest[0]-'0' > 9):
		return only(0), true
	case isAlphanumeric(r):
		p.fail(fmt.Errorf(`\%c is no escape of ECMAScript`, r))
		return nil, false
	default:
		return only(r), true
	}
}

func (p *parser) hexDigits(count int) rune {
	text := p.rest[:min(count, len(p.rest))]
	if p.rest = p.rest[len(text):]; len(text) < count {
		text = ""
	}
	return p.hex(text)
}

func (p *parser) hex(text string) rune {
	value, err := strconv.ParseUint(text, 16, 31)
	if err != nil || value > unicode.MaxRune {
		p.fail(errors.New("a hexadecimal escape is malformed"))
		return 0
	}
	return rune(value)
}

func (p *parser) codePoint() rune {
	if p.take("{") {
		return p.hex(p.until("}"))
	}
	first := p.hexDigits(4)
	if ahead := (parser{rest: p.rest}); ahead.take(`\u`) {
		if pair := utf16.DecodeRune(first, ahead.hexDigits(4)); pair != utf8.RuneError {
			p.rest = ahead.rest
			return pair
		}
	}
	return first
}

// property reads what follows `\p{`.
func (p *parser) property() runeSet {
	name := p.until("}")
	kind, value, qualified := strings.Cut(name, "=")
	var table *unicode.RangeTable
	switch {
	case name == "Any":
		return runeSet{}.negated()
	case name == "ASCII":
		return runeSet{{0, unicode.MaxASCII}}
	case derivedProperties[name] != nil:
		return setOf(derivedProperties[name]...)
	case !qualified:
		table = cmp.Or(category(name), unicode.Properties[name])
	case kind == "General_Category", kind == "gc":
		table = category(value)
	case kind == "Script", kind == "sc":
		table = unicode.Scripts[value]
	}
	if table == nil {
		p.fail(fmt.Errorf("the Unicode property %.40q is not supported", name))
		return nil
	}
	return setOf(table)
}

func category(name string) *unicode.RangeTable {
	return unicode.Categories[cmp.Or(unicode.CategoryAliases[name], name)]
}
