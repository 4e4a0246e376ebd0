package contract

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// AppendPromptResult appends a prompt's complete result as the reader may have it.
func AppendPromptResult(dst []byte, result rawjson.Value, r Reader) ([]byte, *wire.Error) {
	result, messages, failure := r.screenList("The prompt was rendered", result, "messages", func(message rawjson.Value) error {
		if role := message.Get("role"); !role.Is("user") && !role.Is("assistant") {
			return errors.New("must have the role user or assistant")
		}
		return r.Limits.checkBlock(message.Get("content"))
	})
	if failure != nil {
		return dst, failure
	}
	dst = append(rawjson.AppendKey(r.open(dst, result, "messages"), "messages"), '[')
	for message := range messages.Items() {
		dst = rawjson.AppendMembers(append(rawjson.AppendComma(dst), '{'), message, "content")
		dst = append(r.appendBlock(rawjson.AppendKey(dst, "content"), message.Get("content")), '}')
	}
	return append(dst, "]}"...), nil
}

// Cache is how long, and for whom, a result may be kept.
type Cache struct {
	TTL    time.Duration
	Public bool
}

// AppendReadResult appends a resource's complete result as the reader may have it. A backend can only narrow the cache hints.
func AppendReadResult(dst []byte, result rawjson.Value, r Reader, cache Cache) ([]byte, *wire.Error) {
	result, _, failure := r.screenList("The resource was read", result, "contents", r.Limits.checkResource)
	if failure != nil {
		return dst, failure
	}
	dst = r.open(dst, result, "ttlMs", "cacheScope")
	if r.Revision.Legacy() {
		return append(dst, '}'), nil
	}
	ttl, scope := cache.TTL.Milliseconds(), "private"
	if theirs := result.Get("ttlMs"); theirs.Kind() == rawjson.Number {
		ttl = int64(max(0, min(float64(ttl), number(theirs))))
	}
	if theirs := result.Get("cacheScope"); cache.Public && (!theirs.Exists() || theirs.Is("public")) {
		scope = "public"
	}
	dst = strconv.AppendInt(rawjson.AppendKey(dst, "ttlMs"), ttl, 10)
	return append(rawjson.AppendString(rawjson.AppendKey(dst, "cacheScope"), scope), '}'), nil
}

// screenList screens a result, and checks each entry of its one list.
func (r *Reader) screenList(ran string, result rawjson.Value, member string, check func(rawjson.Value) error) (screened, list rawjson.Value, failure *wire.Error) {
	if screened, failure = r.screen(ran, result); failure != nil {
		return screened, list, failure
	}
	list = screened.Get(member)
	err := r.Limits.checkBlocks("/"+member, list, check)
	if !list.Given() {
		err = fmt.Errorf("it has no %s", member)
	}
	if err != nil {
		failure = withheld(ran, ReasonMalformedResult, err)
	}
	return screened, list, failure
}
