package main

import (
	"fmt"
	"regexp/syntax"
	"unicode/utf8"
)

// A counter counts the matches in a line exactly as package regexp finds them, but
// does not learn where they begin. Like a filter, it is a deterministic automaton
// that is built as the text demands it.
type counter struct {
	program *syntax.Prog
	states  map[string]*countState
	// starts are the states at the start of a line, after a word's character, and after any other.
	starts [3]*countState
	// room is how many more states, and moves beyond ASCII, may be made.
	room int
}

// A countState is how far the attempts at a match have come.
type countState struct {
	// threads are the instructions that they have reached, the preferred one first.
	threads []uint32
	// before is the last character, or one like it; -1 at the start of the line.
	before rune
	// seeking is set until there is a match. After that, none may begin later.
	seeking bool

	ascii [utf8.RuneSelf]countMove
	other map[rune]countMove // -1 is the end of the line
}

// A countMove is what a character does to a state. Its zero value is not yet known.
type countMove struct {
	// next is nil if no better match can follow.
	next *countState
	// matched says that a match ends before the character, and empty that it also begins there.
	known, matched, empty bool
}

func newCounter(program *syntax.Prog) *counter {
	c := &counter{program: program, states: map[string]*countState{}, room: maxStates}
	for i, before := range []rune{-1, 'a', ' '} {
		c.starts[i] = c.intern(nil, before, true)
	}
	return c
}

// count reports whether line has a match, and how many are not empty. It is not ok
// for a pattern that needs too many states.
func (c *counter) count(line []byte) (matched bool, occurrences int, ok bool) {
	for from := 0; from <= len(line); {
		state := c.starts[2]
		if from == 0 {
			state = c.starts[0]
		} else if syntax.IsWordChar(rune(line[from-1])) {
			state = c.starts[1]
		}
		next, empty := -1, false // where to go on after the best match so far
		for i := from; state != nil; {
			var move countMove
			size := 1
			if i < len(line) && line[i] < utf8.RuneSelf {
				move = state.ascii[line[i]]
			}
			if !move.known {
				if move, size = c.learn(state, line[i:]); !move.known {
					return false, 0, false
				}
			}
			if move.empty {
				next, empty = i+size, true
			} else if move.matched {
				next, empty = i, false
			}
			state, i = move.next, i+size
		}
		if next < 0 {
			break
		}
		if from, matched = next, true; !empty {
			occurrences++
		}
	}
	return matched, occurrences, true
}

// learn returns the move for the first character of rest, and that character's size.
func (c *counter) learn(s *countState, rest []byte) (move countMove, size int) {
	r, size := utf8.DecodeRune(rest)
	if size == 0 {
		r, size = -1, 1
	}
	if move = s.other[r]; move.known || c.room <= 0 {
		return move, size
	}
	if move = c.step(s, r); 0 <= r && r < utf8.RuneSelf {
		s.ascii[r] = move
	} else if s.other[r] = move; len(s.other)%64 == 0 {
		c.room-- // so many moves weigh as much as a state
	}
	return move, size
}

func (c *counter) step(s *countState, r rune) (move countMove) {
	context, seen := syntax.EmptyOpContext(s.before, r), make([]bool, len(c.program.Inst))
	var next []uint32
	var follow func(pc uint32)
	follow = func(pc uint32) {
		if seen[pc] || move.matched { // a match ends every attempt that is less preferred
			return
		}
		seen[pc] = true
		switch inst := &c.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			move.matched = true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			follow(inst.Out)
			follow(inst.Arg)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				follow(inst.Out)
			}
		case syntax.InstCapture, syntax.InstNop:
			follow(inst.Out)
		default:
			if r >= 0 && inst.MatchRune(r) {
				next = append(next, inst.Out)
			}
		}
	}
	for _, pc := range s.threads {
		follow(pc)
	}
	if s.seeking && !move.matched {
		follow(uint32(c.program.Start))
		move.empty = move.matched
	}
	if seeking := s.seeking && !move.matched; r >= 0 && (seeking || len(next) > 0) {
		before := ' '
		if syntax.IsWordChar(r) {
			before = 'a'
		}
		move.next = c.intern(next, before, seeking)
	}
	move.known = true
	return move
}

func (c *counter) intern(threads []uint32, before rune, seeking bool) *countState {
	key := fmt.Sprint(threads, before, seeking)
	if c.states[key] == nil {
		c.states[key] = &countState{threads: threads, before: before, seeking: seeking, other: map[rune]countMove{}}
		c.room--
	}
	return c.states[key]
}
