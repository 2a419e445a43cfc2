package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcprun/mcprun/plugins/formats/markdown"
)

// flow writes strips that are not in columns, as paragraphs and tables.
func (s *setter) flow(strips []strip) {
	if len(strips) == 0 {
		return
	}
	region := span{math.Inf(1), math.Inf(-1)}
	for _, st := range strips {
		region = span{min(region.left, st.cells[0].left), max(region.right, st.cells[len(st.cells)-1].right)}
	}
	done := 0
	for i := 0; i < len(strips) && s.effort < maxEffort; i++ {
		rows, columns, length := s.alignedTable(strips[i:])
		if rows != nil {
			above := strips[done:i]
			if n := len(above) - 1; n >= 0 && len(above[n].cells) == len(rows[0]) && strips[i].top-above[n].bottom < 1.5*above[n].size {
				// A header whose words lie left in their columns, over figures that lie right.
				rows, above = append(rowsOf(above[n:], above[n].cells), rows...), above[:n]
			}
			s.paragraphs(linesOf(above), region)
			rows, kept := s.continued(rows, columns)
			s.add(s.setTable(rows, mostlyRightToLeft(wordsOf(strips[i:i+length])), kept), false)
			done = i + length
		}
		i += max(length-1, 0)
	}
	s.paragraphs(linesOf(strips[done:]), region)
}

func (s *setter) paragraphs(lines []line, region span) {
	leading := usualLeading(lines)
	for len(lines) > 0 {
		n := 1
		for n < len(lines) && sameBlock(&lines[n-1], &lines[n], leading) {
			n++
		}
		text := s.join(lines[:n], region)
		switch level := s.headingLevel(lines[:n], text); {
		case lines[0].table:
			s.add(lines[0].text, false)
		case level > 0:
			s.add(markdown.Heading(level, text), false)
		default:
			s.add(text, true)
		}
		lines = lines[n:]
	}
}

// add appends a block. A word that is split between two columns joins them.
func (s *setter) add(block string, paragraph bool) {
	if last := len(s.blocks) - 1; paragraph && s.open && len(s.blocks[last]) < 1<<16 {
		if head, ok := s.mend([]byte(s.blocks[last]), block); ok {
			s.blocks[last] = string(head) + block
			return
		}
	}
	if block != "" {
		s.blocks, s.open = append(s.blocks, block), paragraph
	}
}

// usualLeading returns the usual distance between full lines, in ems.
func usualLeading(lines []line) float64 {
	const single, double = 1.2, 2.5
	var steps []float64
	var widest float64
	for _, l := range lines {
		widest = max(widest, l.width())
	}
	for i := 1; i < len(lines); i++ {
		a, b := &lines[i-1], &lines[i]
		if step := (b.base - a.base) / b.size; step > 1 && step < double && a.width() > max(12*a.size, 0.7*widest) && !endsSentence(a.text) {
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return single
	}
	slices.Sort(steps)
	return max(steps[len(steps)/3], single)
}

func sameBlock(a, b *line, leading float64) bool {
	return !a.table && !b.table && a.heading == b.heading && b.base-a.base < (leading+0.25)*max(a.size, b.size) &&
		math.Abs(a.size-b.size) < 0.13*a.size
}

func (s *setter) headingLevel(lines []line, text string) int {
	l := lines[0]
	switch ratio := l.size / s.body; {
	case l.heading > 0:
		return l.heading
	case len(lines) > 3, len(text) > 200, !hasLetter(text), l.mono, hasLeader(text), strings.HasPrefix(text, "- "):
		return 0
	case ratio > 1.7:
		return 1
	case ratio > 1.3:
		return 2
	case len(lines) == 1 && l.bold && (ratio > 1.08 || ratio > 0.95 && len(text) < 60 && !strings.HasSuffix(text, ".")):
		return 3
	}
	return 0
}

// join returns a block's text. It keeps the breaks that are not for want of room.
func (s *setter) join(lines []line, region span) string {
	edges := lines[0].span
	for _, l := range lines {
		edges = span{min(edges.left, l.left), max(edges.right, l.right)}
	}
	if edges.width() < 0.6*region.width() {
		edges = region
	}
	narrow := region.width() > 0 && edges.width() < 11*lines[0].size // as an address is
	var text []byte
	for i := range lines {
		l := &lines[i]
		item, isItem := listItem(l.text)
		if l.item != nil && !s.items[l.item] {
			if s.items[l.item] = true; !isItem && !unicode.IsDigit(firstRune(item)) {
				item = "- " + item
			}
			isItem = true
		}
		if i > 0 {
			text = s.separate(text, &lines[i-1], l, edgesFor(&lines[i-1], edges, region), isItem || narrow && !unicode.IsLower(firstRune(item)) && !isUnspaced(firstRune(item)))
		}
		if l.mono && len(lines) > 1 && (i == 0 || text[len(text)-1] == '\n') {
			text = append(text, strings.Repeat(" ", int(min(max((l.left-edges.left)/(0.55*l.size), 0), 40)))...)
		}
		text = append(text, item...)
	}
	return string(text)
}

// edgesFor keeps a sentence from looking full only because it is the longest of some short ones.
func edgesFor(l *line, block, region span) span {
	if region.width() > 1.15*block.width() && l.width() > 0.99*block.width() && endsSentence(l.text) {
		return region
	}
	return block
}

func endsSentence(text string) bool { return strings.ContainsRune(".:!?。", lastRune(text)) }

// separate appends what comes between two lines.
func (s *setter) separate(text []byte, a, b *line, edges span, anew bool) []byte {
	room := edges.right - a.right
	if a.rightToLeft {
		room = a.left - edges.left
	}
	if head, ok := s.mend(text, b.text); ok && (!a.mono || !b.mono) {
		return head
	}
	last := lastRune(a.text)
	indented := b.left > a.left+0.9*b.size && room > b.size && endsSentence(a.text)
	switch {
	case anew, indented, a.mono && b.mono, a.bold && !b.bold, room > b.opening+1.5*b.size, hasLeader(a.text), !hasLetter(a.text) && !hasLetter(b.text):
		return append(text, '\n')
	case isUnspaced(last) && (isUnspaced(firstRune(b.text)) || unicode.IsPunct(last)), last == '-' && len(a.text) > 1 && a.text[len(a.text)-2] != ' ':
		return text
	}
	return append(text, ' ')
}

const bullets = "•◦▪▫■●○‣⁃∙"

// listItem reports whether a line starts with a bullet or a number, and makes a bullet Markdown's.
func listItem(text string) (string, bool) {
	r, size := utf8.DecodeRuneInString(text)
	if r >= 0x80 && strings.ContainsRune(bullets, r) && len(text) > size {
		return "- " + strings.TrimSpace(text[size:]), true
	}
	first, _, _ := strings.Cut(text, " ")
	return text, isMarker(first) && len(first) < len(text)
}

// isMarker reports whether text is a bullet, or a label such as "2.", "3.1.", "(b)" or "[12]".
func isMarker(text string) bool {
	label := strings.TrimRight(strings.TrimLeft(text, "(["), ".)]")
	if label == text {
		r, size := utf8.DecodeRuneInString(text)
		return size == len(text) && strings.ContainsRune(bullets+"-–*·☐☑☒✓", r)
	}
	if strings.Count(text, ".") > 1 && strings.HasSuffix(text, ".") && label != "" && strings.Trim(label, "0123456789.") == "" {
		return true
	}
	return label != "" && (len(label) == 1 || len(label) <= 3 && (strings.Trim(label, "0123456789") == "" || strings.Trim(label, "ivx") == ""))
}
