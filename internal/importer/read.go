package importer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// Reading is what could be learnt of a server's lists.
type Reading struct {
	Lists    Lists
	Warnings []string
	// Partial says that a list goes on beyond what was read.
	Partial bool
}

// Read reads the named lists from a server. If any of them fails, it returns none.
func Read(ctx context.Context, talk *backend.Conversation, lists ...wire.List) (Reading, error) {
	var reading Reading
	for _, list := range lists {
		listing, err := talk.List(ctx, list)
		if err != nil {
			return Reading{}, err
		}
		reading.Lists[list] = append([]json.RawMessage{}, listing.Items...)
		reading.Warnings = append(reading.Warnings, listing.Warnings...)
	}
	return reading, nil
}

// ReadSaved reads lists as people save them: results, whole JSON-RPC answers or a bare array of tools; as
// JSON or as the event stream that curl got; one page or several in a row.
func ReadSaved(data []byte) (Reading, error) {
	text, err := decodeText(data)
	if err != nil {
		return Reading{}, err
	}
	var reading Reading
	var goesOn [len(wire.Lists)]bool
	found := false
	err = eachMessage(text, func(message rawjson.Value) error {
		if failure := message.Get("error"); failure.Given() {
			return fmt.Errorf("it holds an error in place of a list: %q", failure.Get("message").Text())
		}
		if result := message.Get("result"); result.Given() {
			message = result
		}
		for _, list := range wire.Lists {
			items := message.Get(list.Field())
			if list == wire.Tools && message.Kind() == rawjson.Array {
				items = message
			}
			if items.Kind() != rawjson.Array {
				continue
			}
			if reading.Lists[list] == nil {
				reading.Lists[list] = []json.RawMessage{}
			}
			for item := range items.Items() {
				reading.Lists[list] = append(reading.Lists[list], bytes.Clone(item.Raw()))
			}
			found, goesOn[list] = true, message.Get("nextCursor").Given()
		}
		return nil
	})
	if err == nil && !found {
		err = errors.New(`it holds no list; save the result of tools/list, which is {"tools": […]}`)
	}
	for _, list := range wire.Lists {
		if goesOn[list] {
			reading.Partial = true
			reading.Warnings = append(reading.Warnings, fmt.Sprintf("the saved %s has a nextCursor, so later pages are missing", list.Method()))
		}
	}
	return reading, err
}

func eachMessage(text []byte, visit func(rawjson.Value) error) error {
	next := jsonValues(text)
	if start := bytes.TrimSpace(text); bytes.Contains(start, []byte("data:")) && start[0] != '{' && start[0] != '[' {
		// A saved stream has often lost the empty line that ends its last event.
		whole := io.MultiReader(bytes.NewReader(text), bytes.NewReader([]byte("\n\n")))
		next = wire.NewEventReader(whole, new(wire.Buffer), len(text)).Next
	}
	for {
		raw, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var message rawjson.Value
		if err == nil {
			message, err = rawjson.Parse(raw)
		}
		if err != nil {
			return fmt.Errorf("not valid JSON: %w", err)
		}
		if err := visit(message); err != nil {
			return err
		}
	}
}

func jsonValues(text []byte) (next func() ([]byte, error)) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	return func() ([]byte, error) {
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")), err)
		}
		return raw, err
	}
}
