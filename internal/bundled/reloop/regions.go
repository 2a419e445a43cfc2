package reloop

import (
	"slices"
	"sort"
)

// A region is a run of segments: the whole function, a loop, or a single one.
type region struct {
	first, last int
	loop        bool
	parts       []*region // none for a single segment
	// jumpedTo and resumedAt are the segments, past the first, that control comes to from
	// outside. WebAssembly enters a loop only at its head, which therefore looks at pc.
	jumpedTo, resumedAt []int
	// branchedTo is set if a branch comes to its start from before it.
	branchedTo bool
	parent     *region
}

func (r *region) holds(segment int) bool { return r.first <= segment && segment <= r.last }

func (r *region) looksAtPC() bool { return len(r.jumpedTo)+len(r.resumedAt) > 0 }

func (r *region) partWith(segment int) *region {
	return r.parts[sort.Search(len(r.parts), func(i int) bool { return r.parts[i].last >= segment })]
}

// eachJump calls visit with the segments that each jump leaves and comes to.
func (f *function) eachJump(visit func(from, to int)) {
	for from, s := range f.segments {
		for _, i := range s.code {
			if i.op == opJump || i.op == opJumpIf {
				visit(from, i.operand)
			}
		}
	}
}

// regions nests the segments in loops, and returns the whole.
func (f *function) regions() *region {
	ends := map[int]int{} // of loops, by their heads
	f.eachJump(func(from, to int) {
		if to <= from {
			ends[to] = max(ends[to], from)
		}
	})
	whole := &region{last: len(f.segments) - 1}
	singles := make([]*region, len(f.segments))
	open := whole
	for i := range f.segments {
		for open.last < i {
			open = open.parent
		}
		if end, isHead := ends[i]; isHead {
			for outer := open; outer.last < end; outer = outer.parent {
				outer.last = end // loops may not overlap
			}
			open = open.add(&region{first: i, last: end, loop: true})
		}
		singles[i] = open.add(&region{first: i, last: i})
	}

	f.eachJump(func(from, to int) {
		if to > from {
			enter(singles[to], from, func(r *region) *[]int { return &r.jumpedTo })
		}
	})
	for i, s := range f.segments {
		if s.resumable && i > 0 {
			enter(singles[i], -1, func(r *region) *[]int { return &r.resumedAt })
		}
	}
	return whole
}

func (r *region) add(part *region) *region {
	part.parent, r.parts = r, append(r.parts, part)
	return part
}

// enter records a way to a single segment from an earlier one, or with -1, from
// the caller, in the given list of each region that the way leads into.
func enter(single *region, from int, list func(*region) *[]int) {
	to := single.first
	for r := single; r != nil && !r.holds(from); r = r.parent {
		r.branchedTo = r.branchedTo || r.parent != nil && r != r.parent.parts[0]
		if entries := list(r); to != r.first && !slices.Contains(*entries, to) {
			*entries = append(*entries, to)
		}
	}
}
