package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcprun/mcprun/internal/state/audit"
)

// A ledger makes the calls that write, and checks after each round that the
// disk holds what the servers acknowledged.
type ledger struct {
	*fixture
	tally *tally

	// dir and entity are the round's own. All its edits go to one file, and all
	// its observations to one entity, so that the servers contend for them.
	dir, entity string

	mu     sync.Mutex
	writes []*write

	audit *audit.Reader
	// reachedPlugin counts the answered calls that the audit log must have.
	reachedPlugin atomic.Int64
	logged        int64
}

// A write puts text in the file at path.
type write struct {
	path, text string
	// whole is set if text is all of the file.
	whole bool
	// before is what a file that is written whole held, if it was there.
	before string
	// If it is neither acknowledged nor undone, it may be there or not.
	acknowledged, undone bool
}

const endMark = "END"

func newLedger(f *fixture, t *tally) *ledger {
	return &ledger{fixture: f, tally: t, audit: audit.Open(f.home.Dir).Reader()}
}

func (l *ledger) shared() string { return filepath.Join(l.dir, "shared.txt") }

// open starts a round.
func (l *ledger) open(round int) {
	l.entity = fmt.Sprint("round-", round)
	l.dir = filepath.Join(l.files, l.entity)
	l.tally.note(errors.Join(
		os.Mkdir(l.dir, 0o777),
		os.WriteFile(l.shared(), []byte(endMark), 0o666),
		l.command("call", "memory_create_entities", "--args", newEntity(l.entity)),
	))
}

func newEntity(name string) string {
	return `{"entities": [{"name": "` + name + `", "entityType": "soak", "observations": []}]}`
}

// expect returns the judge of the call that makes w.
func (l *ledger) expect(w *write, success judge) judge {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writes = append(l.writes, w)
	return func(a answer) error {
		err := success(a)
		w.acknowledged = err == nil
		return err
	}
}

func token(n int) string { return fmt.Sprintf("(%d)", n) }

// file returns a write of a whole file. One in three replaces a file that is there.
func (l *ledger) file(n int) *write {
	w := &write{path: filepath.Join(l.dir, fmt.Sprint(n, ".txt")), text: strings.Repeat(token(n), 1+n%2000), whole: true}
	if n%3 == 0 {
		w.before = fmt.Sprint("before ", n)
		l.tally.note(os.WriteFile(w.path, []byte(w.before), 0o666))
	}
	return w
}

func (l *ledger) writeFile(w *write) call {
	return tool("fs_write_file", object{"path": w.path, "content": w.text}, l.expect(w, says("")))
}

func (l *ledger) edit(n int) *write { return &write{path: l.shared(), text: token(n)} }

func (l *ledger) editFile(w *write) call {
	edit := object{"oldText": endMark, "newText": w.text + "\n" + endMark}
	return tool("fs_edit_file", object{"path": w.path, "edits": []object{edit}}, l.expect(w, says("")))
}

func (l *ledger) addEntity(n int) call {
	entity := object{"name": token(n), "entityType": "call", "observations": []string{}}
	return tool("memory_create_entities", object{"entities": []object{entity}}, l.expect(&write{path: l.graph, text: token(n)}, says("")))
}

func (l *ledger) addObservation(n int) call {
	observation := object{"entityName": l.entity, "contents": []string{token(n)}}
	return tool("memory_add_observations", object{"observations": []object{observation}}, l.expect(&write{path: l.graph, text: token(n)}, says("")))
}

// settle checks the round's writes, and has a server forget them, so that the
// data do not grow and whatever does is a leak.
func (l *ledger) settle(s *server) {
	names := []string{l.entity}
	for _, w := range l.writes {
		l.tally.note(w.check())
		if w.acknowledged {
			l.tally.add("writes: acknowledged and checked")
		} else if w.undone {
			l.tally.add("writes: undone and checked")
		}
		if w.path == l.graph {
			names = append(names, w.text)
		}
	}
	l.writes = nil
	forget := tool("memory_delete_entities", object{"entityNames": names}, says(""))
	a, err := s.ask(forget.request)
	l.tally.note(errors.Join(err, forget.judge(a), l.checkAudit()))
	_ = os.RemoveAll(l.dir) // A cancelled write may just be ending in there.
}

// check reports a write that is lost, torn, made twice or not wholly undone.
func (w *write) check() error {
	data, err := os.ReadFile(w.path)
	asBefore := string(data) == w.before && (err == nil) == (w.before != "")
	switch count := strings.Count(string(data), w.text); {
	case w.whole && !asBefore && string(data) != w.text:
		return fmt.Errorf("%s is torn or gone: it has %d bytes of %d", w.path, len(data), len(w.text))
	case count > 0 && w.undone:
		return fmt.Errorf("%s still has %.20s, which was undone", w.path, w.text)
	case count > 1:
		return fmt.Errorf("%s has %.20s %d times", w.path, w.text, count)
	case count == 0 && w.acknowledged:
		return fmt.Errorf("%s has lost %.20s", w.path, w.text)
	}
	return nil
}

func (l *ledger) checkAudit() error {
	err := l.audit.Read(func(e *audit.Entry) error {
		if e.Outcome != audit.OutcomeCancelled {
			l.logged++
		}
		return nil
	})
	if answered := l.reachedPlugin.Load(); err == nil && (l.logged < answered || l.audit.Damaged > 0) {
		err = fmt.Errorf("the audit log has %d entries and %d damaged lines for %d answered calls", l.logged, l.audit.Damaged, answered)
	}
	return err
}
