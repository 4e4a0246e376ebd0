package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// Reasons of findings about a server's behaviour. Those about a descriptor are the reasons of admission.
const (
	ReasonCursorLoop       = "CursorLoop"
	ReasonLastCursor       = "LastCursor"
	ReasonBadCursor        = "BadCursor"
	ReasonUnstableList     = "UnstableList"
	ReasonCacheHints       = "CacheHints"
	ReasonUnreadableSchema = "UnreadableSchema"
	ReasonParity           = "Parity"
	ReasonValueEchoed      = "ValueEchoed"
	ReasonOrigin           = "Origin"
	ReasonErrorLayer       = "ErrorLayer"
	ReasonArguments        = "Arguments"
	ReasonNotCalled        = "NotCalled"
	ReasonCallFailed       = "CallFailed"
	ReasonNoTextBlock      = "NoTextBlock"
)

// Severity says whether a finding is a fault.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Report is all that a review saw. It holds no argument and no result.
type Report struct {
	Server   string        `json:"server,omitempty"`
	Revision wire.Revision `json:"revision"`
	Lists    []List        `json:"lists"`
	Headers  []Header      `json:"headers"`
	Call     *Call         `json:"call,omitempty"`
	Probes   []Probe       `json:"probes"`
	Findings []Finding     `json:"findings"`
}

// List is one of the server's lists.
type List struct {
	Method string `json:"method"`
	Pages  []Page `json:"pages"`
	// Stable says that a second reading gave the same entries in the same order.
	Stable   bool     `json:"stable"`
	Sorted   bool     `json:"sorted"`
	Admitted []string `json:"admitted"`
	Rejected []string `json:"rejected"`
}

// Page is one step of reading a list.
type Page struct {
	// Cursor is what was sent; nil for the first page.
	Cursor  *string `json:"cursor"`
	Entries int     `json:"entries"`
}

// Header is an argument that an admitted tool mirrors.
type Header struct {
	Tool     string `json:"tool"`
	Header   string `json:"header"`
	Argument string `json:"argument"`
}

// Call is the one call that was asked for.
type Call struct {
	Tool    string `json:"tool"`
	Outcome string `json:"outcome"`
}

// Probe is a wrong request, and whether the server refused it as it should.
type Probe struct {
	Request string `json:"request"`
	Passed  bool   `json:"passed"`
}

// Finding is one fault or warning.
type Finding struct {
	Severity Severity `json:"severity"`
	Reason   string   `json:"reason"`
	// Method is the request that showed it, and Name the entry that it is about.
	Method  string `json:"method,omitempty"`
	Name    string `json:"name,omitempty"`
	Field   string `json:"field,omitempty"`
	Pointer string `json:"pointer,omitempty"`
	Message string `json:"message"`
}

// Count returns how many findings have a severity.
func (r *Report) Count(severity Severity) int {
	return len(slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Severity != severity }))
}

// subject is what findings are about.
type subject struct {
	report       *Report
	method, name string
}

func (s subject) note(severity Severity, reason, format string, args ...any) {
	s.report.Findings = append(s.report.Findings,
		Finding{Severity: severity, Reason: reason, Method: s.method, Name: s.name, Message: fmt.Sprintf(format, args...)})
}

func (s subject) noteAll(findings []contract.Finding) {
	for _, f := range findings {
		severity := Error
		if f.Warning {
			severity = Warning
		}
		s.report.Findings = append(s.report.Findings, Finding{
			Severity: severity, Reason: f.Reason, Method: s.method, Name: s.name,
			Field: strings.TrimPrefix(f.Field, "spec."), Pointer: f.Pointer, Message: f.Message,
		})
	}
}
