package main

import (
	"cmp"
	"context"
)

// A run is a check run or a workflow run.
type run struct {
	Name, Status, Conclusion string
	Output                   struct{ Title string }
}

// readChecks joins a commit's check runs and its statuses, which are the older kind.
func (p place) readChecks(ctx context.Context, sha string, page int) (string, error) {
	var found struct {
		Checks    []run `json:"check_runs"`
		Workflows []run `json:"workflow_runs"`
		Statuses  []struct{ Context, State, Description string }
	}
	commit, note := p.api()+"/commits/"+sha, ""
	moreRuns, err := paged(commit+"/check-runs", page).into(ctx, &found)
	if statusOf(err) == 403 {
		// A fine-grained token cannot be given the permission to read a private repository's checks.
		note = "\n\nThe token may not read checks, so these are only whole Actions workflows and commit statuses."
		moreRuns, err = paged(p.api()+"/actions/runs", page, "head_sha", sha).into(ctx, &found)
	}
	if err != nil {
		return "", err
	}
	moreStatuses, err := paged(commit+"/status", page).into(ctx, &found)
	if statusOf(err) == 403 { // statuses are a permission of their own
		note, err = note+"\n\nThe token may not read commit statuses, so any of those are missing.", nil
	}
	l := newList("check", "result", "detail")
	for _, r := range append(found.Checks, found.Workflows...) {
		l.add(r.Name, cmp.Or(r.Conclusion, r.Status), r.Output.Title)
	}
	for _, status := range found.Statuses {
		l.add(status.Context, status.State, status.Description)
	}
	return l.String() + note + nextPage(moreRuns || moreStatuses, page), err
}
