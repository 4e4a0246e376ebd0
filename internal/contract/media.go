package contract

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strings"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// headBytes are all that is decoded of a block. They hold any header.
const headBytes = 3 * 4096

var errNotBase64 = errors.New("must hold padded, standard Base64")

// media is the start of some decoded bytes, and how many there are.
type media struct {
	head []byte
	size int
}

func (l *Limits) checkBase64(value rawjson.Value) (m media, err error) {
	encoded := value.Bytes()
	if value.Kind() != rawjson.String || len(encoded)%4 != 0 {
		return m, errNotBase64
	}
	padding := len(encoded) - len(bytes.TrimRight(encoded, "="))
	m.size = len(encoded)/4*3 - padding
	if err := l.checkSize(m.size); err != nil {
		return m, err
	}
	if padding > 2 || !inBase64Alphabet(encoded[:len(encoded)-padding]) {
		return m, errNotBase64
	}
	m.head, err = base64.StdEncoding.AppendDecode(nil, encoded[:min(len(encoded), headBytes/3*4)])
	return m, err
}

var outsideAlphabet = func() (outside [256]byte) {
	for c := range outside {
		if !isLetter(byte(c)) && byte(c)-'0' > 9 && c != '+' && c != '/' {
			outside[c] = 1
		}
	}
	return outside
}()

// inBase64Alphabet is all that decoding the rest would check, at a fraction of the cost.
func inBase64Alphabet(text []byte) bool {
	t, outside := &outsideAlphabet, byte(0)
	for ; len(text) >= 8; text = text[8:] {
		outside |= t[text[0]] | t[text[1]] | t[text[2]] | t[text[3]] | t[text[4]] | t[text[5]] | t[text[6]] | t[text[7]]
	}
	for _, c := range text {
		outside |= t[c]
	}
	return outside == 0
}

// checkMedia checks a block whose class is "image" or "audio".
func (l *Limits) checkMedia(class string, block rawjson.Value) error {
	mediaType, _, err := mime.ParseMediaType(block.Get("mimeType").Text())
	subtype, isOfClass := strings.CutPrefix(mediaType, class+"/")
	if err != nil || !isOfClass {
		return fmt.Errorf("must have a mimeType of the class %s", class)
	}
	m, err := l.checkBase64(block.Get("data"))
	switch {
	case err != nil:
		return err
	case m.size == 0 || !looksLike(class, subtype, m.head):
		return fmt.Errorf("holds bytes that are plainly no %s", class)
	case class == "audio" && m.seconds() > l.Audio.Seconds():
		return fmt.Errorf("is audio longer than the limit of %s", l.Audio)
	default:
		return nil
	}
}

// looksLike doubts only bytes that are known to be of another class. Servers often get the subtype wrong.
func looksLike(class, subtype string, head []byte) bool {
	sniffed, _, _ := strings.Cut(http.DetectContentType(head), ";")
	switch {
	case class == "audio" && (subtype == "pcm" || subtype == "basic" || subtype == "l16" || subtype == "l24" || subtype == "l8"):
		return true // Bare samples can look like anything.
	case bytes.HasPrefix(head, []byte("\x7fELF")):
		return false
	case sniffed == "application/octet-stream" || strings.HasPrefix(sniffed, class+"/"):
		return true
	case class == "audio":
		return sniffed == "application/ogg" || sniffed == "video/mp4" || sniffed == "video/webm"
	case subtype == "svg+xml":
		return bytes.Contains(head, []byte("<svg")) && (sniffed != "text/html" || bytes.HasPrefix(bytes.TrimSpace(head), []byte("<!--")))
	default:
		// HEIF and AVIF share MP4's container, and the portable formats may be text.
		return sniffed == "video/mp4" && (subtype == "avif" || strings.HasPrefix(subtype, "hei")) || sniffed == "text/plain" && strings.HasPrefix(subtype, "x-portable-")
	}
}

// seconds returns the duration that a WAV or FLAC header gives, or 0.
func (m *media) seconds() float64 {
	const flacInfo, unknownLength = 18, 0x7FFF0000
	if bytes.HasPrefix(m.head, []byte("fLaC")) && len(m.head) >= flacInfo+8 {
		info := binary.BigEndian.Uint64(m.head[flacInfo:])
		return float64(info&(1<<36-1)) / float64(max(info>>44, 1))
	}
	if len(m.head) < 12 || string(m.head[:4]) != "RIFF" || string(m.head[8:12]) != "WAVE" {
		return 0
	}
	var bytesPerSecond int64
	for at := 12; at+8 <= len(m.head); {
		name, length, body := string(m.head[at:at+4]), int64(binary.LittleEndian.Uint32(m.head[at+4:])), m.head[at+8:]
		if name == "fmt " && len(body) >= 14 {
			bytesPerSecond = waveRate(body)
		}
		if name == "data" && bytesPerSecond > 0 {
			if length == 0 || length >= unknownLength { // As a streaming encoder leaves it.
				length = int64(m.size - at - 8)
			}
			return float64(length) / float64(bytesPerSecond)
		}
		at += 8 + int(min(length+length%2, headBytes))
	}
	if bytesPerSecond == 0 {
		return 0
	}
	return float64(m.size-len(m.head)) / float64(bytesPerSecond)
}

// waveRate returns bytes per second. Players of plain samples go by the sample rate, whatever else is declared.
func waveRate(format []byte) int64 {
	const pcm, float, extensible = 1, 3, 0xFFFE
	played := int64(binary.LittleEndian.Uint32(format[4:])) * int64(binary.LittleEndian.Uint16(format[12:]))
	if tag := binary.LittleEndian.Uint16(format); played > 0 && (tag == pcm || tag == float || tag == extensible) {
		return played
	}
	return int64(binary.LittleEndian.Uint32(format[8:]))
}
