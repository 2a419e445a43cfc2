package main

import (
	"regexp"
	"strings"
)

const (
	onlyIssues = "is:issue"
	onlyPulls  = "is:pull-request"
)

// term is a word of a search, with any quoted text that it has.
var term = regexp.MustCompile(`(?:[^\s"()]|"[^"]*"?)+`)

// issueQueries returns the searches that a query stands for, and whether they
// need GitHub's advanced syntax. With a fine-grained token or an app's, GitHub
// refuses a search that is not for issues alone or for pull requests alone.
func issueQueries(query string) (queries []string, advanced bool) {
	typed := false
	query = term.ReplaceAllStringFunc(query, func(word string) string {
		advanced = advanced || word == "AND" || word == "OR"
		switch strings.Replace(strings.ToLower(word), "type:", "is:", 1) {
		case onlyIssues, "is:issues", "-is:pr", "-" + onlyPulls:
			word, typed = onlyIssues, true
		case onlyPulls, "is:pr", "is:pull_request", "-" + onlyIssues:
			word, typed = onlyPulls, true
		}
		return word
	})
	if advanced {
		query = "(" + query + ")" // or what is added would narrow only the last alternative
	}
	if typed {
		return []string{query}, advanced
	}
	return []string{query + " " + onlyIssues, query + " " + onlyPulls}, advanced
}
