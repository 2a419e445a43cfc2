package console

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/manage/consent"
)

const (
	// maxTasks are remembered. A further one cancels the oldest.
	maxTasks = 32
	// A form waits this long for its task to end or to ask, before it shows the task at work.
	// A brief one seldom needs a page of its own, so it is given longer.
	settleTime, briefTime = 300 * time.Millisecond, 10 * time.Second
)

// A job is an operation of internal/manage, to run as the command line would. It shows and
// asks the same things, and an answer goes to the very operation that showed them.
type job struct {
	title string
	// back is the page to return to.
	back string
	// brief returns there at once if the job asks nothing. done, if set, is then said in
	// place of what the operation printed.
	brief bool
	done  string
	run   func(context.Context, *manage.Manager) error
}

// tasks holds the latest tasks. The zero value is ready.
type tasks struct {
	mu      sync.Mutex
	all     []*task
	running sync.WaitGroup
}

func (ts *tasks) add(t *task) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.all = append(ts.all, t); len(ts.all) > maxTasks {
		oldest := max(slices.IndexFunc(ts.all, func(t *task) bool { return t.state().Done }), 0)
		ts.all[oldest].cancel()
		ts.all = slices.Delete(ts.all, oldest, oldest+1)
	}
}

func (ts *tasks) find(match func(*task) bool) *task {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if i := slices.IndexFunc(ts.all, match); i >= 0 {
		return ts.all[i]
	}
	return nil
}

func (ts *tasks) byID(id string) *task { return ts.find(func(t *task) bool { return t.id == id }) }

// working reports whether a task is at work, as against ended or waiting for the user.
func (ts *tasks) working() bool {
	return ts.find(func(t *task) bool { return t.state().Working() }) != nil
}

func (ts *tasks) await(limit time.Duration) {
	ended := make(chan struct{})
	go func() {
		ts.running.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(limit):
	}
}

// A notice is what a brief task said.
type notice struct{ Lines, Warnings []string }

func (ts *tasks) notice(id string) *notice {
	t := ts.byID(id)
	if t == nil {
		return nil
	}
	n := new(notice)
	for _, b := range t.state().Blocks {
		switch b.Kind {
		case "warning":
			n.Warnings = append(n.Warnings, b.Text)
		case "text":
			n.Lines = append(n.Lines, b.Text)
		}
	}
	if t.done != "" {
		n.Lines = []string{t.done}
	}
	return n
}

// start runs a job, and sends the browser to what comes of it.
func (s *site) start(w http.ResponseWriter, r *http.Request, j job) {
	ctx, cancel := context.WithCancel(s.ctx)
	t, m := &task{job: j, id: rand.Text(), cancel: cancel, paused: make(chan struct{}, 1)}, s.manager(r)
	m.UI = t
	s.tasks.add(t)
	s.tasks.running.Go(func() {
		defer cancel()
		t.end(runSafely(ctx, j, m))
	})
	wait := settleTime
	if j.brief {
		wait = briefTime
	}
	switch state := t.settle(wait); {
	case !j.brief || !state.Done:
		http.Redirect(w, r, "/tasks/"+t.id, http.StatusSeeOther)
	case state.Err != nil:
		refuse(w, state.Err)
	default:
		http.Redirect(w, r, link(j.back, "notice", t.id), http.StatusSeeOther)
	}
}

// runSafely makes a bug cost one task, and not the server that the console may be part of.
func runSafely(ctx context.Context, j job, m *manage.Manager) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("mcprun failed: %v", cause)
		}
	}()
	if err = j.run(ctx, m); errors.Is(err, context.Canceled) {
		return errCancelled
	}
	return err
}

var errCancelled = errors.New("it was cancelled")

// Declined reports whether the task ended at the user's own wish.
func (p progress) Declined() bool {
	return errors.Is(p.Err, consent.ErrDeclined) || errors.Is(p.Err, errCancelled)
}

func (s *site) taskRoutes(mux *http.ServeMux) {
	errGone := fmt.Errorf("%w: that task is over", errNoPage)
	mux.Handle("GET /tasks/{id}", s.show("", func(r *http.Request) (page, error) {
		t := s.tasks.byID(r.PathValue("id"))
		if t == nil {
			return page{}, errGone
		}
		return page{t.title, "task", struct {
			ID, Title, Back string
			progress
		}{t.id, t.title, t.back, t.state()}}, nil
	}))
	mux.HandleFunc("POST /tasks/{id}", func(w http.ResponseWriter, r *http.Request) {
		t := s.tasks.byID(r.PathValue("id"))
		if t == nil {
			refuse(w, errGone)
			return
		}
		if r.Form.Has("cancel") {
			t.drain()
			t.cancel()
		} else if !t.reply(r.FormValue("question"), r.PostFormValue("answer")) {
			refuse(w, errors.New("that question has been answered already. Reload the page to see what came of it"))
			return
		}
		t.settle(settleTime)
		http.Redirect(w, r, "/tasks/"+t.id, http.StatusSeeOther)
	})
}
