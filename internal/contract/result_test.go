package contract

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
	"testing"
	"time"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	saidWhy = `"content":[{"type":"text","text":"why"}]`
	png     = "\x89PNG\r\n\x1a\n\x00\x00"
)

func complete(members string) string { return `{"resultType":"complete",` + members + `}` }

func TestErrorLayers(t *testing.T) {
	const failed, conforming, other = saidWhy + `,"isError":true`, `,"structuredContent":{"n":1}`, `,"structuredContent":{"m":1}`
	for _, c := range []struct{ settings, want string }{
		{``, ""},
		{`,"errorResults":"Text"`, failed},
		{`,"errorContent":{"n":0}`, failed + `,"structuredContent":{"n":0}`},
	} {
		tool := admitted(t, counted+c.settings)
		expect := func(out []byte, err *wire.Error, code int) {
			t.Helper()
			if c.want != "" {
				wantJSON(t, out, complete(c.want))
			} else if err == nil || err.Code != code || err.Message != "why" || len(out) > 0 {
				t.Errorf("got %s, %v", out, err)
			}
		}
		out, isError, _ := tool.AppendResult(nil, parsed(t, "{"+failed+conforming+"}"), modern)
		if wantJSON(t, out, complete(failed+conforming)); !isError {
			t.Error("not reported as a failure")
		}
		for _, structured := range []string{"", other} {
			out, _, err := tool.AppendResult(nil, parsed(t, "{"+failed+structured+"}"), modern)
			expect(out, err, wire.CodeInternal)
		}
		out, err := tool.AppendFailure(nil, wire.CodeInvalidParams, "why", modern)
		expect(out, err, wire.CodeInvalidParams)

		out, _, err = tool.AppendResult(nil, parsed(t, `{"isError":true,"structuredContent":{"error":"why"}}`), modern)
		if !strings.Contains(string(out), "why") && (err == nil || !strings.Contains(err.Message, "why")) {
			t.Errorf("the cause was lost: %s, %v", out, err)
		}
	}
}

func TestBrokenSchemaSaysWhereAndHoldsNothing(t *testing.T) {
	tool := admitted(t, noParameters+`,"outputSchema":{"properties":{"rows":{"items":{"additionalProperties":{"pattern":"^x"}}}},"additionalProperties":false}`)
	_, _, err := tool.AppendResult(nil, parsed(t, `{"structuredContent":{"rows":[{},{"planted":"planted"}],"planted":1}}`), modern)
	if reasonOf(err) != ReasonOutputSchema || !strings.Contains(err.Message, "The tool ran") || !strings.Contains(err.Message, "/rows/1/* must match") || strings.Contains(err.Message, "planted") {
		t.Error(err)
	}
	if _, _, err = tool.AppendResult(nil, parsed(t, "{"+saidWhy+"}"), modern); reasonOf(err) != ReasonOutputSchema {
		t.Error(err)
	}
}

func TestResultShapes(t *testing.T) {
	tool := admitted(t, noParameters)
	for _, c := range []struct {
		revision    wire.Revision
		given, want string
	}{
		{wire.July2026, `{"structuredContent":null}`, complete(`"content":[{"type":"text","text":"null"}],"structuredContent":null`)},
		{wire.July2026, `{` + saidWhy + `,"structuredContent":0,"x":9007199254740993,"_meta":{}}`, complete(saidWhy + `,"structuredContent":0,"x":9007199254740993,"_meta":{}`)},
		{wire.June2025, complete(saidWhy + `,"structuredContent":[1]`), `{"content":[{"type":"text","text":"why"},{"type":"text","text":"[1]"}]}`},
		{wire.June2025, `{"content":[{"type":"text","text":"[ 1 ]"}],"structuredContent":[1]}`, `{"content":[{"type":"text","text":"[ 1 ]"}]}`},
		{wire.March2025, `{"content":[{"type":"resource_link","uri":"a:b","name":"n"}]}`, `{"content":[{"type":"text","text":"{\"type\":\"resource_link\",\"uri\":\"a:b\",\"name\":\"n\"}"}]}`},
	} {
		out, _, _ := tool.AppendResult(nil, parsed(t, c.given), Reader{Limits: modern.Limits, Revision: c.revision})
		wantJSON(t, out, c.want)
	}
}

func mediaBlock(mediaType, data string) string {
	class, _, _ := strings.Cut(mediaType, "/")
	return `{"type":"` + class + `","mimeType":"` + mediaType + `","data":"` + base64.StdEncoding.EncodeToString([]byte(data)) + `"}`
}

// wave holds one byte for each sample, at 10 Hz.
func wave(seconds, declaredRate uint32) string {
	data := []byte("RIFF\x00\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x0a\x00\x00\x00")
	data = append(binary.LittleEndian.AppendUint32(data, declaredRate), "\x01\x00\x08\x00data"...)
	return string(binary.LittleEndian.AppendUint32(data, 10*seconds)) + strings.Repeat("\x00", int(10*seconds))
}

