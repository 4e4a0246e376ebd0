package catalog

import (
	"iter"
	"slices"
	"sort"
)

// merge joins sorted runs into one, which may be one of them.
func merge[T any](compare func(a, b T) int, runs ...[]T) []T {
	if len(runs) == 0 {
		return nil
	}
	if len(runs) == 1 {
		return runs[0]
	}
	long, short := merge(compare, runs[:len(runs)/2]...), merge(compare, runs[len(runs)/2:]...)
	if len(long) < len(short) {
		long, short = short, long
	}
	if len(short) == 0 {
		return long
	}
	merged := make([]T, 0, len(long)+len(short))
	sparse := len(short)*16 < len(long)
	for _, item := range short {
		before := 0
		if sparse {
			before, _ = slices.BinarySearchFunc(long, item, compare)
		}
		for before < len(long) && compare(long[before], item) < 0 {
			before++
		}
		merged, long = append(append(merged, long[:before]...), item), long[before:]
	}
	return append(merged, long...)
}

// edited returns a sorted list without removed and with added. It leaves the list as it is.
func edited(list, removed, added []*object, compare func(a, b *object) int) []*object {
	kept := slices.Clone(list)
	for _, o := range removed {
		at, _ := slices.BinarySearchFunc(list, o, compare)
		kept[at] = nil
	}
	kept = slices.DeleteFunc(kept, func(o *object) bool { return o == nil })
	return merge(compare, kept, slices.SortedFunc(slices.Values(added), compare))
}

// span returns the part of a sorted list for which position is 0.
func span[T any](list []T, position func(T) int) []T {
	list = list[sort.Search(len(list), func(i int) bool { return position(list[i]) >= 0 }):]
	return list[:sort.Search(len(list), func(i int) bool { return position(list[i]) > 0 })]
}

// prefixIndex finds the values that were added under any prefix of a text.
type prefixIndex[T any] struct {
	values  map[string][]T
	lengths []int // Ascending.
}

func (p *prefixIndex[T]) add(prefix string, value T) {
	if p.values == nil {
		p.values = map[string][]T{}
	}
	p.values[prefix] = append(p.values[prefix], value)
	if at, found := slices.BinarySearch(p.lengths, len(prefix)); !found {
		p.lengths = slices.Insert(p.lengths, at, len(prefix))
	}
}

// under yields the values of each prefix of text, from the longest prefix to the shortest.
func (p *prefixIndex[T]) under(text string) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for _, length := range slices.Backward(p.lengths) {
			if length > len(text) {
				continue
			}
			if values := p.values[text[:length]]; values != nil && !yield(values) {
				return
			}
		}
	}
}

func (p *prefixIndex[T]) longest(text string) []T {
	for values := range p.under(text) {
		return values
	}
	return nil
}

func filter[T any](list []T, keep func(T) bool) (kept []T) {
	for _, item := range list {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
