package contract

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// The errors of this file are predicates about a block, and quote nothing of it.

// checkBlocks checks each entry of a list, which may be absent.
func (l *Limits) checkBlocks(pointer string, list rawjson.Value, check func(rawjson.Value) error) error {
	if list.Given() && list.Kind() != rawjson.Array {
		return errors.New(pointer + " must be an array")
	}
	index := 0
	for block := range list.Items() {
		if index == l.Blocks {
			return fmt.Errorf("%s has more than the %d entries allowed", pointer, l.Blocks)
		}
		if err := check(block); err != nil {
			return fmt.Errorf("%s/%d %w", pointer, index, err)
		}
		index++
	}
	return nil
}

func (l *Limits) checkBlock(block rawjson.Value) error {
	switch kind := block.Get("type").Bytes(); string(kind) {
	case "text":
		return l.checkText(block.Get("text"))
	case "image", "audio":
		return l.checkMedia(string(kind), block)
	case "resource_link":
		if !IsURI(block.Get("uri").Bytes()) || block.Get("name").Kind() != rawjson.String {
			return errors.New("must have a URI with a scheme, and a name")
		}
		return l.checkSize(len(block.Raw()))
	case "resource":
		return l.checkResource(block.Get("resource"))
	default:
		return errors.New("must be a block of type text, image, audio, resource_link or resource")
	}
}

func (l *Limits) checkText(text rawjson.Value) error {
	switch {
	case text.Kind() != rawjson.String:
		return errors.New("must have a string as its text")
	case len(text.Raw()) <= l.BlockBytes:
		return nil // Decoding only shortens it.
	default:
		return l.checkSize(len(text.Bytes()))
	}
}

func (l *Limits) checkResource(resource rawjson.Value) error {
	text, blob := resource.Get("text"), resource.Get("blob")
	switch {
	case !IsURI(resource.Get("uri").Bytes()):
		return errors.New("must be a resource whose URI has a scheme")
	case text.Given() == blob.Given():
		return errors.New("must be a resource with either text or blob")
	case text.Given():
		return l.checkText(text)
	default:
		_, err := l.checkBase64(blob)
		return err
	}
}

func (l *Limits) checkSize(size int) error {
	if size > l.BlockBytes {
		return fmt.Errorf("is over the limit of %d bytes for a block", l.BlockBytes)
	}
	return nil
}

// IsURI asks for a scheme and no control character. Servers put spaces and other letters in their URIs.
func IsURI(text []byte) bool {
	return schemeLength(text) > 0 && !bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == 0x7F })
}

// schemeLength returns 0 for text that does not begin with a scheme and a colon.
func schemeLength(text []byte) int {
	for i, c := range text {
		if c == ':' {
			return i
		}
		if !isLetter(c) && (i == 0 || !isSchemeByte(c)) {
			break
		}
	}
	return 0
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isSchemeByte(c byte) bool { return isLetter(c) || c-'0' <= 9 || c == '+' || c == '-' || c == '.' }
