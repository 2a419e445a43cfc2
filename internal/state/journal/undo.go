package journal

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcprun/mcprun/internal/base/storagelock"
)

// ErrConflict is the error of an undo that changed nothing because of its plan's conflicts.
var ErrConflict = errors.New("something has changed since, so nothing was undone")

// A Gate holds an undo to a grant. [hostfuncs.Files] is one.
type Gate interface {
	Judge(path string, write bool) error
	JudgeMove(from, to string) error
}

// Options are those of one undo. The zero value is the user's own.
type Options struct {
	// Force goes ahead despite conflicts that are not firm. What it overwrites is kept.
	Force bool
	// Gate, if set, must allow every change.
	Gate Gate
	// By is who undoes.
	By Call
	// Unkept is asked if what the undo overwrites cannot be kept. With none, the undo stops there.
	Unkept Unkept
}

// A Conflict is a path that is not as an entry left it.
type Conflict struct {
	Path Path `json:"path"`
	// Reason completes a sentence that starts with the path.
	Reason string `json:"reason"`
	// Firm is set if force does not help, as when a link is in the way.
	Firm    bool `json:"firm,omitempty"`
	Storage bool `json:"storage,omitempty"`
	// Stays is set if a forced undo leaves the path as it is.
	Stays bool `json:"stays,omitempty"`
}

// A Plan is what an undo would do, or has done.
type Plan struct {
	// ID is that of the undo's own entry, once it has one.
	ID string `json:"id,omitempty"`
	// Entries are taken back in this order. They have all their files.
	Entries   []*Entry   `json:"entries"`
	Conflicts []Conflict `json:"conflicts"`

	records []*record
	// attempts are earlier undos of them that were interrupted, newest first.
	attempts []*record
	actions  []action
}

// Blocked reports whether the conflicts keep the undo from starting.
func (p *Plan) Blocked(force bool) bool {
	return slices.ContainsFunc(p.Conflicts, func(c Conflict) bool { return c.Firm || !force })
}

// Outcome is a sentence for an undo that has ended. It names what was not put back.
func (p *Plan) Outcome() string {
	left := slices.DeleteFunc(slices.Clone(p.Conflicts), func(c Conflict) bool { return !c.Stays })
	switch len(left) {
	case 0:
		return "Undone."
	case 1:
		return fmt.Sprintf("Undone in part: %q stays as it is.", left[0].Path)
	}
	return fmt.Sprintf("Undone in part: %q and %d more stay as they are.", left[0].Path, len(left)-1)
}

// Plan finds what it takes to undo the entries with these IDs. It changes nothing.
func (j *Journal) Plan(ids []string, o Options) (*Plan, error) {
	p, err := j.choose(ids)
	if err == nil {
		err = p.rehearse(o.Gate)
	}
	return p, err
}

// choose loads the entries, and all that has to go with them.
func (j *Journal) choose(ids []string) (*Plan, error) {
	c, err := j.catalog()
	if err != nil {
		return nil, err
	}
	chosen, err := c.choose(ids)
	if err != nil {
		return nil, err
	}
	attempts := map[string]bool{}
	for _, undo := range c.unfinished {
		if !chosen[undo.ID] && slices.ContainsFunc(undo.Undoes, func(id string) bool { return chosen[id] }) {
			for _, id := range undo.Undoes {
				chosen[id] = true
			}
			for _, id := range append(undo.Resumes, undo.ID) {
				attempts[id] = true
			}
		}
	}
	p := &Plan{Entries: []*Entry{}, Conflicts: []Conflict{}}
	for _, r := range c.rows {
		if !chosen[r.id] && !attempts[r.id] {
			continue
		}
		rec, err := c.load(r)
		if err != nil {
			return nil, err
		} else if attempts[r.id] {
			p.attempts = append(p.attempts, rec)
			continue
		}
		p.records, p.Entries = append(p.records, rec), append(p.Entries, &rec.Entry)
		for _, id := range rec.Resumes { // which are older, and so still to come
			chosen[id] = true
		}
	}
	return p, nil
}

