package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/state/store"
)

const (
	// answerTime ends a question before the 60 seconds after which hosts give up on a call.
	answerTime = 50 * time.Second
	// maxQuestions keeps a model's burst of calls from burying the user in tabs.
	maxQuestions = 4
)

// A question is a call that needs the user's word.
type question struct {
	store.Approval
	// answer is nil unless the call is still waiting, in this process.
	answer chan store.Choice
}

// Live reports whether the call will go on as soon as it has its answer.
func (q *question) Live() bool { return q.answer != nil }

// questions holds the live ones. The zero value is ready.
type questions struct {
	mu   sync.Mutex
	open []*question
}

func (qs *questions) list() []*question {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return slices.Clone(qs.open)
}

func (qs *questions) add(q *question) bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if len(qs.open) >= maxQuestions {
		return false
	}
	qs.open = append(qs.open, q)
	return true
}

// take removes the first question that matches, so that it gets one answer at most.
func (qs *questions) take(match func(*question) bool) *question {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	i := slices.IndexFunc(qs.open, match)
	if i < 0 {
		return nil
	}
	q := qs.open[i]
	qs.open = slices.Delete(qs.open, i, i+1)
	return q
}

// Ask shows a question in the user's browser, and waits for the answer.
func (c *Console) Ask(ctx context.Context, key string, asked store.Question) (store.Choice, error) {
	s, err := c.running()
	if err != nil {
		return store.Deny, err
	}
	q := &question{store.Approval{Key: key, Question: asked}, make(chan store.Choice, 1)}
	if !s.questions.add(q) {
		return store.Deny, errors.New("other questions are still open")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, answerTime, errors.New("no answer came in time"))
	defer cancel()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	go func() { // A tab that is open already may answer first.
		if err := c.show(ctx, s, "/approvals/"+key); errors.Is(err, errNoBrowser) {
			fail(fmt.Errorf("%w to ask", err))
		}
	}()
	select {
	case choice := <-q.answer:
		return choice, nil
	case <-ctx.Done():
	}
	if s.questions.take(func(other *question) bool { return other == q }) == nil {
		return <-q.answer, nil // the user has been told that it was taken
	}
	return store.Deny, context.Cause(ctx)
}

// waiting returns the live questions, and then those that any server has left in the store.
func (s *site) waiting() []*question {
	all := s.questions.list()
	for _, a := range s.base.Waiting() {
		if !slices.ContainsFunc(all, func(q *question) bool { return q.Key == a.Key }) {
			all = append(all, &question{Approval: *a})
		}
	}
	return all
}

func (s *site) approvalRoutes(mux *http.ServeMux) {
	mux.Handle("GET /approvals", s.show("/approvals", func(*http.Request) (page, error) {
		return page{"Approvals", "approvals", s.waiting()}, nil
	}))
	mux.Handle("GET /approvals/{key}", s.show("/approvals", func(r *http.Request) (page, error) {
		found := lists.Filter(s.waiting(), func(q *question) bool { return q.Key == r.PathValue("key") })
		if len(found) == 0 {
			return page{"No longer open", "approval-gone", nil}, nil
		}
		return page{"mcprun asks", "approval", found[0]}, nil
	}))
	mux.HandleFunc("POST /approvals/{key}", s.answer)
}

// answer is bound to what was shown by the key, which is a digest of the exact call.
func (s *site) answer(w http.ResponseWriter, r *http.Request) {
	key, choice := r.PathValue("key"), store.Choice(r.PostFormValue("choice"))
	live := s.questions.take(func(q *question) bool { return q.Key == key && q.Offers(choice) })
	outcome := struct{ Denied, Live bool }{choice == store.Deny, live != nil}
	if live != nil {
		// The same call may have been left in the store earlier. It has its answer now.
		_ = s.base.Answer(key, store.Deny)
		live.answer <- choice
	} else if err := s.base.Answer(key, choice); errors.Is(err, manage.ErrNotWaiting) {
		http.Redirect(w, r, "/approvals/"+key, http.StatusSeeOther)
		return
	} else if err != nil {
		refuse(w, err)
		return
	}
	s.show("/approvals", func(*http.Request) (page, error) { return page{"Answered", "approval-answered", outcome}, nil }).ServeHTTP(w, r)
}
