package contract

import (
	"net/http"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

func BenchmarkSmallCall(b *testing.B) {
	tool := admitted(b, inRoot(`"properties":{"a":`+mirrored+`,"query":{"type":"string","maxLength":200},"limit":{"type":"integer","minimum":1,"maximum":50}},"required":["a"]`))
	arguments, header := parsed(b, `{"a":"eu-west","query":"cold cache","limit":10}`), http.Header{"Mcp-Param-A": {"eu-west"}}
	b.ReportAllocs()
	for b.Loop() {
		if tool.CheckHeaders(header, arguments, wire.July2026) != nil || tool.CheckArguments(arguments) != nil {
			b.Fatal("refused")
		}
	}
}

func BenchmarkResult(b *testing.B) {
	const rowSchema = `,"outputSchema":{"type":"array","items":{"type":"object","additionalProperties":false,"required":["id","uri"],"properties":{
		"id":{"type":"integer"},"uri":{"type":"string"},"title":{"type":"string"},"score":{"type":"number"},"tags":{"type":"array","items":{"type":"string"}}}}}`
	rows := `{` + saidWhy + `,"structuredContent":[` + joinEach(1000, `{"id":THIS,"uri":"evidence://incidents/THIS","title":"The cache was cold","score":0.NEXT,"tags":["a","b"]}`) + `]}`
	for _, c := range []struct{ name, output, result string }{
		{"100KB", "", rows},
		{"100KB-validated", rowSchema, rows},
		{"100KB-validated-with-bounds", strings.Replace(rowSchema, `"number"`, `"number","minimum":0,"maximum":1`, 1), rows},
		{"5MB-image", "", `{"content":[` + mediaBlock("image/png", png+strings.Repeat("\x01", 5<<20)) + `]}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			tool, result, out := admitted(b, noParameters+c.output), parsed(b, c.result), make([]byte, 0, 2*len(c.result))
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := tool.AppendResult(out, result, modern); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