// choose returns the set of the whole IDs.
func (c *catalog) choose(ids []string) (map[string]bool, error) {
	at, chosen := c.positions(), map[string]bool{}
	for _, id := range ids {
		if _, known := at[id]; !known {
			i, err := c.find(id)
			if err != nil {
				return nil, err
			}
			id = c.rows[i].id
		}
		for c.resumedBy[id] != "" {
			id = c.resumedBy[id]
		}
		if by := c.undoneBy[id]; by != "" {
			return nil, fmt.Errorf("%s has been undone already; to bring it back, undo %s", id, by)
		}
		chosen[id] = true
	}
	return chosen, nil
}

// rehearse fills in the conflicts and the actions.
func (p *Plan) rehearse(gate Gate) error {
	all := slices.Concat(p.attempts, p.records)
	slices.SortStableFunc(all, func(a, b *record) int { return b.Time.Compare(a.Time) })
	if err := mayChangeAll(gate, all); err != nil {
		return err
	}
	w := newRewinding(gate)
	for _, rec := range all {
		w.compare(rec)
		w.rewind(rec, math.MaxInt)
	}
	p.Conflicts, p.actions = append(p.Conflicts, w.conflicts...), w.actions
	if len(p.attempts) == 0 || w.denial != nil {
		return w.denial
	}
	// Nothing that the attempts did needs to be done again.
	w, left := newRewinding(gate), p.progress()
	for _, rec := range p.records {
		count, begun := left[rec.ID]
		if !begun {
			count = math.MaxInt
		}
		w.rewind(rec, count)
	}
	p.actions = w.actions
	return w.denial
}

// mayChangeAll comes before any look at the disk, so that no conflict tells of a hidden path.
func mayChangeAll(gate Gate, records []*record) error {
	for _, rec := range records {
		for _, s := range rec.steps {
			for _, path := range []Path{s.Path, s.From} {
				if gate == nil || path == "" {
					continue
				} else if err := gate.Judge(string(path), true); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// progress returns how many reversals are left of each entry that an attempt got to.
func (p *Plan) progress() map[string]int {
	left := map[string]int{}
	for _, attempt := range slices.Backward(p.attempts) {
		var last *position
		for _, s := range attempt.steps {
			if s.Reverses != nil {
				last = s.Reverses
			}
		}
		if last == nil {
			continue
		}
		for _, id := range attempt.Undoes[:max(slices.Index(attempt.Undoes, last.ID), 0)] {
			left[id] = 0
		}
		if left[last.ID] = last.Index; last.Again {
			left[last.ID]++
		}
	}
	return left
}

// lockRetry is the wait before asking again for the turn of another undo.
const lockRetry = 10 * time.Millisecond

// Undo takes back the entries with these IDs, and returns its plan even with an
// error. If it is interrupted, the same Undo goes on from there.
func (j *Journal) Undo(ctx context.Context, ids []string, o Options) (*Plan, error) {
	if j.Off() {
		// What was kept before may still be undone, and an undo needs its own entry.
		j = j.With(Limits{math.MaxInt64 / 2, j.limits.Keep})
	}
	lock := flock.New(filepath.Join(j.dir, "undo.lock"))
	defer lock.Close()
	_, errLock := lock.TryLockContext(ctx, lockRetry)
	p, err := j.choose(ids)
	if err != nil {
		return nil, err
	} else if errLock != nil {
		return p, fmt.Errorf("cannot write the journal: %w", errLock)
	}
	// A plugin's call may be under way, and its instances must learn of the change.
	for _, dir := range p.storages() {
		turn, err := storagelock.Take(ctx, dir)
		if err != nil {
			return p, err
		}
		defer turn.Release(true)
	}
	if err := p.rehearse(o.Gate); err != nil {
		return p, err
	} else if p.Blocked(o.Force) {
		return p, ErrConflict
	}
	return p, j.apply(ctx, p, o)
}

func (p *Plan) storages() (dirs []string) {
	for _, rec := range p.records {
		for _, s := range rec.steps {
			if s.Storage && !slices.Contains(dirs, string(s.Root)) {
				dirs = append(dirs, string(s.Root))
			}
		}
	}
	return dirs
}
