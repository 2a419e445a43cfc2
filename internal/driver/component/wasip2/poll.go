package wasip2

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// maxTasks is several for each file or socket that a guest may have open.
const maxTasks = 1024

// A Wait lasts until the first of the things that it names.
type Wait struct {
	// Until is zero for no time at all.
	Until time.Time
	// Input is set to wait for stdin, and Task for the network.
	Input, Task bool
}

// A pollable is something that a guest can wait for.
type pollable interface {
	ready() bool
	// await is called before a wait for one that is not ready, to add what would make it so.
	await(*Wait)
}

// A subscription is the guest's handle to a pollable, which it does not own.
type subscription struct{ pollable }

// always is a pollable that is always ready.
type always struct{}

func (always) ready() bool { return true }
func (always) await(*Wait) {}

// A timer is ready from its time on.
type timer time.Time

func (t timer) ready() bool { return !time.Now().Before(time.Time(t)) }

func (t timer) await(w *Wait) {
	if w.Until.IsZero() || time.Time(t).Before(w.Until) {
		w.Until = time.Time(t)
	}
}

// poll returns the places of those that are ready, once one is. It traps the
// guest if its call ends first.
func (s *State) poll(list ...pollable) (ready []value) {
	for {
		s.StopIfEnded()
		for i, p := range list {
			if p.ready() {
				ready = append(ready, uint32(i))
			}
		}
		if ready != nil {
			return ready
		}
		var w Wait
		for _, p := range list {
			p.await(&w)
		}
		if s.options.Await != nil {
			s.options.Await(w)
		} else {
			s.Sleep(s.Ctx, w.Until)
		}
	}
}

// Sleep waits for a time, unless that is zero, or for a task to end. It reports
// whether ctx is still live.
func (s *State) Sleep(ctx context.Context, until time.Time) bool {
	var due <-chan time.Time
	if !until.IsZero() {
		due = time.After(time.Until(until))
	}
	select {
	case <-due:
	case <-s.wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// A task is work on the network that goes on beside the guest. It never touches
// the instance. Its result may be read once it is ready.
type task[T any] struct {
	done   chan struct{}
	result T
	err    error
}

func begin[T any](s *State, work func() (T, error)) *task[T] {
	t := &task[T]{done: make(chan struct{})}
	if s.running.Load() >= maxTasks {
		t.err = fmt.Errorf("it has more than %d operations under way on the network", maxTasks)
		close(t.done)
		return t
	}
	s.running.Add(1)
	go func() {
		t.result, t.err = work()
		s.running.Add(-1)
		close(t.done)
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}()
	return t
}

// ready is true of a nil task.
func (t *task[T]) ready() bool {
	if t == nil {
		return true
	}
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

func (*task[T]) await(w *Wait) { w.Task = true }

// then calls next once the task has ended, and does not wait for that.
func (t *task[T]) then(next func()) {
	if t.ready() {
		next()
		return
	}
	go func() {
		<-t.done
		next()
	}()
}

func pollFuncs() funcs {
	return funcs{
		"[method]pollable.ready": func(_ *State, args []value) value { return args[0].(subscription).ready() },
		"[method]pollable.block": action(func(s *State, args []value) { s.poll(args[0].(subscription)) }),
		"poll": func(s *State, args []value) value {
			handles := args[0].([]value)
			if len(handles) == 0 {
				panic(errors.New("it polled an empty list"))
			}
			list := make([]pollable, len(handles))
			for i, handle := range handles {
				list[i] = handle.(subscription).pollable
			}
			return s.poll(list...)
		},
	}
}
