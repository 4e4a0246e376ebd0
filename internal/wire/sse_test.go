package wire

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func readEvents(source io.Reader, limit int) (events []string, err error) {
	reader := NewEventReader(source, new(Buffer), limit)
	for {
		data, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return events, nil
		} else if err != nil {
			return events, err
		}
		events = append(events, string(data))
	}
}

var streams = map[string][]string{
	"data: 1\n\ndata: 2\n\n":                           {"1", "2"},
	"data:1\r\n\r\ndata:2\r\r":                         {"1", "2"},
	"\xef\xbb\xbfdata: [1,\n: aside\ndata: 2]\n\n":     {"[1,\n2]"},
	"id: 7\ndata:\n\n:\n\nevent: message\ndata: 1\n\n": {"1"},
	"event: ping\ndata: x\n\ndata: 1\n\n":              {"1"},
	"data: 1\n\ndata: cut off":                         {"1"},
	"{\n\n\"plain\": true}":                            {"{\n\n\"plain\": true}"},
	"":                                                 nil,
}

func TestEventReaderReadsWhatServersSend(t *testing.T) {
	for stream, want := range streams {
		for _, source := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			if got, err := readEvents(source, 100); err != nil || !slices.Equal(got, want) {
				t.Errorf("%q gave %q, %v; want %q", stream, got, err, want)
			}
		}
	}
}

func TestEventReaderBoundsEachEventAndNotTheStream(t *testing.T) {
	const limit = 3 << 20
	line := strings.Repeat("x", limit)
	if got, err := readEvents(strings.NewReader(strings.Repeat("data: "+line+"\n\n", 3)), limit); err != nil || !slices.Equal(got, []string{line, line, line}) {
		t.Errorf("events at the limit: %d read, %v", len(got), err)
	}
	for _, stream := range []string{"data: x" + line + "\n\n", line + line, "{" + line, strings.Repeat("data: xxxxxxxxx\n", limit/8)} {
		if _, err := readEvents(strings.NewReader(stream), limit); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%.20q: got %v, want ErrTooLarge", stream, err)
		}
	}
}

// modelEvents is the plainest reading of a stream, to hold the real reader to.
func modelEvents(stream string) (events []string) {
	stream = strings.TrimPrefix(stream, "\xef\xbb\xbf")
	if strings.HasPrefix(stream, "{") {
		return []string{stream}
	}
	lines := regexp.MustCompile("\r\n|\r|\n").Split(stream, -1)
	var data, kind string
	for _, line := range lines[:len(lines)-1] {
		name, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimPrefix(value, " "); {
		case line == "":
			if data = strings.TrimSpace(data); data != "" && (kind == "" || kind == "message") {
				events = append(events, data)
			}
			data, kind = "", ""
		case name == "data":
			data += value + "\n"
		case name == "event":
			kind = value
		}
	}
	return events
}

func FuzzEventReader(f *testing.F) {
	for stream := range streams {
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		want := modelEvents(stream)
		for _, source := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			if got, err := readEvents(source, len(stream)); err != nil || !slices.Equal(got, want) {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
		}
	})
}

func TestAppendEventKeepsAMessageOnOneLine(t *testing.T) {
	got := string(AppendEvent(nil, []byte("{\r\n\n\"a\":\"\\n\"}")))
	if want := "event: message\ndata: {   \"a\":\"\\n\"}\n\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
