package linediff

import "cmp"

// A run is the changed lines between two unchanged ones, and may be empty. Both
// sides have as many runs.
type run struct {
	*side
	start, end int
}

func (r run) empty() bool { return r.start == r.end }

// grown takes in the changed lines on both sides of r.
func (r run) grown() run {
	for r.start > 0 && r.changed[r.start-1] {
		r.start--
	}
	for r.end < len(r.ids) && r.changed[r.end] {
		r.end++
	}
	return r
}

func (r run) next() run     { return run{r.side, r.end + 1, r.end + 1}.grown() }
func (r run) previous() run { return run{r.side, r.start - 1, r.start - 1}.grown() }

// up moves r by a line if the difference stays true, and keeps its twin on the other side in step.
func (r *run) up(twin *run) bool {
	if r.start == 0 || r.ids[r.start-1] != r.ids[r.end-1] {
		return false
	}
	r.changed[r.start-1], r.changed[r.end-1] = true, false
	*r, *twin = run{r.side, r.start - 1, r.end - 1}.grown(), twin.previous()
	return true
}

func (r *run) down(twin *run) bool {
	if r.end == len(r.ids) || r.ids[r.start] != r.ids[r.end] {
		return false
	}
	r.changed[r.start], r.changed[r.end] = false, true
	*r, *twin = run{r.side, r.start + 1, r.end + 1}.grown(), twin.next()
	return true
}

// slideRuns moves each run that could lie in several places to where it reads best.
func (s *side) slideRuns(other *side) {
	for r, twin := (run{s, 0, 0}).grown(), (run{other, 0, 0}).grown(); ; r, twin = r.next(), twin.next() {
		if !r.empty() {
			r.settle(&twin)
		}
		if r.end == len(s.ids) {
			return
		}
	}
}

// settle joins r with the runs that it can reach. It then puts it opposite a change
// on the other side, or else where the indentation suggests that a block ends.
func (r *run) settle(twin *run) {
	const maxSlide = 100
	size, highest, opposite := 0, 0, false
	for size != r.end-r.start {
		size = r.end - r.start
		for r.up(twin) {
		}
		highest, opposite = r.end, !twin.empty()
		for r.down(twin) {
			opposite = opposite || !twin.empty()
		}
	}
	if opposite || highest == r.end {
		for r.end > highest && twin.empty() && r.up(twin) {
		}
		return
	}
	best, bestIndent, bestPenalty := -1, 0, 0
	for end := max(highest, r.end-size-1, r.end-maxSlide); end <= r.end; end++ {
		indent, penalty := r.judgeCut(end)
		indentAbove, penaltyAbove := r.judgeCut(end - size)
		indent, penalty = indent+indentAbove, penalty+penaltyAbove
		if best < 0 || indentWeight*cmp.Compare(indent, bestIndent)+penalty <= bestPenalty {
			best, bestIndent, bestPenalty = end, indent, penalty
		}
	}
	for r.end > best && r.up(twin) {
	}
}

// The weights are those that git uses. A lower sum is a better place to cut.
const (
	indentWeight                                = 60
	atStart, atEnd                              = 1, 21
	perBlank, perBlankBelow                     = -30, 6
	deeper, deeperPastBlank                     = -4, 10
	opensBlock, closesBlock, shallowerPastBlank = 24, 23, 17
	blank, maxIndent, maxBlanks                 = -1, 200, 20
)

// judgeCut weighs a cut above a line, and returns the indentation of what follows.
func (s *side) judgeCut(line int) (indent, penalty int) {
	blanksAbove, above := s.nearestText(line-1, -1)
	blanksBelow, indent := s.nearestText(line+1, 1)
	below := indent
	if line < len(s.lines) && indentOf(s.lines[line]) != blank {
		blanksBelow, indent = 0, indentOf(s.lines[line])
	} else {
		blanksBelow++
	}
	blanks := blanksAbove + blanksBelow
	penalty = perBlank*blanks + perBlankBelow*blanksBelow
	if line == 0 {
		penalty += atStart
	}
	if line >= len(s.lines) {
		penalty += atEnd
	}
	switch {
	case indent == blank || above == blank || indent == above:
	case indent > above && blanks > 0:
		penalty += deeperPastBlank
	case indent > above:
		penalty += deeper
	case blanks > 0:
		penalty += shallowerPastBlank
	case below > indent:
		penalty += opensBlock
	default:
		penalty += closesBlock
	}
	return indent, penalty
}

func (s *side) nearestText(line, step int) (blanks, indent int) {
	for ; line >= 0 && line < len(s.lines); line += step {
		if indent = indentOf(s.lines[line]); indent != blank {
			return blanks, indent
		} else if blanks++; blanks == maxBlanks {
			return blanks, 0
		}
	}
	return blanks, blank
}

func indentOf(line string) (indent int) {
	for i := 0; i < len(line) && indent < maxIndent; i++ {
		switch line[i] {
		case ' ':
			indent++
		case '\t':
			indent += 8 - indent%8
		case '\n', '\r':
		default:
			return indent
		}
	}
	if indent >= maxIndent {
		return maxIndent
	}
	return blank
}
