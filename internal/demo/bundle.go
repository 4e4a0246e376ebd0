package demo

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func addEvidenceBundle(server *mcp.Server) {
	mcp.AddTool(server, &mcp.Tool{
		Name:        "evidence_bundle",
		Description: "Fetch the summary, chart, recording, timeline and log of the latest incident.",
		Annotations: readOnly,
		InputSchema: noArguments,
	}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		chart, err := barChart(2, 3, 14, 15, 9, 3, 2)
		if err != nil {
			return nil, nil, err
		}
		return &mcp.CallToolResult{Content: []mcp.Content{
			&mcp.TextContent{Text: "Incident 7: checkout latency rose sevenfold."},
			&mcp.ImageContent{MIMEType: "image/png", Data: chart},
			&mcp.AudioContent{MIMEType: "audio/wav", Data: beep()},
			documents[2].link(),
			&mcp.EmbeddedResource{Resource: documents[0].contents()},
		}}, nil, nil
	})
}

func barChart(heights ...int) ([]byte, error) {
	const barWidth, height = 4, 16
	chart := image.NewGray(image.Rect(0, 0, barWidth*len(heights), height))
	for x := range chart.Rect.Dx() {
		for y := range height - heights[x/barWidth] {
			chart.Set(x, y, color.White)
		}
	}
	var encoded bytes.Buffer
	err := png.Encode(&encoded, chart)
	return encoded.Bytes(), err
}

// beep returns a 1 kHz tone of 50 ms as a WAV file: PCM, one channel, 8 bits, 8,000 samples a second.
func beep() []byte {
	const format = "WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data"
	samples := bytes.Repeat([]byte{128, 173, 192, 173, 128, 83, 64, 83}, 50)
	wav := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(format)+4+len(samples)))
	wav = binary.LittleEndian.AppendUint32(append(wav, format...), uint32(len(samples)))
	return append(wav, samples...)
}