func TestBlocks(t *testing.T) {
	tool, reader := admitted(t, noParameters), modern
	reader.Limits.BlockBytes, reader.Limits.Blocks, reader.Limits.Audio = 200, 2, 5*time.Second
	text := func(text string) string { return `{"type":"text","text":"` + text + `"}` }
	for want, blocks := range map[string][]string{
		"": {
			text(strings.Repeat(`\n`, 200)), mediaBlock("image/png", png), mediaBlock("image/svg+xml", "<svg/>"), mediaBlock("audio/wav", wave(5, 10)),
			`{"type":"resource_link","uri":"a:b","name":""}`, `{"type":"resource","resource":{"uri":"a:b","blob":""}}`,
		},
		ReasonMalformedResult: {
			`1`, `{"type":"video"}`, `{"type":"text"}`, text(strings.Repeat("a", 201)), text("") + "," + text("") + "," + text(""),
			mediaBlock("image/png", "<html>"), mediaBlock("image/png", ""), mediaBlock("audio/wav", png), mediaBlock("image/png", png+strings.Repeat("a", 191)),
			mediaBlock("audio/wav", wave(6, 10)), mediaBlock("audio/wav", wave(6, 1000)),
			`{"type":"image","mimeType":"text/plain","data":"AAAA"}`, `{"type":"image","mimeType":"image/png","data":"A-AA"}`,
			`{"type":"resource_link","uri":"b","name":"n"}`, `{"type":"resource_link","uri":"a:b"}`, `{"type":"resource","resource":{"uri":"a:b"}}`,
		},
	} {
		for _, block := range blocks {
			if _, _, err := tool.AppendResult(nil, parsed(t, `{"content":[`+block+`]}`), reader); reasonOf(err) != want {
				t.Errorf("%s: %v", block, err)
			}
		}
	}
}

func TestForbiddenURIs(t *testing.T) {
	tool, reader := admitted(t, noParameters), modern
	reader.Hidden = func(uri string) bool { return uri == "e://i/7" }
	const link = `{"type":"resource_link","uri":"e://i/7","name":"n"}`
	for given, want := range map[string]string{
		`"content":[` + link + `,{"type":"resource","resource":{"uri":"e:\/\/i\/7","text":""}}]`:                 `"content":[]`,
		`"content":[` + link + `,{"type":"text","text":"see e://i/70"}]`:                                         `"content":[{"type":"text","text":"see e://i/70"}]`,
		`"content":[{"type":"text","text":"see e://i/7"}]`:                                                       `"content":[{"type":"text","text":"see e://i/7"}]`,
		`"content":[{"type":"text","text":"[{\"u\": \"e://i/7\"}, 1]"}],"structuredContent":[{"u":"e://i/7"},1]`: `"content":[{"type":"text","text":"[1]"}],"structuredContent":[1]`,
		`"content":[` + link + `,{"type":"text","text":"see e://i/7."}]`:                                         "",
		`"content":[` + link + `,{"type":"text","text":"got \"e:\\/\\/i\\/7\""}]`:                                "",
		`"content":[` + link + `,{"type":"text","text":"e://i/7?"}],"isError":true`:                              "",
		`"structuredContent":{"best":"e://i/7"}`:                                                                 "",
	} {
		out, _, err := tool.AppendResult(nil, parsed(t, "{"+given+"}"), reader)
		if want != "" {
			wantJSON(t, out, complete(want))
		} else if reasonOf(err) != ReasonForbiddenURI || strings.Contains(err.Message, "e://") {
			t.Errorf("%s: got %s, %v", given, out, err)
		}
	}
	strict := admitted(t, noParameters+`,"outputSchema":{"minItems":1}`)
	if out, _, err := strict.AppendResult(nil, parsed(t, `{"structuredContent":["e://i/7"]}`), reader); err == nil {
		t.Errorf("got %s", out)
	}
	out, _ := AppendPromptResult(nil, parsed(t, `{"messages":[{"role":"user","content":`+link+`}]}`), reader)
	wantJSON(t, out, complete(`"messages":[]`))
}

func TestABackendOnlyNarrowsCaching(t *testing.T) {
	for given, want := range map[string]string{
		``:                                     `"ttlMs":1000,"cacheScope":"public"`,
		`,"ttlMs":1e30,"cacheScope":"private"`: `"ttlMs":1000,"cacheScope":"private"`,
		`,"ttlMs":-5`:                          `"ttlMs":0,"cacheScope":"public"`,
	} {
		out, _ := AppendReadResult(nil, parsed(t, `{"contents":[]`+given+`}`), modern, Cache{TTL: time.Second, Public: true})
		wantJSON(t, out, complete(`"contents":[],`+want))
	}
	out, _ := AppendReadResult(nil, parsed(t, `{"contents":[],"cacheScope":"public"}`), modern, Cache{})
	wantJSON(t, out, complete(`"contents":[],"ttlMs":0,"cacheScope":"private"`))
}
