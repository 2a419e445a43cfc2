package main

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"strings"
)

const fileName = "memory.jsonl"

// A file is the graph on disk, with a copy in memory for as long as nobody
// else changes it.
type file struct {
	path string

	graph      *graph
	loaded     fs.FileInfo // nil if there was no file
	appendable bool
	unended    bool // whether the last line lacks its line break
}

// load returns the current graph.
func (f *file) load() (*graph, error) {
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		*f = file{path: f.path, graph: &graph{}, appendable: true}
		return f.graph, nil
	} else if err != nil {
		return nil, err
	}
	if f.graph != nil && f.loaded != nil && info.Size() == f.loaded.Size() && info.ModTime().Equal(f.loaded.ModTime()) {
		return f.graph, nil
	}
	f.graph = nil
	// Nearly all that loading allocates stays alive, so collecting is wasted time.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	data, err := os.ReadFile(f.path)
	if err != nil {
		return nil, err
	}
	text, plain := decodeText(data)
	plain = plain && (strings.Contains(text, "\n") || !strings.Contains(text, "\r")) // bare CRs would not mix with LFs
	f.loaded, f.appendable, f.unended = info, plain, text != "" && !strings.HasSuffix(text, "\n")
	f.graph, err = parseGraph(text)
	return f.graph, err
}

// save puts the graph's changes on disk before it returns, and reports whether
// there were any. If it fails, the next load starts from the file again.
func (f *file) save() (changed bool, err error) {
	g := f.graph
	switch {
	case !g.edited && len(g.appended) == 0:
		return false, nil
	case g.edited || g.irregular || !f.appendable:
		err = f.rewrite()
	default:
		err = f.append()
	}
	if err == nil {
		f.loaded, err = os.Stat(f.path)
	}
	if err != nil {
		f.graph = nil
		return false, fmt.Errorf("cannot save the memory: %w", err)
	}
	g.appended, g.edited, g.irregular, f.appendable, f.unended = nil, false, false, true, false
	return true, nil
}

// append is for new entities and relations, which cost the same however large
// the graph is. Earlier lines are never at risk.
func (f *file) append() error {
	out, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	text := strings.Join(f.graph.appended, "\n") + "\n"
	if f.unended {
		text = "\n" + text
	}
	if _, err = out.WriteString(text); err != nil {
		var size int64
		if f.loaded != nil {
			size = f.loaded.Size()
		}
		_ = out.Truncate(size) // leave no half of a line on a full disk
	}
	return errors.Join(err, out.Sync(), out.Close())
}

// rewrite replaces the file in one rename. The host runs one call at a time
// across all processes, so a fixed temporary name is safe and leaves no litter.
func (f *file) rewrite() error {
	temporary := f.path + ".tmp"
	out, err := os.OpenFile(temporary, os.O_WRONLY|os.O_TRUNC|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(out, 1<<20)
	f.graph.writeTo(buffered)
	if err = errors.Join(buffered.Flush(), out.Sync(), out.Close()); err == nil {
		err = os.Rename(temporary, f.path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

// writeTo writes every line. Those that could not be read go first, where the
// user finds them; out keeps any error for Flush.
func (g *graph) writeTo(out *bufio.Writer) {
	write := func(line string) {
		_, _ = out.WriteString(line)
		_ = out.WriteByte('\n')
	}
	for _, line := range g.kept {
		write(line)
	}
	if head, err := parseGraph(strings.Join(g.kept, "\n")); err == nil {
		g.damaged = head.damaged
	}
	for i := range g.entities {
		e := &g.entities[i]
		if e.line == "" {
			e.line = newEntityRecord(e.Entity).line
		}
		write(e.line)
	}
	for i := range g.relations {
		write(g.relations[i].line)
	}
}
