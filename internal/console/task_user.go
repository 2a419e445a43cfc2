package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/manage/consent"
)

// A task is a job that has been started. It is that job's consent.User.
type task struct {
	job
	id     string
	cancel context.CancelFunc
	// paused gets a value when the task asks or ends.
	paused chan struct{}

	mu  sync.Mutex
	now progress
}

// progress is what a task has shown so far, and what it waits for.
type progress struct {
	Blocks []block
	// Fresh is the index of the first block since the last answer.
	Fresh  int
	Doing  string
	Prompt *prompt
	Done   bool
	Err    error
}

// Working reports whether the task is neither over nor waiting for the user.
func (p progress) Working() bool { return !p.Done && p.Prompt == nil }

// A block is one thing that an operation showed. Kind names its part of task.html.
type block struct {
	Kind, Text string
	Items      []string
	Summary    *consent.Summary
	Changes    []change
	NewRelease bool
}

// A prompt is a question. Its Kind is "confirm", "line", "hidden" or "folder".
type prompt struct {
	// ID keeps an answer from an old page, or a second click, from reaching the next question.
	ID, Kind, Text string
	answer         chan string
}

func (t *task) state() progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.now
}

func (t *task) update(change func(*progress)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if change(&t.now); !t.now.Working() {
		select {
		case t.paused <- struct{}{}:
		default:
		}
	}
}

func (t *task) end(err error) {
	t.update(func(p *progress) { p.Done, p.Err, p.Prompt = true, err, nil })
}

// drain forgets that the task has paused.
func (t *task) drain() {
	select {
	case <-t.paused:
	default:
	}
}

// settle returns the task's state once it asks or ends, or when the time is up.
func (t *task) settle(limit time.Duration) progress {
	select {
	case <-t.paused:
	case <-time.After(limit):
	}
	return t.state()
}

// reply answers the open question, if that is the one with this ID.
func (t *task) reply(id, answer string) (taken bool) {
	t.update(func(p *progress) {
		if taken = p.Prompt != nil && p.Prompt.ID == id; !taken {
			return
		}
		shown := cmp.Or(answer, "skipped")
		if p.Prompt.Kind == "hidden" && answer != "" {
			shown = "given"
		}
		p.Blocks = append(p.Blocks, block{Kind: "answer", Text: p.Prompt.Text, Items: []string{shown}})
		t.drain()
		p.Prompt.answer <- answer
		p.Prompt, p.Fresh = nil, len(p.Blocks)
	})
	return taken
}

func (t *task) ask(ctx context.Context, kind, text string) (string, error) {
	q := &prompt{ID: rand.Text(), Kind: kind, Text: strings.TrimSuffix(strings.TrimSpace(text), ":"), answer: make(chan string, 1)}
	t.update(func(p *progress) { p.Prompt = q })
	select {
	case answer := <-q.answer:
		return answer, nil
	case <-ctx.Done():
		t.update(func(p *progress) { p.Prompt = nil })
		return "", ctx.Err()
	}
}

func (t *task) add(b block) {
	if b.Summary != nil {
		b.Summary = new(*b.Summary) // the operation goes on with its own
	}
	t.update(func(p *progress) { p.Blocks = append(p.Blocks, b) })
}

func (t *task) Interactive() bool { return true }

func (t *task) Confirm(ctx context.Context, question string) (bool, error) {
	answer, err := t.ask(ctx, "confirm", question)
	return answer == "yes", err
}

func (t *task) Line(ctx context.Context, prompt string) (string, error) {
	answer, err := t.ask(ctx, "line", prompt)
	return strings.TrimSpace(answer), err
}

func (t *task) Hidden(ctx context.Context, prompt string) (string, error) {
	return t.ask(ctx, "hidden", prompt)
}

func (t *task) Folder(ctx context.Context, prompt string) (string, error) {
	return t.ask(ctx, "folder", prompt)
}

func (t *task) Printf(format string, args ...any) {
	if text := strings.TrimSpace(fmt.Sprintf(format, args...)); text != "" {
		t.add(block{Kind: "text", Text: text})
	}
}

func (t *task) Warn(format string, args ...any) {
	t.add(block{Kind: "warning", Text: fmt.Sprintf(format, args...)})
}

func (t *task) Working(label string) (done func()) {
	t.update(func(p *progress) { p.Doing = label })
	return func() { t.update(func(p *progress) { p.Doing = "" }) }
}

func (t *task) Transfer(label string, _ int64, r io.Reader) (io.Reader, func()) {
	return r, t.Working(label)
}

func (t *task) ShowPlugin(s *consent.Summary) { t.add(block{Kind: "plugin", Summary: s}) }

func (t *task) ShowUpdate(headline string, s *consent.Summary, changes []change, newRelease bool) {
	t.add(block{Kind: "update", Text: headline, Summary: s, Changes: slices.Clone(changes), NewRelease: newRelease})
}

func (t *task) ShowChanges(changes []change) {
	t.add(block{Kind: "changes", Changes: slices.Clone(changes)})
}

func (t *task) ShowPowers(subject string, s *consent.Summary) {
	t.add(block{Kind: "powers", Text: subject, Summary: s})
}

func (t *task) ShowList(heading string, items ...string) {
	t.add(block{Kind: "list", Text: heading, Items: slices.Clone(items)})
}

func (t *task) ShowDescription(text string) {
	if text != "" {
		t.add(block{Kind: "description", Text: text})
	}
}
