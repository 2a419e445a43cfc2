package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// maxSearchResults is as far as GitHub lets a search be paged.
const maxSearchResults = 1000

type searchArgs struct {
	Query string `json:"query" description:"Words, and GitHub's qualifiers such as language:go, path:src, is:open or author:NAME."`
	Repo  string `json:"repo,omitempty" description:"Only in this repository: OWNER/NAME or its URL."`
	Page  int    `json:"page" default:"1" minimum:"1" description:"Which page of 30."`
}

// search returns one page of each query's results, which share the page, and
// what to say after them. pairs are further parameters.
func search[T any](ctx context.Context, kind, accept string, args searchArgs, queries []string, pairs ...string) (items []T, ending string, err error) {
	scope := ""
	if args.Repo != "" {
		p, err := parsePlace(args.Repo)
		if err != nil {
			return nil, "", err
		}
		scope = " repo:" + p.repo
	}
	size := perPage / len(queries)
	if (args.Page-1)*size >= maxSearchResults {
		return nil, "", advised{what: fmt.Sprintf("GitHub gives only the first %d results of a search.", maxSearchResults), next: "narrow the query."}
	}
	var total int
	var more, incomplete, cut bool
	for _, query := range queries {
		var found struct {
			Total      int  `json:"total_count"`
			Incomplete bool `json:"incomplete_results"`
			Items      []T
		}
		r := paged("/search/"+kind, args.Page, append(pairs, "q", query+scope, "per_page", strconv.Itoa(size))...)
		r.accept = accept
		further, err := r.into(ctx, &found)
		if err != nil {
			return nil, "", err
		}
		items, total = append(items, found.Items[:min(len(found.Items), size)]...), total+found.Total
		more, incomplete, cut = more || further, incomplete || found.Incomplete, cut || found.Total > maxSearchResults
	}
	ending = fmt.Sprintf("\n\n%d in all.", total)
	if incomplete {
		ending += " GitHub stopped early, so there may be others."
	}
	if cut {
		ending += fmt.Sprintf(" Only the first %d can be read: narrow the query.", maxSearchResults)
	}
	return items, ending + nextPage(more, args.Page), nil
}

func searchCode(ctx context.Context, args searchArgs) (string, error) {
	type hit struct {
		Path       string
		Repository struct {
			FullName string `json:"full_name"`
		}
		Matches []struct{ Fragment string } `json:"text_matches"`
	}
	hits, ending, err := search[hit](ctx, "code", ".text-match+json", args, []string{args.Query})
	if len(hits) == 0 {
		ending += " Only default branches and files under 384 KB are searched, for words and not for regular expressions."
	}
	l := newList("repo", "path", "excerpt")
	for _, h := range hits {
		excerpt := ""
		if len(h.Matches) > 0 {
			excerpt = fmt.Sprintf("%.200s", h.Matches[0].Fragment)
		}
		l.add(h.Repository.FullName, h.Path, excerpt)
	}
	return l.String() + ending, err
}

func searchIssues(ctx context.Context, args searchArgs) (string, error) {
	queries, advanced := issueQueries(args.Query)
	var pairs []string
	if advanced {
		pairs = []string{"advanced_search", "true"}
	}
	issues, ending, err := search[issue](ctx, "issues", "", args, queries, pairs...)
	l := newList("issue", "kind", "state", "title", "author", "updated")
	for _, i := range issues {
		_, repo, _ := strings.Cut(i.RepositoryURL, "/repos/")
		l.add(fmt.Sprintf("%s#%d", repo, i.Number), i.kind(), i.State, i.Title, i.User, day(i.UpdatedAt))
	}
	return l.String() + ending, err
}
