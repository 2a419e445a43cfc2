package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/state/journal"
)

const (
	// A change's page shows this many files, and this many lines of their diffs together.
	// Many more would make a browser slow, and `mcprun changes --diff` has them all.
	maxFilesShown, maxLinesShown = 200, 5000
)

func (s *site) changeRoutes(mux *http.ServeMux) {
	mux.Handle("GET /changes", s.show("/changes", s.withJournal(changesPage)))
	mux.Handle("GET /changes/{id}", s.show("/changes", s.withJournal(changePage)))
	mux.HandleFunc("POST /changes/{id}", s.undo)
}

func (s *site) withJournal(load func(*journal.Journal, *http.Request) (page, error)) func(*http.Request) (page, error) {
	return func(r *http.Request) (page, error) {
		j, err := s.manager(r).Journal()
		if err != nil {
			return page{}, err
		}
		defer j.Close()
		p, err := load(j, r)
		if errors.Is(err, journal.ErrNoEntry) {
			err = fmt.Errorf("%w: that change is no longer kept", errNoPage)
		}
		return p, err
	}
}

func changesPage(j *journal.Journal, r *http.Request) (page, error) {
	before := r.FormValue("before")
	entries, err := j.List(journal.Query{Before: before, Limit: pageRows + 1})
	data := struct {
		Entries       []*journal.Entry
		Older, Newest string
		Off           bool
	}{Entries: entries, Off: j.Off()}
	if before != "" {
		data.Newest = "/changes"
	}
	if len(entries) > pageRows {
		data.Entries, data.Older = entries[:pageRows], link("/changes", "before", entries[pageRows-1].ID)
	}
	return page{"Changes", "changes", data}, err
}

// A changeView is one entry of the journal, with what stands in the way of undoing it.
type changeView struct {
	*journal.Entry
	Shown []fileDiff
	// Cut is set if not every file or line is shown.
	Cut  bool
	Plan *journal.Plan
	// Unplanned is why there is no Plan.
	Unplanned error
}

type fileDiff struct {
	journal.Diff
	Lines diff
}

func changePage(j *journal.Journal, r *http.Request) (page, error) {
	entry, err := j.Entry(r.PathValue("id"))
	if err != nil {
		return page{}, err
	}
	shown := map[journal.Path]bool{}
	for _, f := range entry.Files[:min(len(entry.Files), maxFilesShown)] {
		shown[f.Path] = true
	}
	diffs, err := j.Diffs(entry.ID, &journal.Screen{Shows: func(f journal.File) bool { return shown[f.Path] }})
	v, room := changeView{Entry: entry, Cut: len(entry.Files) > maxFilesShown}, maxLinesShown
	for _, d := range diffs {
		lines := unified(d.Text)
		if len(lines) > room {
			lines, v.Cut = lines[:room], true
		}
		v.Shown, room = append(v.Shown, fileDiff{d, lines}), room-len(lines)
	}
	if entry.UndoneBy == "" {
		v.Plan, v.Unplanned = j.Plan([]string{entry.ID}, journal.Options{})
	}
	return page{"A change", "change", v}, err
}

// undo asks nothing, since the page has shown the change and an undo can be undone.
// To overwrite later work, it names that work and asks.
func (s *site) undo(w http.ResponseWriter, r *http.Request) {
	o := manage.UndoOptions{ID: r.PathValue("id"), Force: r.Form.Has("force"), Yes: !r.Form.Has("force")}
	s.start(w, r, job{title: "Undo", back: "/changes/" + url.PathEscape(o.ID), brief: true, run: func(ctx context.Context, m *manage.Manager) error {
		plan, err := m.Undo(ctx, o)
		if errors.Is(err, journal.ErrConflict) {
			return fmt.Errorf("%w. Load this change again to see what", journal.ErrConflict)
		} else if err == nil && len(plan.Conflicts) > 0 {
			m.UI.Printf("%s", plan.Outcome())
		} else if err == nil {
			m.UI.Printf("Undone. Everything is as it was before that change.")
		}
		return err
	}})
}
