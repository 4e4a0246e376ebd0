package contract

import (
	"fmt"
	"strings"
	"unicode"
)

// Printable spells out control and invisible characters, so that text from a descriptor can neither hide
// from a reader nor steer a terminal.
func Printable(text string) string {
	if !strings.ContainsFunc(text, isInvisible) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if isInvisible(r) {
			fmt.Fprintf(&out, "<U+%04X>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isInvisible(r rune) bool {
	return !unicode.IsPrint(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
