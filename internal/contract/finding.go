// Package contract holds the rules that toolcat enforces: which descriptors are admitted, how arguments and
// their mirrored headers are checked, and which results reach a caller. It does no I/O.
package contract

import (
	"slices"

	"github.com/spf13/pflag"
)

// Finding is one fault, or one warning, in an object.
type Finding struct {
	// Reason is one of the reasons of the API.
	Reason string
	// Field is the path of the object's field, such as "spec.inputSchema".
	Field string
	// Pointer is a JSON pointer within the field, or "".
	Pointer string
	// Message says what is wrong and how to mend it.
	Message string
	// Warning marks a finding that does not reject the object.
	Warning bool
}

// String returns the finding as "Reason: field at /pointer: message", safe to print.
func (f Finding) String() string {
	place := f.Field
	if f.Pointer != "" {
		place += " at " + f.Pointer
	}
	if place != "" {
		place += ": "
	}
	return Printable(f.Reason + ": " + place + f.Message)
}

// Rejects reports whether any finding is more than a warning.
func Rejects(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return !f.Warning })
}

// Options are the administrator's settings for admission.
type Options struct {
	// AllowNestedHeaders admits x-mcp-header along chains of nested properties.
	AllowNestedHeaders bool
	// SensitiveNames are further words, or runs of words, that a mirrored name must not hold.
	SensitiveNames []string
	// ExemptNames are whole names, in any case or style, that may be mirrored although they look sensitive.
	ExemptNames []string
}

// AddFlags declares the flags that set the options.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.AllowNestedHeaders, "allow-nested-headers", false, "admit x-mcp-header on nested properties")
	flags.StringSliceVar(&o.SensitiveNames, "sensitive-names", nil, "further words that a mirrored header's name must not hold")
	flags.StringSliceVar(&o.ExemptNames, "exempt-names", nil, "names that may be mirrored although they look sensitive")
}
