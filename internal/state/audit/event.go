package audit

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/base/term"
)

// An Event is the stored form of an entry that is a change of state.
type Event struct {
	Format int       `json:"format"`
	Time   time.Time `json:"time"`
	Act
	Project string `json:"project,omitempty"`
	Plugin  string `json:"plugin,omitempty"`
	Digest  string `json:"digest,omitempty"`
	Change  string `json:"change,omitempty"`
	Link
}

// An Act is what an entry has in place of a call.
type Act struct {
	// Event is a word such as "install", "grant" or "undo".
	Event string `json:"event,omitempty"`
	// By is the way in which the user did it: "command", "console" or "server".
	By string `json:"by,omitempty"`
	// Details are for people, and hold no secret and no setting's value.
	Details []string `json:"details,omitempty"`
}

// A Link is what Append adds to every entry.
type Link struct {
	User    string `json:"user,omitempty"`
	Machine string `json:"machine,omitempty"`
	// Seq counts the home's entries from 1, and Prev is the SHA-256 of the line before, with its end.
	Seq  uint64 `json:"seq,omitempty"`
	Prev string `json:"prev,omitempty"`
}

// Stored returns e as it is written: an event has none of a call's fields.
func (e *Entry) Stored() any {
	if e.Event == "" {
		return e
	}
	return &Event{e.Format, e.Time, e.Act, e.Project, e.Plugin, e.Digest, e.Change, e.Link}
}

var whoAndWhere = sync.OnceValues(func() (string, string) {
	machine, _ := os.Hostname()
	if account, err := user.Current(); err == nil {
		return account.Username, machine
	}
	return strconv.Itoa(os.Getuid()), machine
})

// Observe, if set before anything is logged, is shown each entry, even one that could not be written.
var Observe func(*Entry)

var warnOnce sync.Once

// Record appends an entry about what has already happened, and which a full disk or a
// read-only home must therefore not undo. It warns once if it cannot.
func (a *Log) Record(entry Entry) {
	if entry.Time.IsZero() {
		entry.Time = time.Now().UTC().Truncate(time.Millisecond)
	}
	if err := a.append(&entry); err != nil {
		warnOnce.Do(func() {
			fmt.Fprintf(os.Stderr, "mcprun: calls are not being logged, nor are changes: %s\n", term.Clean(err.Error()))
		})
	}
	if Observe != nil {
		Observe(&entry)
	}
}
