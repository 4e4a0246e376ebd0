package check

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/importer"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// rereadings is more than one, because a short list in random order often comes out the same twice.
const rereadings = 3

func (r *review) list(ctx context.Context, list wire.List) {
	s := r.about(list.Method(), "")
	listing, err := r.talk.List(ctx, list)
	if err != nil {
		s.note(Error, v1alpha1.ReasonListFailed, "%v", err)
		return
	}
	if len(listing.Pages) == 0 {
		return
	}
	keys := keysOf(list, listing.Items)
	summary := List{Method: list.Method(), Sorted: slices.IsSorted(keys), Admitted: []string{}, Rejected: []string{}}
	for _, page := range listing.Pages {
		summary.Pages = append(summary.Pages, Page{Cursor: page.Cursor, Entries: page.Items})
	}
	r.pages(s, listing)
	summary.Stable = r.isStable(ctx, list, listing, keys)
	r.admit(list, listing.Items, keys, &summary)
	r.report.Lists = append(r.report.Lists, summary)

	// A server that never pages has no cursor to tell a damaged one from.
	damaged := probe{what: "a damaged cursor", method: list.Method(), params: []byte(`{"cursor":"~damaged~"}`), code: wire.CodeInvalidParams, severity: Warning, reason: ReasonBadCursor}
	if len(listing.Pages) > 1 {
		damaged.severity = Error
	}
	r.send(ctx, damaged)
}

func keysOf(list wire.List, items []json.RawMessage) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = parse(item).Get(list.Key()).Text()
	}
	return keys
}

func (r *review) pages(s subject, listing *backend.Listing) {
	for _, warning := range listing.Warnings {
		s.note(Error, ReasonCursorLoop, "%s", strings.TrimPrefix(warning, s.method+": "))
	}
	hinted := true
	for i, page := range listing.Pages {
		result := parse(page.Result)
		switch next := result.Get("nextCursor"); {
		case next.Kind() == rawjson.Null:
			s.note(Error, ReasonLastCursor, "page %d has a null nextCursor, on which the TypeScript clients fail; leave the key out", i+1)
		case next.Is(""):
			s.note(Warning, ReasonLastCursor, "page %d has an empty nextCursor, which some clients follow and others take for the end", i+1)
		}
		ttl, err := strconv.ParseFloat(string(result.Get("ttlMs").Raw()), 64)
		scope := result.Get("cacheScope")
		hinted = hinted && err == nil && ttl >= 0 && (scope.Is("public") || scope.Is("private"))
	}
	if !hinted && !r.talk.Revision.Legacy() {
		s.note(Error, ReasonCacheHints, "each page needs a ttlMs of 0 or more, and a cacheScope of public or private")
	}
}

func (r *review) isStable(ctx context.Context, list wire.List, first *backend.Listing, keys []string) bool {
	s := r.about(list.Method(), "")
	same := func(a, b json.RawMessage) bool { return slices.Equal(a, b) || contract.EqualJSON(parse(a), parse(b)) }
	for range rereadings {
		switch again, err := r.talk.List(ctx, list); {
		case err != nil:
			s.note(Error, v1alpha1.ReasonListFailed, "on reading it again: %v", err)
		case slices.EqualFunc(first.Items, again.Items, same):
			continue
		case !slices.Equal(keys, keysOf(list, again.Items)):
			s.note(Error, ReasonUnstableList, "another reading gave other entries or another order, which defeats paging and prompt caches")
		default:
			s.note(Error, ReasonUnstableList, "another reading gave other descriptors under the same names")
		}
		return false
	}
	return true
}

func (r *review) admit(list wire.List, items []json.RawMessage, keys []string, summary *List) {
	var lists importer.Lists
	lists[list] = items
	times := map[string]int{}
	for i, key := range keys {
		times[key]++
		if output := parse(items[i]).Get("outputSchema"); r.talk.Revision.Legacy() && output.Given() && !output.Get("type").Is("object") {
			r.about(list.Method(), key).note(Error, ReasonUnreadableSchema, "before 2026 an outputSchema must be of type object, and clients fail the whole list on another")
		}
	}
	for _, entry := range importer.Entries(lists) {
		s, findings := r.about(list.Method(), entry.Key), append(entry.Findings, r.judge(&entry)...)
		if times[entry.Key] > 1 && entry.Object != nil {
			s.note(Error, v1alpha1.ReasonListedTwice, "the server lists it %d times", times[entry.Key])
		}
		if contract.Rejects(findings) {
			summary.Rejected = append(summary.Rejected, entry.Key)
		} else {
			summary.Admitted = append(summary.Admitted, entry.Key)
		}
		for i := range findings {
			// What only toolcat cannot carry is no fault of the server's.
			findings[i].Warning = findings[i].Warning || findings[i].Reason == v1alpha1.ReasonRequiresTasks
		}
		s.noteAll(slices.DeleteFunc(findings, func(f contract.Finding) bool { return f.Reason == v1alpha1.ReasonNotCarried }))
	}
}

func (r *review) judge(entry *importer.Entry) (findings []contract.Finding) {
	switch object := entry.Object.(type) {
	case *v1alpha1.MCPPrompt:
		_, findings = contract.AdmitPrompt(object)
	case *v1alpha1.MCPResource:
		_, findings = contract.AdmitResource(object)
	case *v1alpha1.MCPTool:
		object.Spec.ErrorResults = v1alpha1.ErrorResultsStructured
		var tool *contract.Tool
		if tool, findings = contract.AdmitTool(object, r.options.Contract); tool == nil {
			break
		}
		for header, path := range tool.Mirrors() {
			r.report.Headers = append(r.report.Headers, Header{Tool: entry.Key, Header: header, Argument: strings.Join(path, ".")})
		}
		if entry.Key == r.options.Tool {
			r.tool = tool
		}
	}
	return findings
}
