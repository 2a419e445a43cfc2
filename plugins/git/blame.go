package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/index"
	"github.com/mcprun/mcprun/plugins/git/internal/linediff"
)

type blameArgs struct {
	inRepo
	Path      string `json:"path" description:"The file."`
	Revision  string `json:"revision,omitempty" description:"A commit, branch or tag. The default is the file as it is now."`
	StartLine int    `json:"start_line,omitempty" minimum:"1" description:"The first line to show, counted from 1."`
	EndLine   int    `json:"end_line,omitempty" minimum:"1" description:"The last line to show."`
}

// A suspect is a version of the file that has some of the lines, and may have them from a parent.
type suspect struct {
	commit id // zero for the work tree
	file   side
	lines  []trace
}

// A trace says where a line of the result is in a suspect.
type trace struct{ final, here int }

// An inquiry hands lines from commits to their parents, until each is new in one.
type inquiry struct {
	queue
	pending map[id][]*suspect
	blamed  []*suspect // for each line of the result
}

func blame(r *repo, in blameArgs) (string, error) {
	first, parents, err := r.firstSuspect(in)
	if err != nil {
		return "", err
	}
	text, err := r.linesText(first.file)
	if err != nil {
		return "", err
	} else if linediff.IsBinary(text) {
		return "", fmt.Errorf("%s is a binary file, which has no lines", first.file.name)
	}
	lines := linediff.Lines(text)
	start, end := max(in.StartLine, 1)-1, min(cmp.Or(in.EndLine, len(lines)), len(lines))
	if start >= end && in.StartLine > 0 {
		return "", fmt.Errorf("there are no such lines: %s has %s", first.file.name, count(len(lines), "line"))
	}
	for i := start; i < end; i++ {
		first.lines = append(first.lines, trace{i, i})
	}
	q := inquiry{queue{repo: r}, map[id][]*suspect{}, make([]*suspect, len(lines))}
	for err = q.examine(first, parents); err == nil && q.Len() > 0; {
		n := q.next()
		suspects := q.pending[n.id]
		delete(q.pending, n.id)
		for i := 0; i < len(suspects) && err == nil; i++ {
			err = q.examine(suspects[i], n.parents)
		}
	}
	if err != nil {
		return "", err
	}
	return r.formatBlame(first.file.name, lines[start:end], q.blamed[start:end], start+1)
}

func (r *repo) firstSuspect(in blameArgs) (s *suspect, parents []id, err error) {
	name, err := r.inside(in.Path)
	if err == nil {
		err = r.mustSee(name)
	}
	s = new(suspect)
	if err == nil {
		s.commit, err = r.commitAt(cmp.Or(in.Revision, "HEAD"))
	}
	if err == nil {
		s.file, err = r.fileAt(s.commit, name)
	}
	if err != nil {
		return nil, nil, err
	}
	if in.Revision == "" && r.root != "" {
		x, err := r.readIndex()
		if err != nil {
			return nil, nil, err
		}
		e, now := index.Find(x.Entries, name), r.lstat(name)
		if (e != nil || s.file.present()) && now != nil && !now.Type.IsDir() && r.conversionOf(name).foreign == "" {
			s.file = side{name: name, mode: r.modeOf(now, sideOf(e).mode), disk: now, staged: sideOf(e).id}
			s.file.id, err = r.hashFile(name, now, s.file.staged)
			return &suspect{file: s.file}, append([]id{s.commit}, r.mergeHeads()...), err
		}
	}
	if !s.file.present() || s.file.mode == filemode.Submodule {
		return nil, nil, fmt.Errorf("there is no file %s in %s", in.Path, cmp.Or(in.Revision, "HEAD"))
	}
	if secret, err := r.isSecret(s.file.id); secret || err != nil {
		return nil, nil, cmp.Or(err, errors.New(name+": "+withheld))
	}
	n, err := r.node(s.commit)
	if err != nil {
		return nil, nil, err
	}
	return s, n.parents, nil
}

func (r *repo) linesText(s side) (string, error) {
	text, fits, err := r.textOf(s)
	if err == nil && !fits {
		err = fmt.Errorf("%s is too large to compare: the limit is %d MiB or %d lines", s.name, maxHeld>>20, maxLines)
	}
	return text, err
}

