package table

import (
	"bytes"
	"errors"
)

// findDelimiter reads the start of a file. Excel's "sep=;" line decides, else the
// delimiter that splits most lines alike. In a tie a comma loses, since text and
// numbers hold commas too.
func findDelimiter(f *textFile, given, usual byte) (delimiter byte, err error) {
	var start []byte
	var whole bool
	err = f.split(func(data []byte, atEOF bool) (int, error) {
		start, whole = data, atEOF
		return 0, errEnough
	})
	switch line := bytes.TrimLeft(start, `"`); {
	case !errors.Is(err, errEnough):
		return 0, err
	case bytes.Count(start[:min(len(start), 1024)], []byte{0}) > 2:
		return 0, errBinary
	case given != 0:
		return given, nil
	case len(line) > 4 && isSepLine(line) && line[4] < 0x80 && line[4] != '\n' && line[4] != '\r' && line[4] != '"':
		return line[4], nil
	}
	best := 0
	for _, candidate := range []byte("\t;|,") {
		score, err := alike(bytes.Clone(start), whole, candidate)
		if err != nil {
			return 0, err
		}
		if score > best {
			best, usual = score, candidate
		} else if score < 0 && best == 0 {
			usual = ';'
		}
	}
	return usual, nil
}

func isSepLine(line []byte) bool { return len(line) >= 4 && bytes.EqualFold(line[:4], []byte("sep=")) }

// alike scores a delimiter by the lines that it gives the commonest number of
// fields. The score is negative for one column of numbers that hold the delimiter.
func alike(start []byte, whole bool, delimiter byte) (int, error) {
	const mostLines = 100
	widths, lines, numbers, first := map[int]int{}, 0, 0, 0
	_, err := newSplitter(delimiter, false).records(start, whole, func(r *record) error {
		if lines++; lines == 1 {
			first = len(r.cells)
		}
		if !r.badQuote {
			widths[len(r.cells)]++
		}
		var n number
		if n.parse(bytes.TrimSpace(r.buf)) {
			numbers++
		}
		if lines == mostLines {
			return errEnough
		}
		return nil
	})
	if errors.As(err, new(*notUTF8)) || errors.Is(err, errWide) {
		return 0, err
	}
	if delimiter == ',' && first == 1 && numbers > 0 && numbers == lines-1 {
		return -1, nil
	}
	single := widths[1]
	delete(widths, 1)
	width := commonest(widths)
	if first == 1 && widths[width] < 2 || first == 1 && single > 3*widths[width] {
		return 0, nil // one column, in which a few values hold the delimiter
	}
	return widths[width], nil
}

// commonest returns the key with the highest count, and the larger of two that tie.
func commonest(counts map[int]int) (best int) {
	for key, count := range counts {
		if count > counts[best] || count == counts[best] && key > best {
			best = key
		}
	}
	return best
}
