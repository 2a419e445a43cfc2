package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// An issue is also what the API's issue endpoints say of a pull request.
type issue struct {
	Number, Comments   int
	Title, State, Body string
	User               user
	Labels             []label
	Assignees          []user
	URL                string    `json:"html_url"`
	RepositoryURL      string    `json:"repository_url"`
	CreatedAt          string    `json:"created_at"`
	UpdatedAt          string    `json:"updated_at"`
	Pull               *struct{} `json:"pull_request"`
}

func (i issue) kind() string {
	if i.Pull != nil {
		return "pull request"
	}
	return "issue"
}

// heading returns the lines that open an issue or a pull request.
func (i issue) heading() string {
	text := fmt.Sprintf("#%d %s\n%s\n%s, opened by %s on %s", i.Number, i.Title, i.URL, i.State, i.User, day(i.CreatedAt))
	if len(i.Labels) > 0 {
		text += "\nlabels: " + join(i.Labels)
	}
	if len(i.Assignees) > 0 {
		text += "\nassigned to: " + join(i.Assignees)
	}
	return text
}

type listIssuesArgs struct {
	Repo   string `json:"repo" description:"OWNER/NAME or its URL."`
	State  string `json:"state" default:"open" enum:"open,closed,all" description:"Which to list."`
	Labels string `json:"labels,omitempty" description:"Only those with all of these labels, separated by commas."`
	Page   int    `json:"page" default:"1" minimum:"1" description:"Which page of 30."`
}

func listIssues(ctx context.Context, args listIssuesArgs) (string, error) {
	p, err := parsePlace(args.Repo)
	if err != nil {
		return "", err
	}
	var issues []issue
	more, err := paged(p.api()+"/issues", args.Page, "state", args.State, "labels", args.Labels, "sort", "updated").into(ctx, &issues)
	l := newList("number", "state", "title", "author", "labels", "comments", "updated")
	for _, i := range issues {
		if i.Pull == nil { // this endpoint lists pull requests too
			l.add(i.Number, i.State, i.Title, i.User, join(i.Labels), i.Comments, day(i.UpdatedAt))
		}
	}
	return l.String() + nextPage(more, args.Page), err
}

type getIssueArgs struct {
	Issue string `json:"issue" description:"Its URL, or OWNER/NAME#NUMBER, as from list_issues or search_issues."`
	Page  int    `json:"page" default:"1" minimum:"1" description:"Which page of 30 comments."`
}

func getIssue(ctx context.Context, args getIssueArgs) (string, error) {
	p, number, err := parseNumbered(args.Issue)
	if err != nil {
		return "", err
	}
	var parts []string
	path := p.api() + "/issues/" + number
	if args.Page == 1 {
		var i issue
		if err := get(ctx, path, &i); err != nil {
			return "", err
		}
		if parts = append(parts, i.heading()+quote(i.Body)); i.Comments == 0 {
			return parts[0], nil
		}
	}
	comments, more, err := readComments(ctx, path+"/comments", args.Page)
	return strings.Join(append(parts, comments...), "\n\n") + nextPage(more, args.Page), err
}

// readComments returns one page of comments, reviews or comments on lines.
func readComments(ctx context.Context, path string, page int) (texts []string, more bool, err error) {
	var comments []struct {
		User              user
		Body, State, Path string
		Line              int
		OriginalLine      int    `json:"original_line"`
		CreatedAt         string `json:"created_at"`
		SubmittedAt       string `json:"submitted_at"`
	}
	more, err = paged(path, page).into(ctx, &comments)
	for _, c := range comments {
		heading := fmt.Sprintf("%s on %s", c.User, day(c.CreatedAt+c.SubmittedAt))
		switch {
		case c.State == "PENDING":
			heading = c.User.String() + ", review: pending, so not yet sent"
		case c.State != "":
			heading += ", review: " + strings.ToLower(c.State)
		case c.Line > 0:
			heading += fmt.Sprintf(", at %s:%d", c.Path, c.Line)
		case c.OriginalLine > 0:
			heading += fmt.Sprintf(", at %s:%d of an earlier commit", c.Path, c.OriginalLine)
		case c.Path != "":
			heading += ", at " + c.Path
		}
		texts = append(texts, heading+quote(c.Body))
	}
	return texts, more, err
}

type createIssueArgs struct {
	Repo   string   `json:"repo" description:"OWNER/NAME or its URL."`
	Title  string   `json:"title" description:"One line."`
	Body   string   `json:"body,omitempty" description:"In Markdown."`
	Labels []string `json:"labels,omitempty" description:"Names of the repository's labels."`
	DryRun bool     `json:"dry_run,omitempty" description:"Only show what would be done."`
}

func createIssue(ctx context.Context, args createIssueArgs) (string, error) {
	p, err := parsePlace(args.Repo)
	if err != nil {
		return "", err
	}
	if args.DryRun {
		return preview("open an issue in %s, titled %q, with the labels %q:%s", p.repo, args.Title, args.Labels, quote(args.Body)), nil
	}
	body := map[string]any{"title": args.Title, "body": args.Body}
	if len(args.Labels) > 0 {
		body["labels"] = args.Labels
	}
	var made issue
	err = write(ctx, "POST", p.api()+"/issues", body, &made)
	text := fmt.Sprintf("Opened issue #%d: %s", made.Number, made.URL)
	dropped := slices.DeleteFunc(args.Labels, func(name string) bool {
		return slices.ContainsFunc(made.Labels, func(l label) bool { return strings.EqualFold(l.Name, name) })
	})
	if len(dropped) > 0 {
		text += fmt.Sprintf("\nGitHub left off the labels %q, as it does for someone who cannot push to the repository.", dropped)
	}
	return text, err
}

type commentArgs struct {
	Issue  string `json:"issue" description:"The URL of an issue or pull request, or OWNER/NAME#NUMBER."`
	Body   string `json:"body" description:"In Markdown."`
	Review string `json:"review,omitempty" enum:"approve,request_changes,comment" description:"Makes it a review of a pull request."`
	DryRun bool   `json:"dry_run,omitempty" description:"Only show what would be done."`
}

func addComment(ctx context.Context, args commentArgs) (string, error) {
	p, number, err := parseNumbered(args.Issue)
	if err != nil {
		return "", err
	}
	what, path, body := "a comment", "/issues/"+number+"/comments", map[string]any{"body": args.Body}
	if args.Review != "" {
		what, path, body["event"] = "a review ("+args.Review+")", "/pulls/"+number+"/reviews", strings.ToUpper(args.Review)
	}
	var about issue
	if args.DryRun {
		err := get(ctx, p.api()+"/issues/"+number, &about)
		return preview("add %s to %s#%s, %q:%s", what, p.repo, number, about.Title, quote(args.Body)), err
	}
	err = write(ctx, "POST", p.api()+path, body, &about)
	return fmt.Sprintf("Added %s: %s", what, about.URL), err
}
