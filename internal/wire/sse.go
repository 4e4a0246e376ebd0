package wire

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"
)

// KeepAlive is an SSE comment.
const KeepAlive = ":\n\n"

// AppendEvent frames one JSON message as an SSE event.
func AppendEvent(dst, message []byte) []byte {
	dst = append(dst, "event: message\ndata: "...)
	start := len(dst)
	dst = append(dst, message...)
	// JSON has raw line ends only between tokens, where a space means the same.
	for _, lineEnd := range []byte("\n\r") {
		for rest := dst[start:]; ; {
			at := bytes.IndexByte(rest, lineEnd)
			if at < 0 {
				break
			}
			rest[at], rest = ' ', rest[at+1:]
		}
	}
	return append(dst, "\n\n"...)
}

// framingAllowance is what an event may hold besides its data.
const framingAllowance = 4 << 10

// EventReader reads the messages of an SSE stream, and also plain JSON that is labelled as one.
type EventReader struct {
	// LastID and Retry are what the stream has said about resuming it.
	LastID string
	Retry  time.Duration

	source io.Reader
	buffer *Buffer
	limit  int
	err    error
	// The buffer holds the event's data so far in [dataStart, dataEnd), and unread input from next on.
	dataStart, dataEnd, next int
	// searched counts the bytes after next that hold no line end.
	searched                    int
	started, afterCR, otherType bool
}

// NewEventReader reads events of at most limit bytes through buffer.
func NewEventReader(source io.Reader, buffer *Buffer, limit int) *EventReader {
	buffer.Bytes, buffer.sized = buffer.Bytes[:0], false
	return &EventReader{source: source, buffer: buffer, limit: limit}
}

// Next returns the data of the next message event, valid until the next call, or io.EOF at the end.
func (r *EventReader) Next() ([]byte, error) {
	if !r.started {
		r.started = true
		if r.isPlainJSON() {
			return r.rest()
		}
	}
	r.dataStart, r.dataEnd = r.next, r.next
	for {
		start, end, err := r.line()
		if err != nil {
			return nil, err
		}
		if start < end {
			r.field(start, end)
			continue
		}
		data, wanted := bytes.TrimSpace(r.buffer.Bytes[r.dataStart:r.dataEnd]), !r.otherType
		r.dataStart, r.dataEnd, r.otherType = r.next, r.next, false
		if len(data) > r.limit {
			return nil, ErrTooLarge
		}
		if wanted && len(data) > 0 {
			return data, nil
		}
	}
}

func (r *EventReader) isPlainJSON() bool {
	const bom = "\xef\xbb\xbf"
	for r.err == nil && len(r.buffer.Bytes) < len(bom) {
		r.fill()
	}
	if bytes.HasPrefix(r.buffer.Bytes, []byte(bom)) {
		r.next = len(bom)
	}
	for r.err == nil && r.next == len(r.buffer.Bytes) {
		r.fill()
	}
	return bytes.HasPrefix(r.buffer.Bytes[r.next:], []byte("{"))
}

func (r *EventReader) rest() ([]byte, error) {
	for r.err == nil {
		r.fill()
	}
	data := r.buffer.Bytes[r.next:]
	r.next = len(r.buffer.Bytes)
	switch {
	case !errors.Is(r.err, io.EOF):
		return nil, r.err
	case len(data) > r.limit:
		return nil, ErrTooLarge
	}
	return data, nil
}

// line returns the bounds of the next whole line in the buffer.
func (r *EventReader) line() (start, end int, err error) {
	for {
		held := r.buffer.Bytes
		if r.afterCR && r.next < len(held) {
			if r.afterCR = false; held[r.next] == '\n' {
				r.next++
			}
		}
		// A window keeps the search for one kind of line end from running far past the other.
		window := held[r.next+r.searched:]
		window = window[:min(len(window), minRead)]
		at := bytes.IndexByte(window, '\n')
		if at >= 0 {
			window = window[:at]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			at = cr
		}
		switch {
		case at >= 0:
			start, end = r.next, r.next+r.searched+at
			r.next, r.searched, r.afterCR = end+1, 0, held[end] == '\r'
			return start, end, nil
		case len(window) > 0:
			r.searched += len(window)
		case r.err != nil:
			return 0, 0, r.err
		default:
			r.fill()
		}
	}
}

// fill drops what has been consumed, and reads more.
func (r *EventReader) fill() {
	held := r.buffer.Bytes
	if size := r.dataEnd - r.dataStart; r.next > size+1 {
		// One byte stays between the data and the input, for the line feed that joins data lines.
		copy(held, held[r.dataStart:r.dataEnd])
		held = append(held[:size+1], held[r.next:]...)
		r.buffer.Bytes, r.dataStart, r.dataEnd, r.next = held, 0, size, size+1
	}
	if len(held) > r.limit+framingAllowance {
		r.err = ErrTooLarge
		return
	}
	r.err = r.buffer.readMore(r.source, r.limit+framingAllowance)
}

func (r *EventReader) field(start, end int) {
	held := r.buffer.Bytes
	name, value, _ := bytes.Cut(held[start:end], []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(name) {
	case "data":
		if r.dataStart == r.dataEnd {
			r.dataStart, r.dataEnd = end-len(value), end
		} else {
			held[r.dataEnd] = '\n'
			r.dataEnd += 1 + copy(held[r.dataEnd+1:], value)
		}
	case "event":
		r.otherType = len(value) > 0 && string(value) != "message"
	case "id":
		r.LastID = string(value)
	case "retry":
		if milliseconds, err := strconv.ParseUint(string(value), 10, 31); err == nil {
			r.Retry = time.Duration(milliseconds) * time.Millisecond
		}
	}
}
