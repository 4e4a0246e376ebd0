package catalog

import (
	"testing"
	"unicode/utf8"
)

func TestExpand(t *testing.T) {
	values := map[string]string{"a": "é/x y", "b": "50%", "c": "%41", "empty": ""}
	for template, want := range map[string]string{
		"d://{a}":               "d://%C3%A9%2Fx%20y",
		"d://{+a,b,c}":          "d://%C3%A9/x%20y,50%25,%41",
		"d://{a:1}{.b}{#c}":     "d://%C3%A9.50%25#%41",
		"d://x{/absent,b,c*}":   "d://x/50%25/%2541",
		"d://x{;empty,b}":       "d://x;empty;b=50%25",
		"d://x{?empty,b}{&c}/z": "d://x?empty=&b=50%25&c=%2541/z",
	} {
		if got := parseTemplate(template).expand(values); got != want {
			t.Errorf("%s: got %s, want %s", template, got, want)
		}
	}
}

// A template matches what it expands to, whatever the value, and nothing panics on any text.
func FuzzTemplate(f *testing.F) {
	f.Add("d://x/{a}{?b}", "é/?")
	f.Add("D://X//%ff%00{+a}{/b*}", "%zz")
	f.Add("d://{a", "")
	f.Fuzz(func(t *testing.T, text, value string) {
		template := parseTemplate(text)
		template.loose().MatchString(bareURI(foldURI(value)))
		if template.err != nil || !utf8.ValidString(text) {
			return
		}
		uri := template.expand(map[string]string{"a": value})
		if !template.strict().MatchString(uri) {
			t.Fatalf("%s does not match its own %s", text, uri)
		}
		template.values(uri)
	})
}
