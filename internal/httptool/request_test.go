package httptool_test

import (
	"bytes"
	"cmp"
	"math/big"
	"mime"
	"mime/multipart"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/httptool"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// summary writes a request on one line, without the default Accept.
func summary(r httptool.Request) string {
	line := r.Method + " " + strings.TrimSuffix(r.Path+"?"+r.Query, "?")
	for _, h := range r.Header {
		if h[1] != "application/json, */*;q=0.8" {
			line += " [" + h[0] + ": " + h[1] + "]"
		}
	}
	if r.Body != nil {
		line += " " + string(r.Body)
	}
	return line
}

const (
	getID      = `method: GET, path: "/r/{id}"`
	postID     = `method: POST, path: "/r/{id}"`
	jsonHeader = " [Content-Type: application/json] "
	formHeader = " [Content-Type: application/x-www-form-urlencoded] "
	openSchema = `{properties: {id: {}, a: {}}, required: [id], additionalProperties: true}`
)

func styled(style string) string {
	return getID + `, parameters: [{in: Query, name: a, style: ` + style + `}]`
}

func TestRequest(t *testing.T) {
	for _, c := range []struct{ name, call, schema, arguments, want string }{
		{"GET", getID, "", `{"id":"row 4/b","a":"x&b=1+2","b":true}`, "GET /r/row%204%2Fb?a=x%26b%3D1%2B2&b=true"},
		{"DELETE", `method: DELETE, path: "/{id}"`, "", `{"id":7,"a":""}`, "DELETE /7?a="},
		{"POST", postID, "", `{"id":7,"a":9007199254740995,"b":null}`, "POST /r/7" + jsonHeader + `{"a":9007199254740995,"b":null}`},
		{"POST of nothing", postID, "", `{"id":7}`, "POST /r/7" + jsonHeader + "{}"},
		{"POST with nothing to send", postID, `{properties: {id: {}}, required: [id]}`, `{"id":7}`, "POST /r/7"},
		{"DELETE with a body", `method: DELETE, path: "/{id}", body: {}`, "", `{"id":7,"a":1}`, "DELETE /7" + jsonHeader + `{"a":1}`},
		{"part of a segment", `method: GET, path: "/é%20/{id}.json:get"`, "", `{"id":"a;b"}`, "GET /%C3%A9%20/a%3Bb.json:get"},
		{"list in a path", getID, "", `{"id":[1,"a/b"]}`, "GET /r/1,a%2Fb"},
		{"numbers", getID, "", `{"id":3.4e7,"a":[42.0,-1.50,1E-3,12.5e1,0e5,9007199254740995]}`, "GET /r/34000000?a=42&a=-1.5&a=0.001&a=125&a=0&a=9007199254740995"},
		{"null and no items", getID, "", `{"id":1,"a":null,"b":[]}`, "GET /r/1"},
		{"object", getID, "", `{"id":1,"a":{"k": 1}}`, "GET /r/1?a=%7B%22k%22%3A1%7D"},
		{"commas", styled("CommaDelimited"), "", `{"id":1,"a":["x y",2]}`, "GET /r/1?a=x%20y,2"},
		{"spaces", styled("SpaceDelimited"), "", `{"id":1,"a":["x,y",2]}`, "GET /r/1?a=x%2Cy%202"},
		{"pipes", styled("PipeDelimited"), "", `{"id":1,"a":[1,2]}`, "GET /r/1?a=1%7C2"},
		{"JSON", styled("JSON"), "", `{"id":1,"a":"x"}`, "GET /r/1?a=%22x%22"},
		{"deep", styled("DeepObject"), "", `{"id":1,"a":{"k":[{"l":1}],"m":null}}`, "GET /r/1?a%5Bk%5D%5B0%5D%5Bl%5D=1"},
		{
			"renamed and fixed", `method: POST, path: "/{v}/{key}", parameters: [{in: Path, name: v, value: v2}, {in: Path, name: key, argument: id},
			{in: Query, name: $top, argument: a}, {in: Header, name: Accept, value: text/csv}, {in: Body, name: from, value: {by: agent}}]`, "",
			`{"id":1,"a":5,"b":6}`, "POST /v2/1?%24top=5 [Accept: text/csv]" + jsonHeader + `{"from":{"by":"agent"},"b":6}`,
		},
		{"header", getID + `, parameters: [{in: Header, name: X-A, argument: a}, {in: Header, name: b}]`, "", `{"id":1,"a":[1,"x y"],"b":null}`, "GET /r/1 [X-A: 1,x y]"},
		{"one argument in two places", postID + `, parameters: [{in: Body, name: id}]`, "", `{"id":1}`, "POST /r/1" + jsonHeader + `{"id":1}`},
		{"whole body", postID + `, body: {argument: a, contentType: application/x+json}`, "", `{"id":1,"a":[1],"b":2}`, "POST /r/1?b=2 [Content-Type: application/x+json] [1]"},
		{"whole body absent", postID + `, body: {argument: a}`, "", `{"id":1}`, "POST /r/1"},
		{"form", postID + `, body: {encoding: Form}`, "", `{"id":1,"a":["x","&"],"b":1}`, "POST /r/1" + formHeader + "a=x&a=%26&b=1"},
		{"whole form", postID + `, body: {encoding: Form, argument: a, style: DeepObject}`, "", `{"id":1,"a":{"k":{"l":1},"m":2}}`, "POST /r/1" + formHeader + "k%5Bl%5D=1&m=2"},
		{"text", postID + `, body: {encoding: Text, argument: a}`, "", `{"id":1,"a":"x\ny"}`, "POST /r/1 [Content-Type: text/plain; charset=utf-8] x\ny"},
		{"bytes", postID + `, body: {encoding: Binary, argument: a}`, "", `{"id":1,"a":"AP8="}`, "POST /r/1 [Content-Type: application/octet-stream] \x00\xff"},
		{"invited argument", getID, openSchema, `{"id":1,"c=":2}`, "GET /r/1?c%3D=2"},
		{"free-form body", `method: PUT, path: /`, `{type: object}`, `{"c":2}`, "PUT /" + jsonHeader + `{"c":2}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := request(mustCompile(t, "{"+strings.ReplaceAll(c.call, "\t", " ")+"}", cmp.Or(c.schema, idSchema)), c.arguments)
			if err != nil || summary(got) != c.want {
				t.Errorf("got %q, %v\nwant %q", summary(got), err, c.want)
			}
		})
	}
}

func TestRequestRefuses(t *testing.T) {
	const header, fixed = getID + `, parameters: [{in: Header, name: a}]`, `, parameters: [{in: Query, name: tenant, value: t}]`
	for _, c := range []struct{ name, call, schema, arguments, want string }{
		{"empty segment", getID, "", `{"id":""}`, `argument "id" is part of a path`},
		{"null segment", getID, "", `{"id":null}`, "empty or null"},
		{"empty list", getID, "", `{"id":[]}`, "empty or null"},
		{"dot", getID, "", `{"id":"."}`, `"." or ".."`},
		{"dots", getID, "", `{"id":[".."]}`, `"." or ".."`},
		{"dots and a slash", getID, "", `{"id":"../admin"}`, "next to a slash"},
		{"dots and a backslash", getID, "", `{"id":"a\\..\\b"}`, "next to a slash"},
		{"line break", header, "", `{"id":1,"a":"x\r\nHost: y"}`, `argument "a" goes in a header`},
		{"outer space", header, "", `{"id":1,"a":"x "}`, "goes in a header"},
		{"delimiter in an item", styled("CommaDelimited"), "", `{"id":1,"a":["x,y"]}`, "items cannot hold that"},
		{"null item", getID, "", `{"id":1,"a":[null]}`, "cannot be null"},
		{"bracket in a key", styled("DeepObject"), "", `{"id":1,"a":{"k][l":1}}`, "square brackets"},
		{"long key", styled("DeepObject"), "", `{"id":1,"a":{"` + strings.Repeat("k", 2000) + `":[1]}}`, "field name of more than"},
		{"many items", getID, "", `{"id":1,"a":[` + strings.Repeat("1,", 10_000) + `1]}`, "more than 10000 fields"},
		{"long list", getID, "", `{"id":[` + strings.Repeat("1e400,", 10_000) + `1]}`, "more than 10000 items"},
		{"huge exponent", getID, "", `{"id":1e999999999}`, "exponent"},
		{"no Base64", postID + `, body: {encoding: Binary, argument: a}`, "", `{"id":1,"a":"?"}`, "Base64"},
		{"form of no object", postID + `, body: {encoding: Form, argument: a}`, "", `{"id":1,"a":1}`, "must be an object"},
		{"part's name", postID + `, body: {encoding: Multipart, argument: a}`, "", `{"id":1,"a":{"k\r\n":1}}`, "names a part"},
		{"undeclared in a query", getID, "", `{"id":1,"admin":true}`, `argument "admin" is not one that this tool takes`},
		{"undeclared in a body", postID, "", `{"id":1,"admin":true}`, "is not one that this tool takes"},
		{"free-form query", `method: GET, path: /`, `{type: object}`, `{"admin":true}`, "is not one that this tool takes"},
		{"fixed value", getID + fixed, openSchema, `{"id":1,"tenant":"u"}`, "is not one that this tool takes"},
		{"fixed value in another case", postID + `, parameters: [{in: Body, name: tenant, value: t}]`, openSchema, `{"id":1,"TENANT":"u"}`, "is not one"},
		{"part of a fixed value", getID + fixed, openSchema, `{"id":1,"tenant[]":"u"}`, "is not one"},
		{"unchecked twin of an argument", getID, openSchema, `{"id":1,"A":"u"}`, "is not one"},
		{
			"fixed value within an object", getID + `, parameters: [{in: Query, name: "a[tenant]", value: t}, {in: Query, name: a, style: DeepObject}]`, "",
			`{"id":1,"a":{"tenant":"u"}}`, `may not set "a[tenant]"`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := request(mustCompile(t, "{"+c.call+"}", cmp.Or(c.schema, idSchema)), c.arguments)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %.200q, %v; want an error with %q", summary(got), err, c.want)
			}
		})
	}
}

func TestRequestWritesMultipart(t *testing.T) {
	mapping := mustCompile(t, `{method: POST, path: /, body: {encoding: Multipart}, parameters: [{in: Body, name: file, argument: a, style: File}]}`, idSchema)
	got, err := request(mapping, `{"id":"x\r\n--y","a":["AP8=","AQ=="],"b":{"k":1}}`)
	if err != nil {
		t.Fatal(err)
	}
	_, parameters, _ := mime.ParseMediaType(got.Header[0][1])
	form, err := multipart.NewReader(bytes.NewReader(got.Body), parameters["boundary"]).ReadForm(1 << 20)
	if err != nil {
		t.Fatal(err)
	}
	files := form.File["file"]
	if form.Value["id"][0] != "x\r\n--y" || form.Value["b"][0] != `{"k":1}` || len(files) != 2 || files[0].Size != 2 || files[1].Size != 1 {
		t.Errorf("got %q", got.Body)
	}
}

func FuzzNumbersKeepTheirValue(f *testing.F) {
	for _, seed := range []string{"-0.0", "12.50e-3", "1E+21", "0.001e3"} {
		f.Add(seed)
	}
	mapping := mustCompile(f, `{method: GET, path: "/{id}"}`, idSchema)
	f.Fuzz(func(t *testing.T, number string) {
		if value, _ := rawjson.Parse([]byte(number)); value.Kind() != rawjson.Number {
			return
		}
		got, err := request(mapping, `{"id":`+number+`}`)
		if err != nil {
			return
		}
		want, _ := new(big.Rat).SetString(strings.TrimSpace(number))
		if sent, ok := new(big.Rat).SetString(got.Path[1:]); !ok || sent.Cmp(want) != 0 || strings.ContainsAny(got.Path, "eE") {
			t.Errorf("%s was sent as %s", number, got.Path)
		}
	})
}
