package main

import (
	"fmt"
	"io/fs"
	"strings"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// A found is an entry that a walk has come to.
type found struct {
	mcprun.Entry
	path     string
	relative string // to where the walk began
	depth    int    // 0 directly in there
}

// A walk visits all that is under a folder, in order of name, each folder before
// its contents. It follows no links.
type walk struct {
	exclude        glob // may be nil
	includeIgnored bool
	levels         int // how deep to go, or 0 for all the way
	visit          func(found) (more bool)

	rootLength int
	ignored    omissions
	unreadable omissions
}

// omissions counts what a tool left out, and keeps a few names to show.
type omissions struct {
	count int
	some  []string
}

func (o *omissions) add(name string) {
	const shownNames = 3
	if o.count++; o.count <= shownNames {
		o.some = append(o.some, shown(name))
	}
}

// note fills a sentence in with the number and the names, or returns "" for none.
func (o *omissions) note(sentence, noun string) string {
	if o.count == 0 {
		return ""
	}
	names := strings.Join(o.some, ", ")
	if o.count > len(o.some) {
		names += ", …"
	}
	return fmt.Sprintf(sentence+"\n", plural(o.count, noun), names)
}

func (w *walk) run(root string) error {
	entries, err := mcprun.ReadDir(root)
	if err != nil {
		return err
	}
	var rules ignoreRules
	if !w.includeIgnored {
		rules = rulesAbove(root)
	}
	w.rootLength = len(strings.TrimSuffix(root, "/")) + 1
	w.folder(root, entries, rules, 0)
	return nil
}

func (w *walk) folder(dir string, entries []mcprun.Entry, rules ignoreRules, depth int) (more bool) {
	if !w.includeIgnored {
		rules = rules.enter(dir, entries)
	}
	prefix := strings.TrimSuffix(dir, "/") + "/"
	for _, entry := range entries {
		f := found{Entry: entry, path: prefix + entry.Name, depth: depth}
		f.relative = f.path[w.rootLength:]
		switch {
		case w.exclude != nil && w.exclude(f.relative):
		case !w.includeIgnored && (entry.Name == ".git" || rules.ignore(f.path, entry.Type == fs.ModeDir)):
			w.ignored.add(f.relative)
		case !w.visit(f):
			return false
		case entry.Type == fs.ModeDir && depth+1 != w.levels:
			children, err := mcprun.ReadDir(f.path)
			if err != nil {
				w.unreadable.add(f.relative)
			} else if !w.folder(f.path, children, rules, depth+1) {
				return false
			}
		}
	}
	return true
}

// notes says what the walk left out, a line for each reason.
func (w *walk) notes() string {
	return w.ignored.note("Skipped %s that git ignores (%s). Set includeIgnored to include them.", "path") +
		w.unreadable.note("Skipped %s that could not be read (%s).", "path")
}

// withNotes keeps notes in a block of their own, so that the answer still parses.
func withNotes(answer, notes string) mcprun.Result {
	result := mcprun.Result{Content: []mcprun.Content{mcprun.Text(answer)}}
	if notes != "" {
		result.Content = append(result.Content, mcprun.Text(strings.TrimSuffix(notes, "\n")))
	}
	return result
}
