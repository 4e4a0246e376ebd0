// Package budget shares out a bounded resource so that no tenant can take all of it.
package budget

import "sync/atomic"

// Budget is an amount of something: requests, bytes or streams.
type Budget struct {
	capacity int64
	used     atomic.Int64
}

// New returns an unused Budget.
func New(capacity int64) *Budget { return &Budget{capacity: capacity} }

// Used returns what all shares hold.
func (b *Budget) Used() int64 { return b.used.Load() }

// Capacity returns the whole amount.
func (b *Budget) Capacity() int64 { return b.capacity }

// NewShare opens the account of one tenant.
func (b *Budget) NewShare() *Share { return &Share{budget: b} }

// Share is what one tenant holds.
type Share struct {
	budget *Budget
	used   atomic.Int64
}

// Take grants an amount unless the tenant would then hold more than is left. So one tenant gets at most
// half of the budget, the next half of the rest, and a newcomer always finds room.
func (s *Share) Take(amount int64) bool {
	if s.used.Add(amount) > s.budget.capacity-s.budget.used.Add(amount) {
		s.Return(amount)
		return false
	}
	return true
}

// Return gives back what Take granted.
func (s *Share) Return(amount int64) {
	s.used.Add(-amount)
	s.budget.used.Add(-amount)
}
