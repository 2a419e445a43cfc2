package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// strike marks the words that are crossed out, and reports whether there are any.
// Such a line ends where its words do, unlike a table's or a chart's that runs behind them.
func strike(words []*word, f *frame, rules []rule) (found bool) {
	if len(rules) > maxRules {
		return false
	}
	var crossed []*word
	for _, r := range rules {
		x0, y := f.turn(r.x0, r.y0)
		x1, y1 := f.turn(r.x1, r.y1)
		if math.Abs(y1-y) >= 1 {
			continue
		}
		line, covered := span{min(x0, x1), max(x0, x1)}, 0.0
		crossed = crossed[:0]
		for _, w := range words {
			if rise := w.base - y; rise < 0.18*w.size || rise > 0.42*w.size {
				continue
			}
			if shared := min(w.right, line.right) - max(w.left, line.left); shared > 0.6*(w.right-w.left) {
				crossed, covered = append(crossed, w), covered+shared+0.6*w.size
			}
		}
		// A font's sample sheet has a mark at each single letter.
		if covered < line.width() || !slices.ContainsFunc(crossed, func(w *word) bool { return w.glyphs > 1 || !hasLetter(w.text) || isUnspaced(firstRune(w.text)) }) {
			continue
		}
		for _, w := range crossed {
			if !strings.HasPrefix(w.text, "~~") && (hasLetter(w.text) || strings.ContainsFunc(w.text, unicode.IsDigit)) {
				w.text, found = "~~"+w.text+"~~", true
			}
		}
	}
	return found
}
