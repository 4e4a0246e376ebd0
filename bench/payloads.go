package main

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// Every request carries a stamp of its own, which its answer must repeat: nothing can be answered from a cache.
const (
	stampPrefix = "stamp-"
	blankStamp  = stampPrefix + "000000000000"
)

const inputSchema = `{"type":"object","properties":{"region":{"type":"string","enum":["eu-west","us-east"],"x-mcp-header":"Region"},` +
	`"query":{"type":"string","maxLength":200},"limit":{"type":"integer","minimum":1,"maximum":100}},"required":["region","query"],"additionalProperties":false}`

const arguments = `{"region":"eu-west","query":"` + blankStamp + `","limit":10}`

type tool struct {
	outputSchema string
	// result holds blankStamp once, near its start.
	result string
}

const smallValue = `{"query":"` + blankStamp + `","region":"eu-west","accepted":true,"queued":3}`

var tools = map[string]tool{
	"small": {
		outputSchema: `{"type":"object","properties":{"query":{"type":"string"},"region":{"type":"string"},"accepted":{"type":"boolean"},` +
			`"queued":{"type":"integer"}},"required":["query","region","accepted"],"additionalProperties":false}`,
		result: `{"resultType":"complete","content":[{"type":"text","text":"The report was routed to eu-west, and is third in the queue."}],"structuredContent":` + smallValue + `}`,
	},
	// Most real tools have no outputSchema, and return JSON as text.
	"text": {result: `{"resultType":"complete","content":[{"type":"text","text":` + strconv.Quote(rows(88_000)) + `}]}`},
	"rows": {result: structured(rows(100_000))},
	"validated": {
		outputSchema: `{"type":"object","properties":{"query":{"type":"string"},"rows":{"type":"array","items":{"type":"object","properties":{` +
			`"id":{"type":"integer"},"uri":{"type":"string"},"title":{"type":"string"},"score":{"type":"number"},"open":{"type":"boolean"},` +
			`"tags":{"type":"array","items":{"type":"string"}}},"required":["id","uri","title","score"],"additionalProperties":false}}},"required":["rows"]}`,
		result: structured(rows(100_000)),
	},
	"image": {result: `{"resultType":"complete","content":[{"type":"text","text":"` + blankStamp + `"},{"type":"image","mimeType":"image/png","data":"` + png(5<<20) + `"}]}`},
}

func structured(value string) string {
	return `{"resultType":"complete","content":[{"type":"text","text":"The rows are in the structured content."}],"structuredContent":` + value + `}`
}

func rows(size int) string {
	var text strings.Builder
	text.WriteString(`{"query":"` + blankStamp + `","rows":[`)
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, `{"id":%d,"uri":"evidence://incidents/%d","title":"The cache of shard %d was cold after the rollout","score":0.%d5,"open":%t,"tags":["cache","latency"]},`,
			1000+i, 1000+i, i, i%10, i%2 == 0)
	}
	return strings.TrimSuffix(text.String(), ",") + "]}"
}

func png(size int) string {
	image := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(image) // It never fails.
	copy(image, "\x89PNG\r\n\x1a\n")
	return base64.StdEncoding.EncodeToString(image)
}
