package contract

import (
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

var mirroring = withProperties(`"s":{"type":"string","x-mcp-header":"s"},"i":{"type":"integer","x-mcp-header":"I"},"b":{"type":"boolean","x-mcp-header":"B"}`)

func reasonOf(err *wire.Error) string {
	if err == nil {
		return ""
	}
	return err.Reason
}

func TestParity(t *testing.T) {
	tool := admitted(t, mirroring)
	for _, c := range []struct {
		name, value string
		sent        []string
		want        string
	}{
		{"s", `"planted"`, []string{"planted"}, ""},
		{"s", `"a b\tc"`, []string{"a b\tc"}, ""},
		{"s", `""`, []string{""}, ""},
		{"s", `""`, []string{"=?base64??="}, ""},
		{"s", `"é"`, []string{"=?base64?w6k=?="}, ""},
		{"s", `"=?base64?w6k="`, []string{"=?base64?w6k="}, ""},
		{"s", `"=?base64?="`, []string{"=?base64?="}, ""},
		{"s", `null`, nil, ""},
		{"i", `42.0`, []string{"42"}, ""},
		{"i", `42`, []string{"4.2e1"}, ""},
		{"i", `-9007199254740991`, []string{"-9007199254740991"}, ""},
		{"b", `false`, []string{"false"}, ""},
		{"s", `"planted"`, nil, "HeaderMissing"},
		{"s", `"planted"`, []string{"planted", "planted"}, "HeaderRepeated"},
		{"s", `null`, []string{"planted"}, "HeaderUnexpected"},
		{"s", `"é"`, []string{"é"}, "HeaderMalformed"},
		{"s", `"é"`, []string{"=?base64?w6k?="}, "HeaderMalformed"},
		{"s", `"planted"`, []string{"=?base64?/w==?="}, "HeaderMalformed"},
		{"s", `"é"`, []string{"=?BASE64?w6k=?="}, "HeaderDifferent"},
		{"s", `"planted"`, []string{"Planted"}, "HeaderDifferent"},
		{"i", `42`, []string{"43"}, "HeaderDifferent"},
		{"b", `true`, []string{"True"}, "HeaderDifferent"},
		{"i", `9007199254740992`, []string{"9007199254740992"}, "HeaderOutOfRange"},
		{"i", `1e999999999999999999999`, nil, "HeaderOutOfRange"},
	} {
		for _, revision := range wire.Revisions {
			want, name := c.want, wire.HeaderParamPrefix+strings.ToUpper(c.name)
			if revision.Legacy() && want == "HeaderMissing" {
				want = ""
			}
			err := tool.CheckHeaders(http.Header{name: c.sent, "Mcp-Param-Other": {"x"}}, parsed(t, `{"`+c.name+`":`+c.value+`}`), revision)
			if reasonOf(err) != want {
				t.Errorf("%s: %s as %q: got %v, want %q", revision, c.value, c.sent, err, want)
			}
			if err != nil && (err.Code != wire.CodeHeaderMismatch || err.Status != http.StatusBadRequest || !strings.Contains(err.Message, name) || strings.Contains(err.Message, "lanted")) {
				t.Errorf("%+v", err)
			}
		}
	}
}

func TestOnlyTheNameMayBeEncoded(t *testing.T) {
	header := http.Header{wire.HeaderName: {"=?base64?YQ==?="}, wire.HeaderMethod: {"=?base64?YQ==?="}}
	if CheckHeader(header, wire.HeaderName, "a", true) != nil || CheckHeader(header, wire.HeaderMethod, "a", false) == nil {
		t.Error("only Mcp-Name is decoded")
	}
	if CheckHeader(nil, wire.HeaderName, "a", false) != nil || CheckHeader(nil, wire.HeaderName, "a", true) == nil {
		t.Error("only a required header may be missed")
	}
}

func TestMirrorHeaders(t *testing.T) {
	tool, _ := AdmitTool(toolOf(t, withProperties(`"o":{"properties":{"i":{"type":"integer","x-mcp-header":"I"}}}`)), Options{AllowNestedHeaders: true})
	header := http.Header{}
	if tool.MirrorHeaders(parsed(t, `{"o":{"i":3.4e7}}`), header.Add); header.Get("Mcp-Param-I") != "34000000" {
		t.Error(header)
	}
}

func TestAnyStringSurvivesTheRoundTrip(t *testing.T) {
	tool := admitted(t, mirroring)
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{sentinelStart, sentinelEnd, " ", "\r\n", "YQ=="}))
	for seed := range 2000 {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 4).Example(seed), "")
		arguments, header := parsed(t, `{"s":`+string(rawjson.AppendString(nil, text))+`}`), http.Header{}
		tool.MirrorHeaders(arguments, header.Add)
		sent := header.Get("Mcp-Param-S")
		decoded, _ := decodeHeader(sent)
		if decoded != text || sent == "" || strings.ContainsAny(sent, " \t\r\n") || tool.CheckHeaders(header, arguments, wire.July2026) != nil {
			t.Fatalf("%q went as %q", text, sent)
		}
	}
}

// FuzzHeaders holds that a header passes only where it stands for the argument.
func FuzzHeaders(f *testing.F) {
	tool := admitted(f, mirroring)
	f.Add("=?base64?w6k=?=", `"é"`)
	f.Add("4.20e1", `42`)
	f.Fuzz(func(t *testing.T, sent, value string) {
		arguments, _ := rawjson.Parse([]byte(`{"s":` + value + `}`))
		if tool.CheckHeaders(http.Header{"Mcp-Param-S": {sent}}, arguments, wire.June2025) != nil {
			return
		}
		if decoded, _ := decodeHeader(sent); !arguments.Get("s").Is(decoded) && !EqualJSON(parsed(t, decoded), arguments.Get("s")) {
			t.Errorf("%q passed for %s", sent, value)
		}
	})
}
