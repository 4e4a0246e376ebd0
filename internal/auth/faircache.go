package auth

import (
	"container/list"
	"time"
)

const (
	// entryOverhead is about what an entry costs in bytes, besides its strings.
	entryOverhead = 400
	sweepInterval = time.Minute
)

// fairCache is a map of bounded size that tenants share. When it is full, the tenant who holds the most
// loses their least recently used entry, so a flood displaces only its own. Its user locks it.
type fairCache[K comparable, V any] struct {
	capacity, used int
	entries        map[K]*cacheEntry[V]
	shares         map[tenant]*share
	sweptAt        time.Time
}

// tenant is a namespace. What anyone can cause there without a credential is counted apart.
type tenant struct {
	namespace string
	unproven  bool
}

type share struct {
	tenant tenant
	used   int
	// keys has the most recently used key in front.
	keys list.List
}

type cacheEntry[V any] struct {
	value   V
	expires time.Time
	cost    int
	share   *share
	place   *list.Element
}

func newFairCache[K comparable, V any](capacityBytes int) *fairCache[K, V] {
	return &fairCache[K, V]{capacity: capacityBytes, entries: map[K]*cacheEntry[V]{}, shares: map[tenant]*share{}}
}

// get returns nil for a key that is absent or has expired.
func (c *fairCache[K, V]) get(key K, now time.Time) *cacheEntry[V] {
	entry := c.entries[key]
	if entry == nil || now.After(entry.expires) {
		return nil
	}
	entry.touch()
	return entry
}

func (e *cacheEntry[V]) touch() { e.share.keys.MoveToFront(e.place) }

func (c *fairCache[K, V]) put(owner tenant, key K, value V, bytes int, now, expires time.Time) *cacheEntry[V] {
	c.remove(key)
	c.sweep(now)
	cost := bytes + entryOverhead
	for c.used > 0 && c.used+cost > c.capacity {
		oldest, _ := c.largest(owner).keys.Back().Value.(K)
		c.remove(oldest)
	}
	s := c.shares[owner]
	if s == nil {
		s = &share{tenant: owner}
		c.shares[owner] = s
	}
	entry := &cacheEntry[V]{value: value, expires: expires, cost: cost, share: s, place: s.keys.PushFront(key)}
	c.entries[key] = entry
	s.used += cost
	c.used += cost
	return entry
}

func (c *fairCache[K, V]) remove(key K) {
	entry := c.entries[key]
	if entry == nil {
		return
	}
	delete(c.entries, key)
	entry.share.keys.Remove(entry.place)
	entry.share.used -= entry.cost
	c.used -= entry.cost
	if entry.share.used == 0 {
		delete(c.shares, entry.share.tenant)
	}
}

// largest tries the likely tenant first, which spares a flood the search.
func (c *fairCache[K, V]) largest(likely tenant) *share {
	largest := c.shares[likely]
	if largest != nil && largest.used > c.used/2 {
		return largest
	}
	for _, s := range c.shares {
		if largest == nil || s.used > largest.used {
			largest = s
		}
	}
	return largest
}

func (c *fairCache[K, V]) sweep(now time.Time) {
	if now.Sub(c.sweptAt) < sweepInterval {
		return
	}
	c.sweptAt = now
	for key, entry := range c.entries {
		if now.After(entry.expires) {
			c.remove(key)
		}
	}
}
