package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// format is the version of the file. The reference format has no mark, so a
// file without one is version 1, and a later version must put one on a line.
const format = 1

// Growing a long list of records is the slowest thing that a guest does here,
// so lists start at about their size.
const (
	typicalLine = 64  // bytes in a short record
	headroom    = 256 // records that a session adds
)

// encode gives JSON as JavaScript writes it, with <, > and & left alone.
func encode(v any, indent string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(v) // strings and lists of them cannot fail
	return strings.TrimSuffix(out.String(), "\n")
}

func newEntityRecord(e Entity) entityRecord {
	if e.Observations == nil {
		e.Observations = []string{}
	}
	return entityRecord{Entity: e, line: `{"type":"entity",` + encode(e, "")[1:]}
}

func newRelationRecord(r Relation) relationRecord {
	return relationRecord{r, `{"type":"relation",` + encode(r, "")[1:]}
}

// decodeText undoes what an editor or a shell's redirection may have done to
// the file, and reports whether it is plain UTF-8 that can be appended to.
// The text may share data's memory, so data must not change afterwards.
func decodeText(data []byte) (text string, plain bool) {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), bytes.HasPrefix(data, []byte("{\x00")):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), bytes.HasPrefix(data, []byte("\x00{")):
		order = binary.BigEndian
	default:
		return unsafe.String(unsafe.SliceData(data), len(data)), true
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units)), false
}

// parseGraph reads the file's text. A line that it cannot use is kept.
func parseGraph(text string) (*graph, error) {
	lines, relations := splitLines(text)
	g := &graph{entities: make([]entityRecord, 0, len(lines)-relations+headroom), relations: make([]relationRecord, 0, relations+headroom)}
	var plain plainScanner
	rescuer := rescuer{lines: lines}
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if line == "" {
			continue
		}
		if e, ok := plain.entity(line); ok {
			g.entities = append(g.entities, entityRecord{Entity: e, line: line})
		} else if r, ok := plain.relation(line); ok {
			g.relations = append(g.relations, relationRecord{r, line})
		} else {
			number, pieces := i+1, []string{line}
			if !strings.HasPrefix(line, recordStart) || !json.Valid([]byte(line)) {
				pieces, i = rescuer.rescue(i)
				g.irregular = g.irregular || len(pieces) != 1 || pieces[0] != line
			}
			for _, piece := range pieces {
				if err := g.parseLine(piece, number); err != nil {
					return nil, err
				}
			}
		}
	}
	return g, nil
}

// splitLines returns the trimmed lines, and about how many are relations.
func splitLines(text string) (lines []string, relations int) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	lines = make([]string, 0, len(text)/typicalLine)
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		if at := len(`{"type":"`); len(line) > at && line[at] == 'r' {
			relations++
		}
		lines = append(lines, line)
	}
	return lines, relations
}

func (g *graph) parseLine(line string, number int) error {
	var item struct {
		Type   string
		Format int
		Entity
		Relation
	}
	err := json.Unmarshal([]byte(line), &item)
	item.Type = strings.ToLower(strings.TrimSpace(item.Type))
	misnamed := item.Type != "entity" && item.EntityType != "" || item.Type != "relation" && item.RelationType != ""
	switch {
	case item.Format > format:
		return fmt.Errorf("%s is in format %d, and this version reads up to %d: update mcprun; the file was not changed", fileName, item.Format, format)
	case err != nil, item.Type == "", misnamed, !utf8.ValidString(line):
		g.kept, g.damaged = append(g.kept, line), append(g.damaged, number)
	case item.Type == "entity":
		if item.Observations == nil {
			item.Observations = []string{}
		}
		g.entities = append(g.entities, entityRecord{Entity: item.Entity, line: line})
	case item.Type == "relation":
		g.relations = append(g.relations, relationRecord{item.Relation, line})
	default:
		g.kept = append(g.kept, line)
	}
	return nil
}

// A plainScanner reads lines laid out exactly as they are written, without
// copying their text. That is nearly all of them, and ten times faster than
// encoding/json, which takes the rest.
type plainScanner struct {
	rest         string
	ok           bool
	observations []string // backs many entities' lists
}

func (s *plainScanner) entity(line string) (e Entity, ok bool) {
	s.rest, s.ok = line, true
	e.Name = s.text(`{"type":"entity","name":"`)
	e.EntityType = s.text(`,"entityType":"`)
	s.expect(`,"observations":[`)
	if s.observations = s.observations[len(s.observations):]; cap(s.observations) < 16 {
		s.observations = make([]string, 0, 4096)
	}
	for opening := `"`; s.ok && s.rest != "]}"; opening = `,"` {
		s.observations = append(s.observations, s.text(opening))
	}
	e.Observations = slices.Clip(s.observations)
	return e, s.ok
}

func (s *plainScanner) relation(line string) (r Relation, ok bool) {
	s.rest, s.ok = line, true
	r.From = s.text(`{"type":"relation","from":"`)
	r.To = s.text(`,"to":"`)
	r.RelationType = s.text(`,"relationType":"`)
	return r, s.ok && s.rest == "}"
}

func (s *plainScanner) expect(literal string) {
	if s.ok {
		s.rest, s.ok = strings.CutPrefix(s.rest, literal)
	}
}

// text reads opening, then a string without escapes and its closing quote.
func (s *plainScanner) text(opening string) string {
	if s.expect(opening); !s.ok {
		return ""
	}
	rest, seen := s.rest, byte(0)
	for i := range len(rest) {
		c := rest[i]
		if c == '"' {
			s.rest, s.ok = rest[i+1:], seen < utf8.RuneSelf || utf8.ValidString(rest[:i])
			return rest[:i]
		}
		if c == '\\' || c < ' ' {
			break
		}
		seen |= c
	}
	s.ok = false
	return ""
}
