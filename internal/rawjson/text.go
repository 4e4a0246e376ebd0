package rawjson

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

// unescaped maps the letter after a backslash to its byte; 0 where there is no such escape.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// skipPlain passes, eight bytes at a time, over all but quotes, backslashes, control and non-ASCII bytes.
func skipPlain(data []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		// A borrow can mark a later byte wrongly, but never the first marked one.
		special := (word | (word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)) & highs
		if special != 0 {
			return at + bits.TrailingZeros64(special)/8
		}
	}
	for at < len(data) && data[at] >= ' ' && data[at] < utf8.RuneSelf && data[at] != '"' && data[at] != '\\' {
		at++
	}
	return at
}

// text reads one string and returns the offset after it, or -1.
func (d *Document) text(start int) int {
	data, escapes := d.data, 0
	for at := start + 1; ; {
		at = skipPlain(data, at)
		switch c := peek(data, at); {
		case c == '"':
			return d.add(start, at+1, escapes)
		case c == '\\':
			escapes = 1
			if unescaped[peek(data, at+1)] != 0 {
				at += 2
				continue
			}
			_, size := unicodeEscape(data[at:])
			if size == 0 {
				return d.fail("invalid escape or lone surrogate", at)
			}
			at += size
		case c >= utf8.RuneSelf:
			for peek(data, at) >= utf8.RuneSelf {
				_, size := utf8.DecodeRune(data[at:])
				if size == 1 {
					return d.fail("invalid UTF-8", at)
				}
				at += size
			}
		default:
			return d.fail("control character in a string", at)
		}
	}
}

// unicodeEscape decodes a leading \uXXXX, or a surrogate pair of them. The size is 0 if there is none.
func unicodeEscape(data []byte) (r rune, size int) {
	switch first := codeUnit(data); {
	case first < 0:
		return 0, 0
	case !utf16.IsSurrogate(first):
		return first, 6
	default:
		if r = utf16.DecodeRune(first, codeUnit(data[6:])); r == utf8.RuneError {
			return 0, 0
		}
		return r, 12
	}
}

func codeUnit(data []byte) (unit rune) {
	if len(data) < 6 || data[0] != '\\' || data[1] != 'u' {
		return -1
	}
	for _, c := range data[2:6] {
		switch {
		case c-'0' <= 9:
			unit = unit<<4 | rune(c-'0')
		case (c|0x20)-'a' <= 5:
			unit = unit<<4 | rune((c|0x20)-'a'+10)
		default:
			return -1
		}
	}
	return unit
}

// unescape decodes the inside of a string that has been checked.
func unescape(inside []byte) []byte {
	out := make([]byte, 0, len(inside))
	for {
		at := bytes.IndexByte(inside, '\\')
		if at < 0 {
			return append(out, inside...)
		}
		out = append(out, inside[:at]...)
		if c := unescaped[inside[at+1]]; c != 0 {
			out, inside = append(out, c), inside[at+2:]
			continue
		}
		r, size := unicodeEscape(inside[at:])
		out, inside = utf8.AppendRune(out, r), inside[at+size:]
	}
}
