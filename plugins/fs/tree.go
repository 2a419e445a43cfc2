package main

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// maxListing stops a listing well before the instance's memory does.
const maxListing = 32 << 20

type treeArgs struct {
	Path           string   `json:"path" description:"The folder: absolute, or relative to the first granted folder."`
	Exclude        []string `json:"excludePatterns,omitempty" description:"Globs to leave out, such as **/*.log. A plain name is left out at any depth."`
	IncludeIgnored bool     `json:"includeIgnored,omitempty" description:"Include .git and what .gitignore files name."`
	Depth          int      `json:"depth,omitempty" minimum:"1" description:"The most levels to show: 1 is the folder's own entries. A folder at the last level has no children key."`
}

func directoryTree(_ context.Context, args treeArgs) (mcprun.Result, error) {
	exclude, err := anyGlob(args.Exclude, true)
	if err != nil {
		return mcprun.Result{}, err
	}
	tree := treeWriter{empty: true, levels: args.Depth}
	tree.WriteByte('[')
	w := walk{exclude: exclude, includeIgnored: args.IncludeIgnored, levels: args.Depth}
	if err := collect(&w, args.Path, &tree.Builder, tree.add); err != nil {
		return mcprun.Result{}, err
	}
	tree.closeTo(0)
	tree.closeList()
	return withNotes(tree.String(), w.notes()), nil
}

// collect runs a walk in which add writes to out.
func collect(w *walk, typed string, out *strings.Builder, add func(found)) error {
	root, err := resolve(typed)
	if err != nil {
		return err
	}
	w.visit = func(f found) bool {
		add(f)
		return out.Len() <= maxListing
	}
	if err := w.run(root); err != nil {
		return cannot("list", root, err)
	}
	if out.Len() > maxListing {
		return fmt.Errorf("the listing of %s passes %s: name a subfolder, or give excludePatterns", root, formatSize(maxListing))
	}
	return nil
}

// A treeWriter writes indented JSON as a walk goes, with no tree in memory.
type treeWriter struct {
	strings.Builder
	depth  int  // of the list of children that is open
	empty  bool // that list has no entry yet
	levels int  // as in the walk
}

// jsonEscaper is enough for what shown returns, which has no control characters.
var jsonEscaper = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(`\`, `\\`, `"`, `\"`) })

func (t *treeWriter) add(f found) {
	t.closeTo(f.depth)
	if !t.empty {
		t.WriteByte(',')
	}
	t.line(1, "{")
	t.line(2, `"name": "`+jsonEscaper().Replace(shown(f.Name))+`",`)
	if t.empty = f.Type == fs.ModeDir && f.depth+1 != t.levels; t.empty {
		t.line(2, `"type": "directory",`)
		t.line(2, `"children": [`)
		t.depth++
		return
	}
	if f.Type == fs.ModeDir {
		t.line(2, `"type": "directory"`)
	} else {
		t.line(2, `"type": "file"`)
	}
	t.line(1, "}")
}

func (t *treeWriter) closeTo(depth int) {
	for t.depth > depth {
		t.closeList()
		t.depth--
		t.line(1, "}")
	}
}

func (t *treeWriter) closeList() {
	if t.empty {
		t.WriteByte(']')
	} else {
		t.line(0, "]")
	}
	t.empty = false
}

func (t *treeWriter) line(indent int, text string) {
	t.WriteByte('\n')
	t.WriteString(strings.Repeat(" ", 4*t.depth+2*indent))
	t.WriteString(text)
}

type searchFilesArgs struct {
	Path           string   `json:"path" description:"The folder to search: absolute, or relative to the first granted folder."`
	Pattern        string   `json:"pattern" description:"A glob on the path below that folder: *.md matches only directly in it, **/*.md at any depth, **/*plan* part of a name."`
	Exclude        []string `json:"excludePatterns,omitempty" description:"Globs to leave out, such as **/node_modules."`
	IncludeIgnored bool     `json:"includeIgnored,omitempty" description:"Include .git and what .gitignore files name."`
}

func searchFiles(_ context.Context, args searchFilesArgs) (mcprun.Result, error) {
	match, err := compileGlob(args.Pattern)
	if err != nil {
		return mcprun.Result{}, err
	}
	exclude, err := anyGlob(args.Exclude, false)
	if err != nil {
		return mcprun.Result{}, err
	}
	var out strings.Builder
	w := walk{exclude: exclude, includeIgnored: args.IncludeIgnored}
	err = collect(&w, args.Path, &out, func(f found) {
		if match(f.relative) {
			out.WriteString(shown(f.path))
			out.WriteByte('\n')
		}
	})
	if out.Len() == 0 && err == nil {
		near := nearNames(walk{exclude: exclude, includeIgnored: args.IncludeIgnored}, args.Path, args.Pattern)
		return withNotes("No matches found", near+w.notes()), nil
	}
	return withNotes(strings.TrimSuffix(out.String(), "\n"), w.notes()), err
}
