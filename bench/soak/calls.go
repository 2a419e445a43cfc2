package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// cancelOneIn calls of every kind are cancelled, unless they end first.
	cancelOneIn = 40
	// maxCancelDelay spreads cancellations over a call's life: before its
	// turn, while it runs, and as its answer is written.
	maxCancelDelay = 20 * time.Millisecond
)

// A judge says what is wrong with an answer.
type judge func(answer) error

type call struct {
	request
	judge judge
	// endless marks a call that only a cancellation ends.
	endless bool
	// then, if set, returns the call that follows a success, or nil.
	then func(answer) *call
}

// logged reports whether c goes to a plugin. mcprun's own tools need leave no entry in the log.
func (c *call) logged() bool {
	name, _ := c.params["name"].(string)
	return c.method == callTool && !strings.HasPrefix(name, "mcprun_")
}

// A kind is a sort of call, with its share of about a thousand.
type kind struct {
	name  string
	share int
	make  func(s *soak, n int) call
}

// usualKinds need only Go.
var usualKinds = []kind{
	{"read a file", 170, func(s *soak, n int) call {
		return tool("fs_read_text_file", object{"path": s.readable(n)}, is(readableText(n)))
	}},
	{"search files", 20, func(s *soak, n int) call {
		return tool("fs_search_files", object{"path": filepath.Dir(s.readable(n)), "pattern": "*.txt"}, says(filepath.Base(s.readable(n))))
	}},
	{"read outside the grant", 30, func(s *soak, _ int) call {
		return tool("fs_read_text_file", object{"path": filepath.Join(s.private, "note")}, fails("may not read"))
	}},
	{"read what the policy hides and shows", 30, (*soak).readManaged},
	{"fetch what the policy denies and allows", 15, (*soak).fetchManaged},
	{"write a file", 45, func(s *soak, n int) call { return s.ledger.writeFile(s.ledger.file(n)) }},
	{"write a file, which is undone", 10, func(s *soak, n int) call {
		w := s.ledger.file(n)
		return undone(s.ledger.writeFile(w), w)
	}},
	{"edit the shared file", 15, func(s *soak, n int) call { return s.ledger.editFile(s.ledger.edit(n)) }},
	{"edit the shared file, which is undone", 10, func(s *soak, n int) call {
		w := s.ledger.edit(n)
		return undone(s.ledger.editFile(w), w)
	}},
	{"read storage that is undone and redone", 15, (*soak).readNotebook},
	{"add an entity", 30, func(s *soak, n int) call { return s.ledger.addEntity(n) }},
	{"add an observation", 10, func(s *soak, n int) call { return s.ledger.addObservation(n) }},
	{"fetch a page", 35, func(s *soak, n int) call {
		return tool("fetch", object{"url": fmt.Sprintf("%s/%d.", s.site.URL, n)}, says(fmt.Sprintf("page /%d.", n)))
	}},
	{"call a remote server", 30, func(_ *soak, n int) call {
		return tool("service_echo", object{"text": strconv.Itoa(n)}, is(strconv.Itoa(n)))
	}},
	{"tell the time", 60, func(*soak, int) call { return tool("time_get_current_time", object{"timezone": "UTC"}, says("UTC")) }},
	{"call a component", 40, func(_ *soak, n int) call {
		return tool("greeter_greet", object{"name": token(n)}, is("Hello, "+token(n)))
	}},
	{"trap in a component", 5, func(*soak, int) call { return tool("greeter_greet", object{"name": ""}, fails("unreachable")) }},
	{"echo", 90, func(_ *soak, n int) call {
		return tool("everything_echo", object{"text": strconv.Itoa(n)}, is(strconv.Itoa(n)))
	}},
	{"echo more than a page", 5, func(_ *soak, n int) call { return longEcho(n) }},
	{"sleep until cancelled", 5, func(*soak, int) call {
		c := tool("everything_echo", object{"text": "", "delay": time.Hour.Milliseconds()}, fails("time limit"))
		c.endless = true
		return c
	}},
	{"use a grant that comes and goes", 70, func(s *soak, _ int) call {
		return tool("everything_read", object{"path": filepath.Join(s.private, "note")}, s.granted.expect(is(privateText), fails("may not read")))
	}},
	{"call a plugin that comes and goes", 50, func(s *soak, _ int) call {
		return tool("visitor_version", nil, s.installed.expect(is("0"), fails("visitor_version")))
	}},
	{"call a plugin that is being updated", 70, func(s *soak, _ int) call { return tool("hello_version", nil, atLeast(s.version.Load())) }},
	{"trap", 15, func(*soak, int) call { return tool("wild_trap", nil, fails("unreachable")) }},
	{"exit", 10, func(*soak, int) call { return tool("wild_exit", nil, fails("exit")) }},
	{"recurse without end", 1, func(*soak, int) call { return tool("wild_recurse", nil, fails("call stack")) }},
	{"allocate without end", 10, func(*soak, int) call { return tool("wild_hoard", nil, fails("memory limit")) }},
	{"loop without end", 4, func(*soak, int) call { return tool("spinner_spin", nil, fails("time limit")) }},
	{"print a forged answer", 10, func(*soak, int) call { return tool("wild_forge", nil, says("")) }},
	{"wrong arguments", 30, func(*soak, int) call { return tool("fs_read_text_file", object{"path": []int{}}, fails("path")) }},
	{"list the tools", 20, func(*soak, int) call {
		return call{request: request{method: "tools/list", params: object{}}, judge: says(`"hello_version"`)}
	}},
}

