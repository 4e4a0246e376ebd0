package contract

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// states are the reasons that tell how an object is doing, and refuse nothing.
var states = []string{
	"Accepted", "ResolvedRefs", "Ready", "Served", "BackendUnavailable",
	"InSync", "Changed", "Breaking", "Gone", "ToolsDrifted", "AwaitingApproval", "ListFailed", "NeedsCaller", "Discovering", "WriteFailed",
}

func matchesIn(t *testing.T, expression string, names ...string) (found []string) {
	t.Helper()
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(expression).FindAllSubmatch(text, -1) {
			found = append(found, regexp.MustCompile(`\w+`).FindAllString(string(match[1]), -1)...)
		}
	}
	return found
}

func TestEveryReasonHasACauseAndAMend(t *testing.T) {
	sources, _ := filepath.Glob("../../api/v1alpha1/*.go")
	declared := matchesIn(t, `Reason\w+ += "(\w+)"`, sources...)
	documented := matchesIn(t, "(?m)^\\| (`[^|]+`) \\| [^|]+ \\| [^|]+ \\|$", "../../docs/rejections.md")
	for _, reason := range slices.Concat(declared, documented) {
		if !slices.Contains(declared, reason) {
			t.Errorf("docs/rejections.md has %s, which the API does not", reason)
		} else if !slices.Contains(documented, reason) && !slices.Contains(states, reason) {
			t.Errorf("docs/rejections.md lacks %s", reason)
		}
	}
	if len(declared) == 0 {
		t.Error("found no reason in the API")
	}
}
