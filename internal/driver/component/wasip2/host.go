// Package wasip2 is WASI 0.2 for components, on top of the gates: cli, io, clocks,
// random, filesystem, outgoing http and TCP sockets, with config and logging.
//
// It decides nothing about a grant: files, requests and connections all pass
// package hostfuncs. A function traps its guest by panicking, as the engine's do.
//
// A guest declares the types of its own imports. So a function keeps an argument
// only once it has asserted its type, and one that takes over a resource must
// expect that the guest still has it.
package wasip2

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/component"
)

type (
	value   = component.Value
	variant = component.Variant
	// funcs are an interface's functions, by the names that components import.
	funcs map[string]func(s *State, args []value) value
)

// Host returns a new table of every interface. An instance that uses it needs a
// *State as its State.
func Host() component.Host {
	host := component.Host{}
	for _, part := range []map[string]funcs{ioInterfaces(), cliInterfaces(), clockInterfaces(), fileInterfaces(), httpInterfaces(), socketInterfaces()} {
		for name, functions := range part {
			host[name] = component.Interface{}
			for function, run := range functions {
				host[name][function] = func(in *component.Instance, args []value) (value, error) {
					in.StopIfEnded() // the meter counts a call as one step, whatever it costs
					return run(in.State.(*State), args), nil
				}
			}
		}
	}
	return host
}

// action makes a function that has no result.
func action(run func(s *State, args []value)) func(*State, []value) value {
	return func(s *State, args []value) value {
		run(s, args)
		return nil
	}
}

// methods are those of a resource that the host holds as a T.
type methods[T any] map[string]func(self T, args []value) value

// addTo puts them in an interface.
func (m methods[T]) addTo(f funcs, resource string) {
	for name, run := range m {
		f["[method]"+resource+"."+name] = func(_ *State, args []value) value { return run(args[0].(T), args[1:]) }
	}
}

// addUnreachable puts in f the methods of a resource that no guest is ever given.
func addUnreachable(f funcs, resource string, names ...string) {
	for _, name := range names {
		f["[method]"+resource+"."+name] = func(*State, []value) value { panic(fmt.Errorf("mcprun has no %s", resource)) }
	}
}

// Options say how an instance differs from one that has no input or arguments,
// and whose output goes to the log.
type Options struct {
	// Args follow the plugin's name on its command line.
	Args []string
	// Env holds variables beside the sandbox's own.
	Env    map[string]string
	Stdin  Stdin
	Stdout io.Writer
	// Await, if set, takes the place of State.Sleep when the guest has to wait.
	// It may return early.
	Await func(Wait)
	// Gone, if set, recognises a folder at the root that the guest had only while it
	// was built. Unless it is granted, it is missing, rather than denied.
	Gone func(name string) bool
}

// A State is what one instance has of WASI.
type State struct {
	*engine.Instance
	options Options
	started time.Time

	// wake has a token once a task has ended.
	wake    chan struct{}
	running atomic.Int32
	// held counts the bytes that the host keeps for the guest's resources.
	held atomic.Int64
	// scratch holds what one read returns, until the engine has copied it.
	scratch []byte
	// sending holds the last write of this call to each open connection.
	sending map[int32]*task[int]
	// named has the names under which the guest learnt of an address.
	named map[netip.Addr][]string
}

// NewState returns the WASI of an instance.
func NewState(in *engine.Instance, options Options) *State {
	if options.Stdout == nil {
		options.Stdout = in.Stderr
	}
	if options.Stdin == nil {
		options.Stdin = Text(nil)
	}
	return &State{Instance: in, options: options, started: time.Now(), wake: make(chan struct{}, 1), sending: map[int32]*task[int]{}}
}

// deny records a refusal that no gate would make, since none offers the thing.
func (s *State) deny(d *hostfuncs.Denial) { _ = hostfuncs.CallFrom(s.Ctx).Deny(d) }

// maxHeld bounds all that the host keeps for one instance's headers, request
// bodies and unread data. It is a whole request, and room to go on beside it.
const maxHeld = hostfuncs.MaxResponse + 16<<20

// A holding is one resource's part of maxHeld. Any goroutine may release it.
type holding struct {
	state *State
	size  atomic.Int64
}

// grow counts n more bytes, or fewer if n is negative, and traps the guest past the limit.
func (h *holding) grow(n int) {
	h.size.Add(int64(n))
	if h.state.held.Add(int64(n)) > maxHeld && n > 0 {
		panic(fmt.Errorf("its headers, request bodies and unread data passed the limit of %d MiB", maxHeld>>20))
	}
}

// Drop releases it all.
func (h *holding) Drop() { h.state.held.Add(-h.size.Swap(0)) }

// shared closes a file or socket once it and each of its streams have been dropped.
type shared struct {
	users int
	close func()
}

func (s *shared) use() { s.users++ }

// Drop ends one use.
func (s *shared) Drop() {
	if s.users--; s.users == 0 {
		s.close()
	}
}

// move marks a resource as taken over, and traps a guest that gives one twice.
func move(moved *bool) {
	if *moved {
		panic(errors.New("it used a resource that it had given away"))
	}
	*moved = true
}

func enum(name string) variant { return variant{Case: name} }

func ok(v value) value { return component.Ok(v) }

// fail returns a result whose error is a case with no value.
func fail(code string) value { return component.Err(enum(code)) }

// optional returns an option that holds v, or nothing if v is nil.
func optional(v value) value {
	if v == nil {
		return component.None()
	}
	return component.Some(v)
}
