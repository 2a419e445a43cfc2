//go:build wasip1

package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/mcprun/mcprun/plugins/data/scratch"
	"github.com/mcprun/mcprun/plugins/data/snapshot"
	"github.com/mcprun/mcprun/plugins/data/summary"
	"github.com/mcprun/mcprun/plugins/data/table"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// A call is what one try at a tool call leaves for the next.
type call struct {
	options table.Options
	// loaded has the text files and sheets that have been read, and kept the files that they need.
	loaded map[string]*table.Table
	kept   scratch.Space
	// copies says that databases are copied before they are read.
	copies bool
	// plain says that the query runs as it was written.
	plain    bool
	encoding string
}

// A session is one try, with a SQLite of its own.
type session struct {
	*call
	conn      *sqlite3.Conn
	space     scratch.Space
	databases []database
	texts     []*textTable
	schemas   map[string]bool
	cleanups  []func()
	// trusted is set while a statement of our own runs.
	trusted bool
	// aside says that another session has the heap, and this one only lists tables.
	aside bool
	// failure is the first error of a file, of which SQLite keeps only a code.
	failure error
	// indexed counts the rows in the indexes of text tables.
	indexed int
}

// current is the session that is running.
var current *session

// errAgain asks for another try, after a change to the call.
var errAgain = errors.New("the files keep changing while they are read")

func newCall(h hints, seconds float64) (*call, error) {
	timer.reset(seconds)
	options, err := h.options()
	return &call{options: options, loaded: map[string]*table.Table{}, kept: scratch.Space{Dir: mcprun.StorageDir()}}, err
}

// run tries work until it has seen one consistent state of the files.
func (c *call) run(work func(*session) (string, error)) (string, error) {
	const mostTries, pause, patience = 40, 25 * time.Millisecond, 15 * time.Second
	for try := 1; ; try++ {
		out, err := c.try(work)
		switch {
		case try == mostTries || err == nil || timer.Err() != nil:
			return out, err
		case errors.Is(err, snapshot.ErrChanged) || errors.Is(err, snapshot.ErrJournal):
			if c.copies && time.Since(timer.start) > patience {
				return "", err
			}
			c.copies = true
			time.Sleep(pause)
		case errors.Is(err, summary.ErrOverflow) && !c.plain:
			c.plain = true
		case !errors.Is(err, errAgain):
			return "", err
		}
	}
}

func (c *call) try(work func(*session) (string, error)) (out string, err error) {
	s := &session{call: c, space: scratch.Space{Dir: c.kept.Dir}, schemas: map[string]bool{}}
	current = s
	defer s.close()
	out, err = s.recovering(work)
	if err != nil {
		err = cmp.Or(s.failure, timer.Err(), err)
	}
	// A torn state can look like damage, so this comes before any error.
	for _, d := range s.databases {
		if err := d.Verify(); err != nil {
			return "", cannotRead(d.path, err)
		}
	}
	for _, t := range s.texts {
		if t.surprised {
			return "", cmp.Or(t.surveyAll(), errAgain)
		}
	}
	return out, err
}

// recovering turns the library's panics, which leave the connection useless, into errors.
func (s *session) recovering(work func(*session) (string, error)) (out string, err error) {
	defer func() {
		if p := recover(); p != nil && strings.Contains(fmt.Sprint(p), "out of memory") {
			err = fmt.Errorf("the query needs more than the %d MiB that SQLite has: build smaller values, as with group_concat, or select fewer columns", heapSize>>20)
		} else if p != nil {
			err = fmt.Errorf("SQLite failed, perhaps on a damaged file: %v", p)
		}
	}()
	return work(s)
}

// fail returns err, and keeps it if it is the first.
func (s *session) fail(err error) error {
	s.failure = cmp.Or(s.failure, err)
	return err
}

func (s *session) close() {
	for _, cleanup := range s.cleanups {
		cleanup()
	}
	s.space.Close()
	current = nil
}
