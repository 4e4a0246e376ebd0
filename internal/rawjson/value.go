package rawjson

import (
	"encoding/json"
	"iter"
)

// Kind is the type of a Value.
type Kind uint8

// The kinds of JSON values. Absent is the kind of the zero Value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

var kindByFirstByte = [256]Kind{
	'n': Null, 't': Bool, 'f': Bool, '"': String, '[': Array, '{': Object, '-': Number,
	'0': Number, '1': Number, '2': Number, '3': Number, '4': Number,
	'5': Number, '6': Number, '7': Number, '8': Number, '9': Number,
}

// Value is one value within a Document. The zero Value is absent, and every method accepts it.
type Value struct {
	doc *Document
	at  int
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.doc == nil {
		return Absent
	}
	return kindByFirstByte[v.doc.data[v.doc.nodes[v.at].start]]
}

// Exists reports whether there is a value. Null is one.
func (v Value) Exists() bool { return v.doc != nil }

// Given reports whether there is a value other than null.
func (v Value) Given() bool { return v.Kind() > Null }

// Raw returns the value's own bytes, which belong to the Document.
func (v Value) Raw() []byte {
	if v.doc == nil {
		return nil
	}
	n := v.doc.nodes[v.at]
	return v.doc.data[n.start:n.end:n.end]
}

// Bytes returns the text of a string, and nil for other kinds. It may belong to the Document.
func (v Value) Bytes() []byte {
	if v.Kind() != String {
		return nil
	}
	n := v.doc.nodes[v.at]
	inside := v.doc.data[n.start+1 : n.end-1 : n.end-1]
	if n.link == 0 {
		return inside
	}
	return unescape(inside)
}

// Text returns a copy of the text of a string, and "" for other kinds.
func (v Value) Text() string { return string(v.Bytes()) }

// Is reports whether the value is exactly this string.
func (v Value) Is(text string) bool {
	if v.Kind() != String {
		return false
	}
	// An escape stands for at least a sixth of its length, so a long string needs no decoding.
	return len(v.Raw())-2 <= 6*len(text) && string(v.Bytes()) == text
}

// True reports whether the value is true.
func (v Value) True() bool { return v.Kind() == Bool && v.Raw()[0] == 't' }

// next returns the value that follows this one and all that it holds.
func (v Value) next() Value {
	if v.Kind() >= Array {
		return Value{doc: v.doc, at: int(v.doc.nodes[v.at].link)}
	}
	return Value{doc: v.doc, at: v.at + 1}
}

// Items yields the elements of an array, and nothing for other kinds.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != Array {
			return
		}
		for item, end := (Value{doc: v.doc, at: v.at + 1}), v.next(); item != end; item = item.next() {
			if !yield(item) {
				return
			}
		}
	}
}

// Members yields the keys and values of an object in their order, and nothing for other kinds.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		if v.Kind() != Object {
			return
		}
		for at, end := v.at+1, v.next().at; at < end; {
			value := Value{doc: v.doc, at: at + 1}
			if !yield(Value{doc: v.doc, at: at}, value) {
				return
			}
			at = value.next().at
		}
	}
}

// Get returns the member of an object with exactly this key, or the zero Value.
func (v Value) Get(key string) Value {
	for name, value := range v.Members() {
		if name.Is(key) {
			return value
		}
	}
	return Value{}
}

// Len counts the elements of an array or the members of an object.
func (v Value) Len() (count int) {
	for range v.Items() {
		count++
	}
	for range v.Members() {
		count++
	}
	return count
}

// Tree returns the value as encoding/json decodes it with UseNumber. It shares nothing with the Document.
func (v Value) Tree() any {
	if v.doc == nil {
		return nil
	}
	return v.tree(string(v.Raw()), v.doc.nodes[v.at].start)
}

// tree cuts its strings from source, a single copy of the document from the offset base on.
func (v Value) tree(source string, base uint32) any {
	switch v.Kind() {
	case Object:
		object := make(map[string]any, v.Len())
		for key, value := range v.Members() {
			object[key.textFrom(source, base)] = value.tree(source, base)
		}
		return object
	case Array:
		array := make([]any, 0, v.Len())
		for item := range v.Items() {
			array = append(array, item.tree(source, base))
		}
		return array
	case String:
		return v.textFrom(source, base)
	case Number:
		n := v.doc.nodes[v.at]
		return json.Number(source[n.start-base : n.end-base])
	case Bool:
		return v.True()
	default:
		return nil
	}
}

func (v Value) textFrom(source string, base uint32) string {
	if n := v.doc.nodes[v.at]; n.link == 0 {
		return source[n.start-base+1 : n.end-base-1]
	}
	return v.Text()
}
