package main

import (
	"bytes"
	"fmt"
	"html"
	"maps"
	"slices"
)

// chart draws the works that all three gateways did, each on a scale of its own.
func chart(results []result) []byte {
	const left, width, barHeight = 130, 440, 18
	bars := []struct{ name, label, colour string }{{byToolcat, "toolcat", "#1a7f64"}, {byProxy, "reverse proxy", "#9aa0a6"}, {byMCPGo, "mcp-go gateway", "#c9ccd1"}}
	var body bytes.Buffer
	y := 28
	fmt.Fprintf(&body, "<text x='12' y='%d' font-size='15' font-weight='bold'>CPU for each request, in microseconds (less is better)</text>\n", y)
	for _, r := range results {
		if r.cpu[byMCPGo] == 0 {
			continue
		}
		y += 32
		fmt.Fprintf(&body, "<text x='12' y='%d' font-weight='bold'>%s</text>\n", y, html.EscapeString(r.name))
		most := slices.Max(slices.Collect(maps.Values(r.cpu)))
		for _, bar := range bars {
			y += barHeight + 3
			length := r.cpu[bar.name] / most * width
			fmt.Fprintf(&body, "<text x='%d' y='%d' text-anchor='end'>%s</text><rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/><text x='%.1f' y='%d'>%.0f</text>\n",
				left-8, y, bar.label, left, y-13, length, barHeight, bar.colour, left+length+6, y, r.cpu[bar.name])
		}
	}
	return fmt.Appendf(nil, "<svg xmlns='http://www.w3.org/2000/svg' width='640' height='%d' font-family='sans-serif' font-size='13'>\n"+
		"<rect width='100%%' height='100%%' fill='#fff'/>\n%s</svg>\n", y+20, body.Bytes())
}
