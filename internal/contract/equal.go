package contract

import (
	"bytes"
	"iter"

	"github.com/toolcat-dev/toolcat/internal/contract/decimal"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// EqualJSON compares by value: keys in any order, and numbers exactly.
func EqualJSON(a, b rawjson.Value) bool {
	switch {
	case a.Kind() != b.Kind() || a.Len() != b.Len():
		return false
	case bytes.Equal(a.Raw(), b.Raw()):
		return true
	}
	switch a.Kind() {
	case rawjson.Number:
		return decimal.Equal(a.Raw(), b.Raw())
	case rawjson.String:
		return bytes.Equal(a.Bytes(), b.Bytes())
	case rawjson.Array:
		next, stop := iter.Pull(b.Items())
		defer stop()
		for item := range a.Items() {
			if other, _ := next(); !EqualJSON(item, other) {
				return false
			}
		}
		return true
	case rawjson.Object:
		others := membersOf(b)
		for key, member := range a.Members() {
			if !EqualJSON(member, others[key.Text()]) {
				return false
			}
		}
		return true
	default:
		return false
	}
}

func membersOf(object rawjson.Value) map[string]rawjson.Value {
	members := make(map[string]rawjson.Value, object.Len())
	for key, member := range object.Members() {
		members[key.Text()] = member
	}
	return members
}
