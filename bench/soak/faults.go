package main

import (
	"fmt"
	"strings"
	"sync/atomic"
)

// faults are done one after another, over and over, while the calls go on.
var faults = []struct {
	name string
	do   func(*soak) error
}{
	{"grant", func(s *soak) error { return s.grant("grant") }},
	{"strict policy", func(s *soak) error { return s.changePolicy(true) }},
	{"update", (*soak).update},
	{"install", func(s *soak) error {
		return s.installed.flip(func() error { return s.release("visitor", 0, "install") })
	}},
	{"lax policy", func(s *soak) error { return s.changePolicy(false) }},
	{"kill -9", func(s *soak) error { return s.kill(1) }},
	{"redo", func(s *soak) error { return s.redone.flip(s.undoByCommand) }},
	{"revoke", func(s *soak) error { return s.grant("revoke") }},
	{"update", (*soak).update},
	{"remove", func(s *soak) error {
		return s.installed.flip(func() error { return s.command("remove", "visitor") })
	}},
	{"kill -9", func(s *soak) error { return s.kill(2) }},
	{"undo", func(s *soak) error { return s.redone.flip(s.undoByCommand) }},
}

func (s *soak) nextFault() {
	fault := faults[s.faults%len(faults)]
	s.faults++
	// A change of policy starts plugins afresh, which would hide a leak from the quarters that are compared.
	if strings.HasSuffix(fault.name, " policy") && len(s.samples) >= s.rounds/4 {
		return
	}
	s.tally.add("faults: " + fault.name)
	s.tally.note(fault.do(s))
}

func (s *soak) grant(command string) error {
	return s.granted.flip(func() error { return s.command(command, "everything", "--read", s.private) })
}

func (s *soak) update() error {
	next := s.version.Load() + 1
	err := s.release("hello", next, "update")
	if err == nil {
		s.version.Store(next)
	}
	return err
}

// kill kills a server that has calls in flight. Its successor starts first, so
// that the callers do not spend their calls on a dead one.
func (s *soak) kill(place int) error {
	victim := s.servers[place].Load()
	if err := s.start(place); err != nil {
		return err
	}
	if !victim.killed.Load() {
		return fmt.Errorf("a server ended by itself (%w):\n%s", victim.exit, victim.log.crash())
	}
	return nil
}

// A permission is something that commands turn on and off while calls rely on
// it. It counts the starts and the ends of those commands, and begins as off.
type permission struct{ edges atomic.Int64 }

func (p *permission) flip(command func() error) error {
	p.edges.Add(1)
	defer p.edges.Add(1)
	return command()
}

// watch returns a function that reports whether a command has run since.
func (p *permission) watch() (changed func() bool) {
	before := p.edges.Load()
	return func() bool { return before%2 == 1 || p.edges.Load() != before }
}

// expect is called before a call is sent. It returns on or off for the call's
// judge, and accepts either only if a command ran while the call did.
func (p *permission) expect(on, off judge) judge {
	changed, wasOn := p.watch(), p.edges.Load()%4 == 2
	return func(a answer) error {
		switch {
		case changed():
			if on(a) == nil {
				return nil
			}
			return off(a)
		case wasOn:
			return on(a)
		}
		return off(a)
	}
}
