package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/glob"
	"github.com/mcprun/mcprun/plugins/git/internal/linediff"
	"github.com/mcprun/mcprun/plugins/git/internal/objects"
)

const (
	// maxResult is the size after which a patch or a log ends. No model reads that much.
	maxResult = 8 << 20
	// maxLines bounds one side of a diff, each line of which takes some 100 bytes to compare.
	maxLines = 500_000
)

// textOf returns a side's contents. ok is false if they are too large to compare.
func (r *repo) textOf(s side) (text string, ok bool, err error) {
	var data []byte
	switch {
	case !s.present():
	case s.mode == filemode.Submodule && s.modified:
		data = fmt.Appendf(nil, "Subproject commit %s-dirty\n", s.id)
	case s.mode == filemode.Submodule:
		data = fmt.Appendf(nil, "Subproject commit %s\n", s.id)
	case s.disk == nil:
		data, err = r.objects.ReadAs(plumbing.BlobObject, s.id)
	case s.disk.Size > maxHeld:
		return "", false, nil
	default:
		data, _, err = r.readWorkFile(s.name, s.disk, s.staged)
	}
	if errors.Is(err, objects.ErrTooLarge) {
		return "", false, nil
	}
	text = unsafe.String(unsafe.SliceData(data), len(data)) // which nobody changes
	return text, len(text) <= maxHeld && strings.Count(text, "\n") <= maxLines, err
}

// patch returns the visible changes as git diff shows them.
func (r *repo) patch(changes []change, context int, spec pathspec) (string, error) {
	changes, dropped := r.withoutHidden(r.findRenames(changes))
	// Only now, so that a rename from a hidden path is still known for one.
	all := len(changes)
	changes = slices.DeleteFunc(changes, func(c change) bool { return !spec.picks(c.name()) && (!c.old.present() || !spec.picks(c.old.name)) })
	if len(changes) == 0 && all > 0 {
		r.note("That path has no changes. The diff without it has %s.", count(all, "file"))
	}
	if dropped > 0 {
		r.note("The changes to %s are left out.", count(dropped, "hidden path"))
	}
	var out strings.Builder
	for i, c := range changes {
		if out.Len() > maxResult {
			r.note("The diff is cut at %d MiB, and leaves out %s, from %s on.", maxResult>>20, count(len(changes)-i, "file"), c.name())
			break
		}
		parts := []change{c}
		if c.conflict != 0 {
			fmt.Fprintf(&out, "* Unmerged path %s\n", c.name())
			if c.new.disk == nil || !c.old.present() {
				continue
			}
		} else if c.old.present() && c.new.present() && !c.old.sameKind(c.new) {
			parts = []change{{old: c.old}, {new: c.new}}
		}
		for _, part := range parts {
			if err := r.writeChange(&out, part, context); err != nil {
				return "", err
			}
		}
	}
	return out.String(), nil
}

func (r *repo) writeChange(out *strings.Builder, c change, context int) error {
	oldName := c.name()
	if c.old.present() {
		oldName = c.old.name
	}
	a, b := r.quote("a/"+oldName), r.quote("b/"+c.name())
	if c.old.same(c.new) && c.similarity == 0 && !c.new.modified {
		return nil
	}
	fmt.Fprintf(out, "diff --git %s %s\n", a, b)
	sameMode := ""
	switch {
	case !c.old.present():
		fmt.Fprintf(out, "new file mode %o\n", uint32(c.new.mode))
		a = "/dev/null"
	case !c.new.present():
		fmt.Fprintf(out, "deleted file mode %o\n", uint32(c.old.mode))
		b = "/dev/null"
	case c.old.mode != c.new.mode:
		fmt.Fprintf(out, "old mode %o\nnew mode %o\n", uint32(c.old.mode), uint32(c.new.mode))
	default:
		sameMode = fmt.Sprintf(" %o", uint32(c.new.mode))
	}
	if c.similarity > 0 {
		fmt.Fprintf(out, "similarity index %d%%\nrename from %s\nrename to %s\n", c.similarity*100/linediff.Identical, r.quote(oldName), r.quote(c.name()))
	}
	if c.old.id == c.new.id && !c.new.modified {
		return nil
	}
	if reason, err := r.whyNoContents(c); reason != "" || err != nil {
		out.WriteString(reason + "\n")
		return err
	}
	if c.old.id != c.new.id {
		fmt.Fprintf(out, "index %s..%s%s\n", r.objects.Short(c.old.id), r.objects.Short(c.new.id), sameMode)
	}
	return r.writeContents(out, c, a, b, context)
}

func (r *repo) whyNoContents(c change) (string, error) {
	for _, s := range []side{c.old, c.new} {
		if s.disk != nil && s.isFile() {
			if foreign := r.conversionOf(s.name).foreign; foreign != "" {
				return "Its contents are not compared, as only git itself can apply " + foreign + ".", nil
			}
		} else if secret, err := r.isSecret(s.id); secret || c.withheld || err != nil {
			return withheld, err
		}
	}
	return "", nil
}

func (r *repo) writeContents(out *strings.Builder, c change, a, b string, context int) error {
	old, oldFits, err := r.textOf(c.old)
	if err != nil {
		return err
	}
	new, newFits, err := r.textOf(c.new)
	if err != nil {
		return err
	}
	asText := r.attributesOf(c.name())["diff"]
	isBinary := func(s side, text string) bool {
		return s.isFile() && (asText == glob.Unset || asText != glob.Set && linediff.IsBinary(text))
	}
	switch {
	case isBinary(c.old, old) || isBinary(c.new, new):
		fmt.Fprintf(out, "Binary files %s and %s differ\n", a, b)
	case !oldFits || !newFits:
		fmt.Fprintf(out, "Files %s and %s differ, and are too large to compare: the limit is %d MiB or %d lines\n", a, b, maxHeld>>20, maxLines)
	case old != new:
		for _, line := range []string{"--- " + a, "+++ " + b} {
			if out.WriteString(line); strings.Contains(line[4:], " ") {
				out.WriteByte('\t') // or patch would take the rest for a date
			}
			out.WriteByte('\n')
		}
		linediff.WriteHunks(out, old, new, context)
	}
	return nil
}

// quote spells a path as git does. Letters beyond ASCII stay as they are unless
// core.quotePath is set, since a model has to read the name and pass it back.
func (r *repo) quote(name string) string {
	escapeHigh := r.config.flag("core.quotepath", false) || !utf8.ValidString(name)
	var out []byte
	for i := range len(name) {
		c := name[i]
		if at := strings.IndexByte("\a\b\t\n\v\f\r\"\\", c); at >= 0 {
			out = append(out, '\\', `abtnvfr"\`[at])
		} else if c < ' ' || c == 0x7f || c > 0x7f && escapeHigh {
			out = fmt.Appendf(out, `\%03o`, c)
		} else {
			out = append(out, c)
		}
	}
	if len(out) == len(name) {
		return name
	}
	return `"` + string(out) + `"`
}
