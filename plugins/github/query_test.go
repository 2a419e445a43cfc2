package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestEachSearchIsForOneKind(t *testing.T) {
	for query, want := range map[string]string{
		"crash":               "[crash is:issue crash is:pull-request] false",
		"crash IS:PR":         "[crash is:pull-request] false",
		"type:issue f()":      "[is:issue f()] false",
		"-is:pr type:Bug":     "[is:issue type:Bug] false",
		`"a is:pr OR b"`:      `["a is:pr OR b" is:issue "a is:pr OR b" is:pull-request] false`,
		"(is:issue a) OR b:c": "[((is:issue a) OR b:c)] true",
	} {
		if got := fmt.Sprint(issueQueries(query)); got != want {
			t.Errorf("%s: got %s", query, got)
		}
	}
}

func FuzzEverySearchNamesItsKind(f *testing.F) {
	f.Add(`a OR "b is:pr`)
	f.Fuzz(func(t *testing.T, query string) {
		queries, _ := issueQueries(query)
		if slices.ContainsFunc(queries, func(q string) bool { return !strings.Contains(q, onlyIssues) && !strings.Contains(q, onlyPulls) }) {
			t.Errorf("%q gave %q", query, queries)
		}
	})
}
