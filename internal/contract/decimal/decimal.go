// Package decimal compares JSON numbers exactly, in time proportional to their text whatever their exponent.
package decimal

import (
	"bytes"
	"strconv"
	"strings"
)

// exponentCap is where exponents saturate, far from overflowing.
const exponentCap = 1 << 50

// Number is Digits × 10^Exponent. Equal values are equal structs: Digits has no zero at either end.
type Number struct {
	Negative bool
	Digits   string
	Exponent int64
}

// Parse reads a literal that obeys JSON's grammar.
func Parse(literal string) Number {
	var n Number
	literal, n.Negative = strings.CutPrefix(literal, "-")
	if at := strings.IndexAny(literal, "eE"); at >= 0 {
		exponent, _ := strconv.ParseInt(literal[at+1:], 10, 64) // Out of range, it gives the nearest value.
		literal, n.Exponent = literal[:at], min(max(exponent, -exponentCap), exponentCap)
	}
	whole, fraction, _ := strings.Cut(literal, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if n.Digits = strings.TrimRight(digits, "0"); n.Digits == "" {
		return Number{}
	}
	n.Exponent += int64(len(digits) - len(n.Digits) - len(fraction))
	return n
}

// Equal reports whether two literals have the same value.
func Equal(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	n := Parse(string(a))
	return n == Parse(string(b)) && max(n.Exponent, -n.Exponent) < exponentCap/2
}

// IsInteger reports whether the number has no fraction.
func (n Number) IsInteger() bool { return n.Exponent >= 0 }

// Int64 returns the number if it is an integer of at most 18 digits.
func (n Number) Int64() (value int64, ok bool) {
	if !n.IsInteger() || int64(len(n.Digits))+n.Exponent > 18 {
		return 0, false
	}
	for _, digit := range []byte(n.Digits) {
		value = value*10 + int64(digit-'0')
	}
	for range n.Exponent {
		value *= 10
	}
	if n.Negative {
		return -value, true
	}
	return value, true
}

// Width is about how many characters a literal takes when written without an exponent.
func Width(literal []byte) int64 {
	for at, c := range literal {
		if c|0x20 == 'e' {
			exponent, _ := strconv.ParseUint(strings.TrimLeft(string(literal[at+1:]), "+-"), 10, 32) // Saturates.
			return int64(len(literal)) + int64(exponent)
		}
	}
	return int64(len(literal))
}
