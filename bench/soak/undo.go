package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// changesListed is how many of its newest changes a server is asked for. They fit one page.
const changesListed = 80

var (
	listedChange = regexp.MustCompile(`(?m)^(\w+) \w+, at .*((?:\n  .*)*)`)
	wayBack      = regexp.MustCompile(`mcprun undo (\w+)\s*$`)
)

// undone has c, which makes w, followed by what a model does to take it back:
// it lists the server's changes, reads the diff of one, and undoes that.
func undone(c call, w *write) call {
	c.then = func(answer) *call {
		list := tool("mcprun_changes", object{"limit": changesListed}, w.isListed)
		list.then = func(a answer) *call {
			id := w.newestChange(a.text)
			if id == "" {
				return nil
			}
			diff := tool("mcprun_changes", object{"id": id}, says(filepath.Base(w.path)))
			diff.then = func(a answer) *call {
				// The newest edit of the shared file may be another call's.
				if !w.whole && !strings.Contains(a.text, "\n+"+w.text) {
					return nil
				}
				w.acknowledged = false // until the answer, it may be there or not
				undo := tool("mcprun_undo", object{"id": id}, w.judgeUndo)
				return &undo
			}
			return &diff
		}
		return &list
	}
	return c
}

// newestChange returns the ID of the first entry in a list that names w's file, or "".
func (w *write) newestChange(list string) string {
	for _, entry := range listedChange.FindAllStringSubmatch(list, -1) {
		if strings.Contains(entry[2], w.path) {
			return entry[1]
		}
	}
	return ""
}

// isListed excuses a full list, since a slow client can fall that far behind.
func (w *write) isListed(a answer) error {
	return want("a change to "+filepath.Base(w.path), func(a answer) bool {
		return w.newestChange(a.text) != "" || len(listedChange.FindAllString(a.text, -1)) == changesListed
	})(a)
}

// judgeUndo accepts a conflict only in a file that other calls change too.
func (w *write) judgeUndo(a answer) error {
	w.acknowledged, w.undone = a.failed, !a.failed
	if a.failed && !w.whole {
		return fails("conflict")(a)
	}
	return says("Undid ")(a)
}

// The plugin "notebook" is a second memory. One of its entities is always there.
// The other is undone and redone from the command line, under servers that hold the graph.
const keptEntity, undoneEntity = "always", "on and off"

func (f *fixture) installNotebook() {
	f.home.MustRun("install", "memory", "--as", "notebook", "--yes")
	for _, name := range []string{keptEntity, undoneEntity} {
		f.home.MustRun("call", "notebook_create_entities", "--args", newEntity(name))
	}
}

// undoByCommand takes back the last change to the notebook, which after the
// first time is an undo itself.
func (f *fixture) undoByCommand() error {
	output, err := f.output(append([]string{"undo", "--yes"}, f.lastUndo...)...)
	if err != nil {
		return err
	}
	match := wayBack.FindStringSubmatch(output)
	if match == nil {
		return fmt.Errorf("undo gave no way back:\n%s", output)
	}
	f.lastUndo = match[1:]
	return nil
}

func (s *soak) readNotebook(int) call {
	graph := func(redone bool) judge {
		return want(fmt.Sprint("the notebook, with its second entity: ", redone), func(a answer) bool {
			return strings.Contains(a.text, keptEntity) && strings.Contains(a.text, undoneEntity) == redone
		})
	}
	return tool("notebook_read_graph", nil, s.redone.expect(graph(true), graph(false)))
}
