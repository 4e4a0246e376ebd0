package manifest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/contract"
)

// The severities of a Report.
const (
	SeverityError   = "error"
	SeverityWarning = "warning"
)

// Report is a finding, with the object and the line that it is about.
type Report struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Severity  string `json:"severity"`
	Reason    string `json:"reason"`
	Field     string `json:"field"`
	// Message begins with the JSON pointer within Field, if there is one.
	Message string `json:"message"`
}

// String returns one line in the form of a compiler's, safe to print.
func (r Report) String() string {
	parts := []string{fmt.Sprintf("%s:%d", r.File, r.Line), r.Severity, r.object(), r.Reason, r.Field, r.Message}
	return contract.Printable(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": "))
}

func (r Report) object() string {
	if r.Name == "" {
		return r.Kind
	}
	return strings.TrimSpace(r.Kind + " " + strings.TrimPrefix(r.Namespace+"/"+r.Name, "/"))
}

// Lint returns the cluster's verdict on the manifests, by file and line, and the number of objects in them.
// A path of "-" is stdin. It fails only if a file cannot be opened or read.
func Lint(ctx context.Context, paths []string, stdin io.Reader, o catalog.Options) (reports []Report, objects int, err error) {
	inputs, err := findInputs(paths, stdin)
	if err != nil {
		return nil, 0, err
	}
	l := &library{store: catalog.NewStore(o), inspect: func(d *Document) {
		if tool, ok := d.Object.(*v1alpha1.MCPTool); ok && !contract.Rejects(d.Findings) {
			d.Findings = append(d.Findings, contract.NullsAtRisk(tool)...)
		}
	}}
	r, err := l.read(ctx, inputs)
	if err != nil {
		return nil, 0, err
	}
	if r.isBlank() {
		// As with kubectl apply: this is what a failed command leaves in a file or a pipe.
		return []Report{{
			File: strings.Join(paths, " "), Line: 1, Severity: SeverityError, Reason: ReasonUnreadable, Message: "there is no manifest here",
		}}, 0, nil
	}
	l.commit(r)
	return reportsOf(l.notes(l.store.Build())), len(l.winners), nil
}

func (r *reading) isBlank() bool {
	for _, in := range r.files {
		if slices.ContainsFunc(in.known, func(s *source) bool { return !s.isBlank }) {
			return false
		}
	}
	return true
}

// note is a finding whose line has not been looked up.
type note struct {
	*entry

	finding contract.Finding
}

// notes returns every finding, in the order of the documents.
func (l *library) notes(snapshot *catalog.Snapshot) (notes []note) {
	for _, e := range l.entries {
		findings := slices.Clone(e.Findings)
		switch winner := l.winners[e.key()]; {
		case !e.hasObject:
		case winner != e:
			findings = append(findings, contract.Finding{
				Reason: ReasonDuplicateObject, Field: "metadata.name", Warning: winner.source.digest == e.source.digest && winner.source != e.source,
				Message: fmt.Sprintf("the object at %s:%d has the same name and replaces this one; rename or remove one",
					winner.File, winner.LineOf("", "")),
			})
		case !contract.Rejects(findings):
			findings = append(findings, findingsOf(snapshot.Verdict(e.key()))...)
		}
		for _, f := range findings {
			notes = append(notes, note{entry: e, finding: f})
		}
	}
	return notes
}

func findingsOf(v *catalog.Verdict) []contract.Finding {
	if v == nil {
		return nil
	}
	findings := slices.Concat(v.Findings, v.Unresolved, v.Unplaced)
	for i, f := range findings {
		// What is missing from these files may well be in the cluster.
		findings[i].Warning = f.Warning || catalog.IsMissing(f)
	}
	return findings
}

func (n note) report(line int) Report {
	r := Report{
		File: n.File, Line: line, Kind: n.Kind, Namespace: n.Namespace, Name: n.Name,
		Severity: SeverityError, Reason: n.finding.Reason, Field: n.finding.Field, Message: n.finding.Message,
	}
	if n.finding.Warning {
		r.Severity = SeverityWarning
	}
	if n.finding.Pointer != "" {
		r.Message = "at " + n.finding.Pointer + ": " + r.Message
	}
	return r
}

// reportsOf looks up lines on every core, and lets go of each source when it is done with it.
func reportsOf(notes []note) []Report {
	reports := make([]Report, len(notes))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for start, end := 0, 0; start < len(notes); start = end {
		for end < len(notes) && notes[end].source == notes[start].source {
			end++
		}
		notes, reports := notes[start:end], reports[start:end]
		group.Go(func() error {
			for i, n := range notes {
				reports[i] = n.report(n.LineOf(n.finding.Field, n.finding.Pointer))
			}
			slices.SortStableFunc(reports, func(a, b Report) int { return cmp.Compare(a.Line, b.Line) })
			notes[0].source.text, notes[0].source.root = nil, nil
			return nil
		})
	}
	_ = group.Wait() // No lookup fails.
	return reports
}
