package wire

import (
	"errors"
	"io"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// Errors of a Buffer.
var (
	ErrTooLarge = errors.New("the message is over the size limit")
	ErrNoRoom   = errors.New("too many bytes are in flight")
)

const minRead = 4 << 10

// Meter grants memory to a Buffer.
type Meter interface {
	Reserve(bytes int) bool
}

// Buffer holds one message at a time, with its index. It can be reused.
type Buffer struct {
	Bytes []byte
	Doc   rawjson.Document
	// Meter, when set, is asked for each byte before it is read into.
	Meter   Meter
	granted int
	// sized is set while a body of known length is read.
	sized bool
}

// Reset empties the buffer for another user.
func (b *Buffer) Reset(meter Meter) {
	b.Bytes, b.Meter, b.granted = Recycle(b.Bytes), meter, 0
	if b.Doc.Forget(); b.Doc.IndexBytes() > LargeBytes {
		b.Doc = rawjson.Document{}
	}
}

// ReadAll replaces the content with all of r. The length is what r claims to hold, or negative.
func (b *Buffer) ReadAll(r io.Reader, length, limit int) error {
	if length > limit {
		return ErrTooLarge
	}
	b.Bytes = b.Bytes[:0]
	if b.sized = length >= 0; !b.sized {
		length = limit
	}
	for {
		err := b.readMore(r, length)
		switch {
		case len(b.Bytes) > limit:
			return ErrTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

// readMore reads once. Room follows what has arrived, so a peer cannot hold memory by claiming a length.
func (b *Buffer) readMore(r io.Reader, expected int) error {
	held := len(b.Bytes)
	if held == b.granted {
		room := max(4*held, minRead, min(cap(b.Bytes), 32*minRead))
		if held <= expected {
			if b.sized && room > LargeBytes/4 {
				room *= 8 // It saves copying a large body again and again.
			}
			room = min(room, expected+1) // The extra byte lets a reader say that it has ended.
		}
		if b.Meter != nil && !b.Meter.Reserve(room-held) {
			return ErrNoRoom
		}
		b.Bytes, b.granted = Grow(b.Bytes, room-held), room
	}
	n, err := r.Read(b.Bytes[held:b.granted])
	b.Bytes = b.Bytes[:held+n]
	return err
}
