package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/dustin/go-humanize"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

const (
	// maxDiffed is the largest file that is compared line by line.
	maxDiffed = 4 << 20
	// maxDiffs bounds the contents that are compared for one entry.
	maxDiffs = 64 << 20
)

// A Diff shows what became of one file. Its text is the file's, and not safe for a terminal.
type Diff struct {
	File
	// Text is a unified diff, or "".
	Text string `json:"diff,omitempty"`
	// Note says what Text does not, such as "binary, 2 MiB to 3 MiB".
	Note string `json:"note,omitempty"`
}

// Heading is the file's phrase with the note.
func (d Diff) Heading() string {
	if d.Note == "" {
		return d.String()
	}
	return d.String() + " (" + d.Note + ")"
}

// A Screen limits what diffs show.
type Screen struct {
	// Shows picks the files to compare. The others are left out.
	Shows func(File) bool
	// Filter rewrites both texts before they are compared.
	Filter func(string) string
}

// Diffs returns a diff for each file of an entry. screen may be nil.
func (j *Journal) Diffs(id string, screen *Screen) (diffs []Diff, err error) {
	err = j.EachDiffs([]string{id}, screen, func(_ *Entry, found []Diff) error {
		diffs = found
		return nil
	})
	return diffs, err
}

// EachDiffs is Diffs for many entries in turn. It reads the index once.
func (j *Journal) EachDiffs(ids []string, screen *Screen, visit func(*Entry, []Diff) error) error {
	c, err := j.catalog()
	if err != nil {
		return err
	}
	at := c.positions()
	for _, id := range ids {
		i, known := at[id]
		if !known {
			if i, err = c.find(id); err != nil {
				return err
			}
		}
		rec, err := c.load(c.rows[i])
		if err == nil {
			err = visit(&rec.Entry, rec.diffs(cmp.Or(screen, new(Screen))))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (rec *record) diffs(screen *Screen) []Diff {
	diffs, left := []Diff{}, int64(maxDiffs)
	for _, out := range rec.ending.Outcomes {
		if screen.Shows != nil && !screen.Shows(out.File) {
			continue
		}
		d, notes := Diff{File: out.File}, attributeNotes(out)
		before, after := regularOrNil(out.Before), regularOrNil(out.After)
		if out.Before != nil && (before != nil || after != nil) || out.Action == Created && after != nil {
			var err error
			if d.Text, err = rec.compareContents(out, screen, &left); err != nil {
				notes = append(notes, err.Error()+", "+sizes(before, after))
			}
		}
		d.Note = strings.Join(notes, "; ")
		diffs = append(diffs, d)
	}
	return diffs
}

func regularOrNil(s *state) *state {
	if s == nil || !s.Mode.IsRegular() {
		return nil
	}
	return s
}

func attributeNotes(out outcome) (notes []string) {
	if was := out.Before; was != nil && was.Mode&fs.ModeSymlink != 0 {
		notes = append(notes, "was a link to "+string(was.Target))
	}
	if now := out.After; now != nil && now.Mode&fs.ModeSymlink != 0 {
		notes = append(notes, "a link to "+string(now.Target))
	} else if was := out.Before; now != nil && was != nil && !now.Unknown && was.Mode.Type() == now.Mode.Type() && was.Mode != now.Mode {
		notes = append(notes, fmt.Sprintf("mode %03o to %03o", was.Mode.Perm(), now.Mode.Perm()))
	}
	return notes
}

func sizes(states ...*state) string {
	var words []string
	for _, s := range states {
		if s != nil && !s.Unknown {
			words = append(words, humanize.IBytes(uint64(s.Size)))
		}
	}
	return cmp.Or(strings.Join(words, " to "), "of unknown size")
}

var (
	errBinary   = errors.New("binary")
	errTooLarge = errors.New("too large to compare")
	errNotKept  = errors.New("not all of its contents were kept")
)

func (rec *record) compareContents(out outcome, screen *Screen, left *int64) (string, error) {
	before, after := regularOrNil(out.Before), regularOrNil(out.After)
	oldName, newName := string(cmp.Or(out.From, out.Path)), string(out.Path)
	// Of a file that only grew, the journal has the size that it had, and what was added.
	if before != nil && after != nil && before.Kept == nil && before.Size > 0 && !after.Unknown && !rec.Partial && after.Size >= before.Size {
		if after.Size == before.Size {
			return "", nil
		} else if after.Kept == nil || after.Kept.Offset != before.Size {
			return "", errors.New("appended to")
		}
		tail := *after.Kept
		oldName += fmt.Sprintf("\t(after its first %d bytes)", tail.Offset)
		tail.Offset = 0
		before, after = new(state), &state{Size: tail.Size, Kept: &tail}
	}
	var texts [2]string
	for i, s := range []*state{before, after} {
		if s == nil {
			continue
		} else if *left -= min(s.Size, maxDiffed); s.Size > maxDiffed || *left < 0 {
			return "", errTooLarge
		}
		data, err := rec.contentsOf(s, out)
		if err != nil {
			return "", err
		}
		// A byte order mark stays in UTF-8, where a change to it is worth showing.
		if texts[i] = string(data); !isText(data) {
			if texts[i], err = textfile.Decode(data); err != nil || strings.ContainsRune(texts[i], 0) {
				return "", errBinary
			}
		}
		if screen.Filter != nil {
			texts[i] = screen.Filter(texts[i])
		}
	}
	if before == nil {
		oldName = "/dev/null"
	} else if after == nil {
		newName = "/dev/null"
	}
	oneLine := strings.NewReplacer("\n", `\n`, "\r", `\r`)
	return udiff.ToUnified(oneLine.Replace(oldName), oneLine.Replace(newName), texts[0], udiff.Lines(texts[0], texts[1]), udiff.DefaultContextLines)
}

// contentsOf finds a file's contents: in this entry, in a later one that
// replaced them, or in the file itself.
func (rec *record) contentsOf(s *state, out outcome) ([]byte, error) {
	switch k := s.Kept; {
	case s.Unknown:
		return nil, errors.New("also changed by another program")
	case s.Size == 0:
		return nil, nil
	case k != nil && k.Offset == 0 && k.Size >= s.Size:
		data, err := kept{*k, rec.base}.read()
		return data[:min(int64(len(data)), s.Size)], err
	case s.Sum == "":
		return nil, errNotKept
	}
	if data, err := (kept{extent{Sum: s.Sum, Size: s.Size}, rec.base}).read(); err == nil {
		return data, nil
	}
	if info := look(out.Root, out.Path); info != nil && info.Mode().IsRegular() && info.Size() == s.Size {
		if file, err := openSame(string(out.Path), info); err == nil {
			defer file.Close()
			if data, _ := io.ReadAll(io.LimitReader(file, s.Size)); sumOfBytes(data) == s.Sum {
				return data, nil
			}
		}
	}
	return nil, errNotKept
}
