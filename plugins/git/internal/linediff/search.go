package linediff

import "math"

// A search is Myers's algorithm in linear space: it finds the middle of a shortest
// way through a box from both corners at once, and then does the same in each half.
type search struct {
	a, b sequence
	// For each diagonal x-y, plus shift, the farthest x that a way has reached.
	forward, backward []int
	shift             int
	// budget is the number of edits at which a good split has to do for the best one.
	budget int
}

// A box is the part of a from x0 to x1, against that of b from y0 to y1.
type box struct {
	x0, x1, y0, y1 int
	exact          bool // its cost is known to be within the budget
}

func newSearch(a, b sequence) *search {
	diagonals := len(a.ids) + len(b.ids) + 3
	return &search{a, b, make([]int, diagonals), make([]int, diagonals), len(b.ids) + 1, max(roughRoot(diagonals), 256)}
}

func (s *search) run() {
	a, b := s.a.ids, s.b.ids
	for pending := []box{{x1: len(a), y1: len(b)}}; len(pending) > 0; {
		in := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for in.x0 < in.x1 && in.y0 < in.y1 && a[in.x0] == b[in.y0] {
			in.x0, in.y0 = in.x0+1, in.y0+1
		}
		for in.x0 < in.x1 && in.y0 < in.y1 && a[in.x1-1] == b[in.y1-1] {
			in.x1, in.y1 = in.x1-1, in.y1-1
		}
		if in.x0 == in.x1 || in.y0 == in.y1 {
			s.a.mark(in.x0, in.x1)
			s.b.mark(in.y0, in.y1)
			continue
		}
		x, y, exactBefore, exactAfter := s.split(in)
		pending = append(pending, box{x, in.x1, y, in.y1, exactAfter}, box{in.x0, x, in.y0, y, exactBefore})
	}
}

func (q sequence) mark(start, end int) {
	for _, line := range q.lines[start:end] {
		q.side.changed[line] = true
	}
}

// A front is the range of diagonals, every second one, that a way has reached.
type front struct{ low, high int }

func (f front) holds(d int) bool { return f.low <= d && d <= f.high }

// widen moves a front by one edit, and fences it with a value that no way would choose.
func (s *search) widen(f *front, in box, reach []int, fence int) {
	if f.low++; f.low-1 > in.x0-in.y1 {
		f.low -= 2
		reach[s.shift+f.low-1] = fence
	}
	if f.high--; f.high+1 < in.x1-in.y0 {
		f.high += 2
		reach[s.shift+f.high+1] = fence
	}
}

func (s *search) split(in box) (x, y int, exactBefore, exactAfter bool) {
	a, b, k := s.a.ids, s.b.ids, s.shift
	ahead, behind := front{in.x0 - in.y0, in.x0 - in.y0}, front{in.x1 - in.y1, in.x1 - in.y1}
	odd := (ahead.low-behind.low)&1 != 0
	s.forward[k+ahead.low], s.backward[k+behind.low] = in.x0, in.x1
	for cost := 1; ; cost++ {
		s.widen(&ahead, in, s.forward, -1)
		for d := ahead.high; d >= ahead.low; d -= 2 {
			x = max(s.forward[k+d-1]+1, s.forward[k+d+1])
			for x < in.x1 && x-d < in.y1 && a[x] == b[x-d] {
				x++
			}
			if s.forward[k+d] = x; odd && behind.holds(d) && s.backward[k+d] <= x {
				return x, x - d, true, true
			}
		}
		s.widen(&behind, in, s.backward, math.MaxInt32)
		for d := behind.high; d >= behind.low; d -= 2 {
			x = min(s.backward[k+d-1], s.backward[k+d+1]-1)
			for x > in.x0 && x-d > in.y0 && a[x-1] == b[x-d-1] {
				x--
			}
			if s.backward[k+d] = x; !odd && ahead.holds(d) && x <= s.forward[k+d] {
				return x, x - d, true, true
			}
		}
		if !in.exact && cost >= s.budget {
			return s.farthest(in, ahead, behind)
		}
	}
}

// farthest splits at the end of whichever way has come the farthest.
func (s *search) farthest(in box, ahead, behind front) (x, y int, exactBefore, exactAfter bool) {
	forward, forwardX, backward, backwardX := -1, 0, math.MaxInt32, 0
	for d := ahead.high; d >= ahead.low; d -= 2 {
		if x := min(s.forward[s.shift+d], in.x1, in.y1+d); 2*x-d > forward {
			forward, forwardX = 2*x-d, x
		}
	}
	for d := behind.high; d >= behind.low; d -= 2 {
		if x := max(s.backward[s.shift+d], in.x0, in.y0+d); 2*x-d < backward {
			backward, backwardX = 2*x-d, x
		}
	}
	if in.x1+in.y1-backward < forward-in.x0-in.y0 {
		return forwardX, forward - forwardX, true, false
	}
	return backwardX, backward - backwardX, false, true
}
