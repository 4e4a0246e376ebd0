package wire

import (
	"slices"
	"sync"
)

// LargeBytes is the size from which memory is shared among all requests, instead of staying with one's buffers.
const LargeBytes = 1 << 20

var (
	largeSlices sync.Pool
	// largeParses bounds how many indexes, which can be six times their text, grow before anyone has counted them.
	largeParses = make(chan struct{}, 2)
)

// Grow is slices.Grow, but draws large memory from what Recycle was given.
func Grow(held []byte, more int) []byte {
	if need := len(held) + more; need > cap(held) && need > LargeBytes {
		if spare, ok := largeSlices.Get().(*[]byte); ok && cap(*spare) >= need {
			return append((*spare)[:0], held...)
		}
	}
	return slices.Grow(held, more)
}

// Recycle returns a slice empty, or nil if it is large and so was taken for others to use.
func Recycle(used []byte) []byte {
	if cap(used) <= LargeBytes {
		return used[:0]
	}
	largeSlices.Put(new(used))
	return nil
}
