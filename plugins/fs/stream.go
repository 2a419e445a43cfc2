package main

import (
	"bytes"
	"errors"
	"io"
	"path"
	"regexp/syntax"
	"unicode/utf8"
)

// maxLine is the longest stretch of a line that is held in memory to be searched.
const maxLine = 32 << 20

// stream searches a large file in pieces. Each ends with a line, or inside a
// long line with a byte that no match can hold.
func (f *fileSearch) stream() error {
	source, _, done, err := openText(f.name, "")
	if err != nil {
		return err
	}
	defer done()
	buf := make([]byte, searchChunk)
	if n, _ := source.ReadAt(buf[:sniffLength], 0); looksBinary(buf[:n]) {
		return nil // no need to read through a video or a disk image
	}
	skipping := false // the rest of a line that is too long
	for held := 0; !f.isBinary; {
		n, err := io.ReadFull(source, buf[held:])
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return err
		}
		text := buf[:held+n]
		if skipping {
			var ended bool
			if _, text, ended = bytes.Cut(text, []byte("\n")); ended {
				skipping, f.lineMatched = false, false
				f.line++
			}
		}
		if last {
			f.scan(text, false)
			break
		}
		end := lineStart(text)
		if end == 0 {
			end = f.matcher.lastCut(text)
		}
		switch {
		case end > 0:
			f.scan(text[:end], true)
			held = copy(buf, text[end:])
		case len(text) < len(buf):
			held = copy(buf, text)
		case len(buf) >= maxLine:
			f.longLines.add(path.Base(f.name))
			held, skipping = 0, true
		default:
			held, buf = len(buf), append(make([]byte, 0, 2*len(buf)), buf...)[:2*len(buf)]
		}
	}
	return nil
}

// lastCut returns the last place where a line can be split without changing
// what matches, or 0.
func (m *matcher) lastCut(line []byte) int {
	if m.cuts == nil {
		m.cuts = cutBytes(m.tree)
	}
	end := len(line)
	for end > 0 && !m.cuts[line[end-1]] {
		end--
	}
	return end
}

// cutBytes marks the ASCII bytes that no match holds, and after which the
// pattern cannot tell that the line was split.
func cutBytes(tree *syntax.Regexp) *[256]bool {
	cuts := new([256]bool)
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return cuts
	}
	for c := range rune(utf8.RuneSelf) {
		cuts[c] = c != '\r'
		for i := range program.Inst {
			switch inst := &program.Inst[i]; inst.Op {
			case syntax.InstEmptyWidth:
				cuts[c] = cuts[c] && syntax.EmptyOp(inst.Arg) == syntax.EmptyWordBoundary && !syntax.IsWordChar(c)
			case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
				cuts[c] = cuts[c] && !inst.MatchRune(c)
			default:
			}
		}
	}
	return cuts
}
