package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"
)

// minPrefix is the least of an ID that has to be typed.
const minPrefix = 4

// ErrNoEntry is wrapped by the error for an ID that the journal does not have.
var ErrNoEntry = errors.New("no such change")

// A Query picks entries. The zero Query picks all.
type Query struct {
	Plugin string
	Since  time.Time
	// Before is the ID of the last entry of the previous page.
	Before string
	// Pending picks only calls that have not been undone.
	Pending bool
	// Match, if set, must hold too.
	Match func(*Entry) bool
	// Limit is the most to return, or 0.
	Limit int
}

// A catalog is the journal's rows at one moment, newest first.
type catalog struct {
	rows []row
	// undoneBy has the undo that stands against each entry, and resumedBy the one
	// that took over from an interrupted undo.
	undoneBy, resumedBy map[string]string
	// unfinished has the interrupted undos that nothing has resumed or undone.
	unfinished []*Entry
}

func (j *Journal) catalog() (*catalog, error) {
	c := &catalog{undoneBy: map[string]string{}, resumedBy: map[string]string{}}
	if err := j.checkFormat(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	_ = j.locked(func(*ledger) error { return nil }) // which sweeps, if that is due and the home can be written
	for _, base := range j.allSegments() {
		rows, end := readIndex(c.rows, base)
		if j.repair(base, end) {
			rows, _ = readIndex(c.rows, base)
		}
		c.rows = rows
	}
	oldest := time.Now().Add(-j.limits.Keep).UnixNano()
	c.rows = slices.DeleteFunc(c.rows, func(r row) bool { return r.time < oldest })
	slices.Reverse(c.rows) // which nearly sorts them
	slices.SortStableFunc(c.rows, func(a, b row) int { return cmp.Compare(b.time, a.time) })
	for _, r := range c.rows {
		if r.undo {
			c.takeIn(c.decode(r))
		}
	}
	return c, nil
}

// takeIn applies an undo, after all later ones.
func (c *catalog) takeIn(undo *Entry) {
	if undo == nil {
		return
	}
	for _, id := range undo.Resumes {
		c.resumedBy[id] = cmp.Or(c.resumedBy[id], undo.ID)
	}
	switch {
	case undo.UndoneBy != "" || c.resumedBy[undo.ID] != "":
	case undo.Interrupted:
		c.unfinished = append(c.unfinished, undo)
	default:
		for _, id := range undo.Undoes {
			c.undoneBy[id] = cmp.Or(c.undoneBy[id], undo.ID)
		}
	}
}

// decode returns nil for a row that is damaged.
func (c *catalog) decode(r row) *Entry {
	e := new(Entry)
	if json.Unmarshal(r.text, e) != nil || e.ID != r.id {
		return nil
	}
	e.UndoneBy = c.undoneBy[e.ID]
	return e
}

// List returns the entries that q picks, newest first. A call is listed once it has ended.
func (j *Journal) List(q Query) ([]*Entry, error) {
	c, err := j.catalog()
	if err != nil {
		return nil, err
	}
	rows := c.rows
	if q.Before != "" {
		at := slices.IndexFunc(rows, func(r row) bool { return r.id == q.Before })
		if rows = rows[at+1:]; at < 0 {
			rows = nil // it has expired, and so has all that is older
		}
	}
	entries := []*Entry{}
	for _, r := range rows {
		if q.Limit > 0 && len(entries) == q.Limit || time.Unix(0, r.time).Before(q.Since) {
			break
		} else if c.resumedBy[r.id] != "" || q.Pending && (r.undo || c.undoneBy[r.id] != "") {
			continue
		}
		if e := c.decode(r); e != nil && (q.Plugin == "" || e.Plugin == q.Plugin) && (q.Match == nil || q.Match(e)) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// positions returns the index of each row, by its ID.
func (c *catalog) positions() map[string]int {
	at := make(map[string]int, len(c.rows))
	for i, r := range c.rows {
		at[r.id] = i
	}
	return at
}

// find returns the index of the row that has an ID, or the only one that starts so.
func (c *catalog) find(id string) (found int, err error) {
	id, found = strings.ToLower(strings.TrimSpace(id)), -1
	for i, r := range c.rows {
		if len(id) < minPrefix || !strings.HasPrefix(r.id, id) {
			continue
		} else if found >= 0 {
			return 0, fmt.Errorf("the IDs of several changes start with %s: give more of it", id)
		}
		found = i
	}
	if found < 0 {
		return 0, fmt.Errorf("%w: %.40q is not in the journal, or has expired", ErrNoEntry, id)
	}
	return found, nil
}

// load reads all of an entry.
func (c *catalog) load(r row) (*record, error) {
	log, err := os.Open(r.base + logEnding)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	rec, err := readRecord(log, r.base, r.start)
	if err != nil {
		return nil, err
	}
	if rec.ending == nil { // a power cut took it, so nothing is known of what the call left
		rec.steps = append(rec.steps, rec.lostDeletions()...)
		rec.ending = rec.end(func(string, *item) *state { return &state{Unknown: true} })
	}
	rec.Time, rec.UndoneBy = time.Unix(0, r.time), c.undoneBy[r.id]
	rec.complete(rec.ending, len(rec.ending.Outcomes))
	return rec, nil
}

func (j *Journal) record(id string) (*record, error) {
	c, err := j.catalog()
	if err != nil {
		return nil, err
	}
	i, err := c.find(id)
	if err != nil {
		return nil, err
	}
	return c.load(c.rows[i])
}

// Entry returns the entry that has an ID, or the start of one, with all its files.
func (j *Journal) Entry(id string) (*Entry, error) {
	rec, err := j.record(id)
	if err != nil {
		return nil, err
	}
	return &rec.Entry, nil
}
