package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestShortSoak(t *testing.T) {
	p := plan{calls: 3000, rounds: 12, faultEvery: 125, seed: 1}
	t.Run("with a native program", func(t *testing.T) {
		testkit.NeedJail(t, true)
		p.native = true
	})
	s := newSoak(t, p)
	s.run(t.Logf)
	if err := s.tally.err(); err != nil {
		t.Fatal(err)
	}
	happened := []string{"writes: acknowledged and checked", "writes: undone and checked", "outcome: " + string(cancelled), "outcome: " + string(cutOff)}
	for _, k := range p.kinds() {
		happened = append(happened, "calls: "+k.name)
	}
	for _, f := range faults {
		happened = append(happened, "faults: "+f.name)
	}
	for _, name := range happened {
		if s.tally.counts[name] == 0 {
			t.Errorf("the run had no %q:\n%s", name, s.report())
		}
	}
}

// The rest shows that each of the soak's checks can fail.

func wantProblem(t *testing.T, err error, says string) {
	t.Helper()
	if says == "" && err != nil {
		t.Errorf("unexpected problem: %v", err)
	} else if says != "" {
		testkit.Contains(t, fmt.Sprint(err), says)
	}
}

func TestSecondAnswerAndStrayOutputAreNoticed(t *testing.T) {
	s := &server{waiting: map[int]chan answer{7: make(chan answer, 1)}}
	line := []byte(`{"jsonrpc":"2.0","id":7,"result":{}}`)
	wantProblem(t, s.deliver(line), "")
	wantProblem(t, s.deliver(line), "a second answer")
	wantProblem(t, s.deliver([]byte("hello")), "not a message")
}

func TestLostTornAndRepeatedWritesAreNoticed(t *testing.T) {
	path := testkit.WriteFile(t, filepath.Join(t.TempDir(), "file"), "(1)(2)(2)")
	for w, says := range map[write]string{
		{path: path, text: "(1)", acknowledged: true}:                             "",
		{path: path, text: "(3)"}:                                                 "",
		{path: path, text: "(3)", acknowledged: true}:                             "lost",
		{path: path + "2", text: "(1)", whole: true, acknowledged: true}:          "lost",
		{path: path, text: "(2)"}:                                                 "2 times",
		{path: path, text: "(1)(2)(2)(2)", whole: true}:                           "torn",
		{path: path, text: "(3)", undone: true}:                                   "",
		{path: path, text: "(1)", undone: true}:                                   "was undone",
		{path: path, text: "new", before: "(1)(2)(2)", whole: true, undone: true}: "",
		{path: path + "2", text: "new", before: "old", whole: true, undone: true}: "torn",
	} {
		wantProblem(t, w.check(), says)
	}
}

func TestUnlistedChangeAndNeedlessConflictAreNoticed(t *testing.T) {
	own, shared := &write{path: "/a/1.txt", whole: true}, &write{path: "/a/shared.txt"}
	list := answer{text: "0a1b fs_edit_file, at noon\n  modified /a/shared.txt"}
	wantProblem(t, shared.isListed(list), "")
	wantProblem(t, own.isListed(list), "want a change to 1.txt")
	conflict := answer{text: "a conflict", failed: true}
	wantProblem(t, shared.judgeUndo(conflict), "")
	wantProblem(t, own.judgeUndo(conflict), "want a success")
}

func TestGrowthIsNoticedAndASpikeIsNot(t *testing.T) {
	of := func(readings ...int) (samples []sample) {
		for _, reading := range readings {
			samples = append(samples, sample{"goroutines": reading})
		}
		return samples
	}
	wantProblem(t, level(of(5, 20, 30, 31, 30, 32, 30, 300), shortRun), "")
	wantProblem(t, level(of(30, 40, 50, 60, 70, 80, 90, 100), shortRun), "goroutines grew from 50 to 90")
}

func TestGrantThatOutlivesItsRevocationIsNoticed(t *testing.T) {
	var p permission
	expect := func() judge { return p.expect(is("text"), fails("denied")) }
	allowed, denied := answer{text: "text"}, answer{text: "denied", failed: true}
	flip := func() { _ = p.flip(func() error { return nil }) }
	flip()
	wantProblem(t, expect()(allowed), "")
	wantProblem(t, expect()(denied), "want text")
	overlapping := expect()
	flip()
	wantProblem(t, overlapping(allowed), "")
	wantProblem(t, overlapping(denied), "")
	wantProblem(t, expect()(allowed), "want a failure")
}
