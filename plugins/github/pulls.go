package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// maxPullFiles is as many as GitHub lists.
const maxPullFiles = 3000

type pull struct {
	issue
	Draft                bool
	MergedAt             string `json:"merged_at"`
	Head, Base           struct{ Label, Ref, SHA string }
	Commits              int
	Additions, Deletions int
	ChangedFiles         int `json:"changed_files"`
	// MergeableState is "unknown" until GitHub has worked it out.
	MergeableState string `json:"mergeable_state"`
}

func (p pull) status() string {
	switch {
	case p.MergedAt != "":
		return "merged"
	case p.Draft && p.State == "open":
		return "draft"
	}
	return p.State
}

func (p pull) changes() string {
	if p.MergeableState == "unknown" && p.MergedAt == "" && p.State != "closed" {
		p.MergeableState += " (GitHub is working it out: ask again in a moment)"
	}
	return fmt.Sprintf("%s into %s, at %s\n%d commits, %d files, +%d -%d; mergeable: %s",
		p.Head.Label, p.Base.Ref, p.Head.SHA, p.Commits, p.ChangedFiles, p.Additions, p.Deletions, p.MergeableState)
}

type listPullsArgs struct {
	Repo  string `json:"repo" description:"OWNER/NAME or its URL."`
	State string `json:"state" default:"open" enum:"open,closed,all" description:"Which to list."`
	Page  int    `json:"page" default:"1" minimum:"1" description:"Which page of 30."`
}

func listPulls(ctx context.Context, args listPullsArgs) (string, error) {
	p, err := parsePlace(args.Repo)
	if err != nil {
		return "", err
	}
	var pulls []pull
	more, err := paged(p.api()+"/pulls", args.Page, "state", args.State, "sort", "updated", "direction", "desc").into(ctx, &pulls)
	l := newList("number", "state", "title", "author", "branch", "into", "updated")
	for _, pr := range pulls {
		l.add(pr.Number, pr.status(), pr.Title, pr.User, pr.Head.Ref, pr.Base.Ref, day(pr.UpdatedAt))
	}
	return l.String() + nextPage(more, args.Page), err
}

type getPullArgs struct {
	Pull string `json:"pull_request" description:"Its URL, or OWNER/NAME#NUMBER, as from list_pull_requests."`
	Show string `json:"show" default:"summary" enum:"summary,diff,comments,checks" description:"Which part to read."`
	Page int    `json:"page" default:"1" minimum:"1" description:"Which page of 30 files, comments or checks."`
}

func getPull(ctx context.Context, args getPullArgs) (string, error) {
	p, number, err := parseNumbered(args.Pull)
	if err != nil {
		return "", err
	}
	path := p.api() + "/pulls/" + number
	switch args.Show {
	case "diff":
		return readDiff(ctx, path, args.Page)
	case "comments":
		return readDiscussion(ctx, args.Page, p.api()+"/issues/"+number+"/comments", path+"/reviews", path+"/comments")
	}
	var pr pull
	if err := get(ctx, path, &pr); err != nil {
		return "", err
	}
	if args.Show == "checks" {
		return p.readChecks(ctx, pr.Head.SHA, args.Page)
	}
	pr.State = pr.status()
	return pr.heading() + "\n" + pr.changes() + quote(pr.Body), nil
}

// readDiff goes file by file, since GitHub refuses a large diff in one piece.
func readDiff(ctx context.Context, path string, page int) (string, error) {
	var files []struct {
		Filename, Status, Patch string
		Additions, Deletions    int
		Previous                string `json:"previous_filename"`
	}
	more, err := paged(path+"/files", page).into(ctx, &files)
	var parts []string
	for _, f := range files {
		parts = append(parts, fmt.Sprintf("%s (%s, +%d -%d)\n%s", f.Filename, strings.TrimSpace(f.Status+" "+f.Previous), f.Additions, f.Deletions,
			cmp.Or(f.Patch, "GitHub gives no patch: the file is binary, too large, or only renamed.")))
	}
	if !more && page*perPage >= maxPullFiles {
		parts = append(parts, fmt.Sprintf("GitHub lists only the first %d files of a pull request.", maxPullFiles))
	}
	return cmp.Or(strings.Join(parts, "\n\n"), "None.") + nextPage(more, page), err
}

func readDiscussion(ctx context.Context, page int, paths ...string) (string, error) {
	var parts []string
	anyMore := false
	for _, path := range paths {
		comments, more, err := readComments(ctx, path, page)
		if err != nil {
			return "", err
		}
		parts, anyMore = append(parts, comments...), anyMore || more
	}
	return cmp.Or(strings.Join(parts, "\n\n"), "None.") + nextPage(anyMore, page), nil
}

type createPullArgs struct {
	Repo   string `json:"repo" description:"OWNER/NAME or its URL."`
	Branch string `json:"branch" description:"The branch with the changes; OWNER:BRANCH for one in a fork."`
	Title  string `json:"title" description:"One line."`
	Body   string `json:"body,omitempty" description:"In Markdown."`
	Base   string `json:"base,omitempty" description:"The branch to merge into. The default is the repository's."`
	Draft  bool   `json:"draft,omitempty" description:"Open it as a draft."`
	DryRun bool   `json:"dry_run,omitempty" description:"Only show what would be done."`
}

func createPull(ctx context.Context, args createPullArgs) (string, error) {
	p, err := parsePlace(args.Repo)
	if err != nil {
		return "", err
	}
	base, err := p.branchOrDefault(ctx, args.Base)
	if err != nil {
		return "", err
	}
	if args.DryRun {
		return preview("open a pull request in %s from %s into %s, titled %q (draft: %t):%s", p.repo, args.Branch, base, args.Title, args.Draft, quote(args.Body)), nil
	}
	var made pull
	err = write(ctx, "POST", p.api()+"/pulls", map[string]any{"head": args.Branch, "base": base, "title": args.Title, "body": args.Body, "draft": args.Draft}, &made)
	return fmt.Sprintf("Opened pull request #%d: %s", made.Number, made.URL), err
}

type mergeArgs struct {
	Pull   string `json:"pull_request" description:"Its URL, or OWNER/NAME#NUMBER, as from list_pull_requests."`
	Method string `json:"method" default:"merge" enum:"merge,squash,rebase" description:"How to merge."`
	Commit string `json:"commit,omitempty" description:"Merge only if this is still its last commit, from get_pull_request."`
	DryRun bool   `json:"dry_run,omitempty" description:"Only show what would be done."`
}

func mergePull(ctx context.Context, args mergeArgs) (string, error) {
	p, number, err := parseNumbered(args.Pull)
	if err != nil {
		return "", err
	}
	path := p.api() + "/pulls/" + number
	if args.DryRun {
		var pr pull
		err := get(ctx, path, &pr)
		return preview("%s %s#%s, %q (%s):\n%s", args.Method, p.repo, number, pr.Title, pr.status(), pr.changes()), err
	}
	body := map[string]any{"merge_method": args.Method}
	if args.Commit != "" {
		body["sha"] = args.Commit
	}
	var merged struct {
		SHA, Message string
		Merged       bool
	}
	if err = write(ctx, "PUT", path+"/merge", body, &merged); err == nil && !merged.Merged {
		err = advised{what: "GitHub did not merge it: " + merged.Message, next: "read its present state, and tell the user."}
	}
	return fmt.Sprintf("Merged %s#%s as %s.", p.repo, number, merged.SHA), err
}