// longEcho has an answer of 50,000 characters, whose end the server holds.
func longEcho(n int) call {
	line := fmt.Sprintf("%9d\n", n)
	return tool("everything_echo", object{"text": line, "times": 5000}, says(line))
}

// kinds returns the kinds of call that p makes.
func (p plan) kinds() []kind {
	all := slices.Clone(usualKinds)
	if p.native {
		all = append(all, scriptedKinds("jailed", "a native program")...)
	}
	if p.javascript {
		all = append(all, scriptedKinds("jco", "a jco component")...)
		all = append(all, kind{"call a JavaScript server", 30, func(_ *soak, n int) call {
			return tool("script_greet", object{"name": token(n)}, says(token(n)))
		}})
	}
	return all
}

// deck returns each kind as many times as its share.
func deck(kinds []kind) (cards []kind) {
	for _, k := range kinds {
		cards = append(cards, slices.Repeat([]kind{k}, k.share)...)
	}
	return cards
}

func tool(name string, arguments object, j judge) call {
	if strings.HasPrefix(name, "everything_") || strings.HasPrefix(name, "visitor_") {
		j = unlessRevoked(j)
	}
	return call{request: request{method: callTool, params: object{"name": name, "arguments": arguments}}, judge: j}
}

// unlessRevoked allows for a call that was waiting its turn when a fault took
// its plugin's grant away.
func unlessRevoked(j judge) judge {
	return func(a answer) error {
		if revoked(a) {
			return nil
		}
		return j(a)
	}
}

func revoked(a answer) bool { return a.failed && strings.Contains(a.text, "while the call waited") }

func want(what string, right func(answer) bool) judge {
	return func(a answer) error {
		if right(a) {
			return nil
		}
		return fmt.Errorf("want %.100s, got %.400q (failed: %v)", what, a.text, a.failed)
	}
}

func is(text string) judge {
	return want(text, func(a answer) bool { return !a.failed && a.text == text })
}

func says(part string) judge {
	return want("a success with "+part, func(a answer) bool { return !a.failed && strings.Contains(a.text, part) })
}

func fails(part string) judge {
	return want("a failure with "+part, func(a answer) bool { return a.failed && strings.Contains(a.text, part) })
}

func atLeast(version int64) judge {
	return want(fmt.Sprint("version ", version, " or later"), func(a answer) bool {
		got, err := strconv.ParseInt(a.text, 10, 64)
		return err == nil && got >= version
	})
}