// examine passes on the lines that a parent had too, and blames s for the rest.
func (q *inquiry) examine(s *suspect, parents []id) (err error) {
	earlier := make([]side, len(parents))
	for _, renames := range []bool{false, true} {
		for i, parent := range parents {
			if !renames {
				earlier[i], err = q.fileAt(parent, s.file.name)
			} else if !earlier[i].present() {
				earlier[i], err = q.renamedFrom(parent, s.file, s.commit)
			}
			if err != nil {
				return err
			} else if earlier[i].id == s.file.id {
				return q.handOn(parent, earlier[i], s.lines)
			}
		}
	}
	text, err := q.linesText(s.file)
	for i, file := range earlier {
		if err != nil || len(s.lines) == 0 || !file.sameKind(s.file) {
			continue
		}
		var old string
		if old, err = q.linesText(file); err == nil {
			err = q.handOn(parents[i], file, s.takeUnchanged(linediff.BareEdits(old, text)))
		}
	}
	for _, line := range s.lines {
		q.blamed[line.final] = s
	}
	return err
}

// takeUnchanged removes the lines that no edit made, and returns them at their old places.
func (s *suspect) takeUnchanged(edits []linediff.Edit) (unchanged []trace) {
	slices.SortFunc(s.lines, func(a, b trace) int { return a.here - b.here })
	var changed []trace
	shift := 0
	for _, line := range s.lines {
		for len(edits) > 0 && edits[0].NewEnd <= line.here {
			shift, edits = edits[0].OldEnd-edits[0].NewEnd, edits[1:]
		}
		if len(edits) > 0 && edits[0].New <= line.here {
			changed = append(changed, line)
		} else {
			unchanged = append(unchanged, trace{line.final, line.here + shift})
		}
	}
	s.lines = changed
	return unchanged
}

func (q *inquiry) handOn(commit id, file side, lines []trace) error {
	if len(lines) == 0 {
		return nil
	}
	waiting := q.pending[commit]
	if at := slices.IndexFunc(waiting, func(s *suspect) bool { return s.file.name == file.name }); at >= 0 {
		waiting[at].lines = append(waiting[at].lines, lines...)
		return nil
	} else if q.pending[commit] = append(waiting, &suspect{commit, file, lines}); len(waiting) > 0 {
		return nil
	}
	return q.add(commit)
}

// formatBlame lays lines out as git blame does. A "^" marks a commit with no parent.
func (r *repo) formatBlame(name string, lines []string, blamed []*suspect, firstNumber int) (string, error) {
	type label struct{ hash, author, date string }
	labels := map[id]label{{}: {id{}.String(), "Not Committed Yet", now().Format(isoDate)}}
	hashWidth, nameWidth, authorWidth, renamed := 0, 0, 0, false
	for i, s := range blamed {
		if i > 0 && s == blamed[i-1] {
			continue
		} else if _, known := labels[s.commit]; !known {
			c, err := r.objects.Commit(s.commit)
			if err != nil {
				return "", err
			}
			l := label{s.commit.String(), c.Author.Name, c.Author.Time().Format(isoDate)}
			if len(c.Parents) == 0 || r.shallow[s.commit] {
				l.hash = "^" + l.hash
			}
			labels[s.commit] = l
		}
		hashWidth, authorWidth = max(hashWidth, len(r.objects.Short(s.commit))+1), max(authorWidth, utf8.RuneCountInString(labels[s.commit].author))
		nameWidth, renamed = max(nameWidth, len(s.file.name)), renamed || s.file.name != name
	}
	var out strings.Builder
	numberWidth := len(strconv.Itoa(firstNumber + len(lines) - 1))
	for i, s := range blamed {
		if out.Len() > maxResult {
			r.note("The result is cut at %d MiB. For more, set start_line to %d.", maxResult>>20, firstNumber+i)
			break
		}
		l := labels[s.commit]
		if out.WriteString(l.hash[:hashWidth]); renamed {
			out.WriteString(" " + s.file.name + strings.Repeat(" ", nameWidth-len(s.file.name)))
		}
		fmt.Fprintf(&out, " (%-*s %s %*d) %s\n", authorWidth, l.author, l.date, numberWidth, firstNumber+i, strings.TrimSuffix(lines[i], "\n"))
	}
	return out.String(), nil
}
