package store

import (
	"iter"
	"slices"
)

// A sequence is a list that finds, inserts and removes by position in O(log n): a B+ tree
// whose branches count the items below them. It knows no order of its own. Its users keep it
// sorted, by inserting where search says. The zero value is empty.
type sequence[T any] struct {
	root branch[T]
}

// A branch is a leaf, which has items, or an inner node, which has children.
type branch[T any] struct {
	size     int
	first    T // a copy of the first item below, so that a search need not descend to see it
	items    []T
	children []branch[T]
}

const (
	maxBranchWidth = 64
	minBranchWidth = maxBranchWidth / 4
)

func (s *sequence[T]) len() int { return s.root.size }

// search returns the position of the first item that is not before the wanted place.
func (s *sequence[T]) search(before func(*T) bool) int {
	b, position := &s.root, 0
	for b.children != nil {
		low, high := 1, len(b.children)
		for low < high {
			if mid := (low + high) / 2; before(&b.children[mid].first) {
				low = mid + 1
			} else {
				high = mid
			}
		}
		for i := range low - 1 {
			position += b.children[i].size
		}
		b = &b.children[low-1]
	}
	low, high := 0, len(b.items)
	for low < high {
		if mid := (low + high) / 2; before(&b.items[mid]) {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return position + low
}

func (s *sequence[T]) at(position int) T {
	leaf, i := s.leafAt(position)
	return leaf[i]
}

func (s *sequence[T]) leafAt(position int) (leaf []T, index int) {
	b := &s.root
	for b.children != nil {
		var child int
		child, position = b.childAt(position)
		b = &b.children[child]
	}
	return b.items, position
}

// between yields the items at positions from up to, and not including, to.
func (s *sequence[T]) between(from, to int, reverse bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		position, step := from, 1
		if reverse {
			position, step = to-1, -1
		}
		for from <= position && position < to {
			leaf, i := s.leafAt(position)
			for ; 0 <= i && i < len(leaf) && from <= position && position < to; i += step {
				if !yield(leaf[i]) {
					return
				}
				position += step
			}
		}
	}
}

func (s *sequence[T]) insert(position int, item T) {
	s.root.insert(position, item)
	if s.root.width() > maxBranchWidth {
		s.root.children, s.root.items = []branch[T]{s.root}, nil
		s.root.split(0)
	}
}

func (s *sequence[T]) remove(position int) {
	s.root.remove(position)
	if len(s.root.children) == 1 {
		s.root = s.root.children[0]
	}
}

func (b *branch[T]) width() int { return len(b.items) + len(b.children) }

// childAt returns the child that holds a position, and the position within that child.
func (b *branch[T]) childAt(position int) (child, within int) {
	last := len(b.children) - 1
	if lastStart := b.size - b.children[last].size; position >= lastStart {
		return last, position - lastStart
	}
	for position >= b.children[child].size {
		position -= b.children[child].size
		child++
	}
	return child, position
}

func (b *branch[T]) insert(position int, item T) {
	if position == 0 {
		b.first = item
	}
	if b.children == nil {
		b.items = append(b.items, item)
		copy(b.items[position+1:], b.items[position:])
		b.items[position] = item
	} else {
		i, within := b.childAt(position)
		b.children[i].insert(within, item)
		if b.children[i].width() > maxBranchWidth {
			b.split(i)
		}
	}
	b.size++
}

func (b *branch[T]) remove(position int) {
	if b.children == nil {
		b.items = slices.Delete(b.items, position, position+1)
	} else {
		i, within := b.childAt(position)
		b.children[i].remove(within)
		if b.children[i].width() < minBranchWidth {
			b.merge(max(i-1, 0))
		}
	}
	b.size--
	if position == 0 {
		b.refreshFirst()
	}
}

// split halves child i. Each half gets a slice of its own size, so that a sequence which
// only ever grows at its end is not left half empty.
func (b *branch[T]) split(i int) {
	whole, half := b.children[i], b.children[i].width()/2
	b.children[i] = whole.part(0, half)
	b.children = slices.Insert(b.children, i+1, whole.part(half, whole.width()))
}

func (b *branch[T]) part(from, to int) branch[T] {
	var part branch[T]
	if b.children == nil {
		part.items, part.size = slices.Clone(b.items[from:to]), to-from
	} else {
		part.children = slices.Clone(b.children[from:to])
		for i := range part.children {
			part.size += part.children[i].size
		}
	}
	part.refreshFirst()
	return part
}

// merge joins children i and i+1, and shares them out again if that makes one too wide.
func (b *branch[T]) merge(i int) {
	left, right := &b.children[i], &b.children[i+1]
	left.items = append(left.items, right.items...)
	left.children = append(left.children, right.children...)
	left.size += right.size
	b.children = slices.Delete(b.children, i+1, i+2)
	if b.children[i].width() > maxBranchWidth {
		b.split(i)
	}
}

func (b *branch[T]) refreshFirst() {
	switch {
	case b.children != nil:
		b.first = b.children[0].first
	case len(b.items) > 0:
		b.first = b.items[0]
	default:
		*b = branch[T]{}
	}
}
