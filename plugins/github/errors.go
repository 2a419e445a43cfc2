package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/mcprun/mcprun/sdk-guest/go/hosthttp/lite"
)

// Every error has one form: what happened, then "Next:" and what to do.
type advised struct {
	what, next string
	// status is GitHub's, if it gave one.
	status int
}

func (e advised) Error() string { return e.what + "\nNext: " + e.next }

// statusOf returns the status that GitHub refused with, or 0.
func statusOf(err error) int {
	e, _ := errors.AsType[advised](err)
	return e.status
}

func isNotFound(err error) bool { return statusOf(err) == 404 }

func rateLimited(wait time.Duration) error {
	return advised{
		what: "GitHub's rate limit has been reached, and nothing was done.",
		next: fmt.Sprintf("wait %.0f seconds, then call again.", math.Ceil(wait.Seconds())),
	}
}

// unanswered is the error of a request that may or may not have been carried out.
func (r request) unanswered(cause string) error {
	next := "call again in a moment. If it lasts, have the user check `mcprun inspect github`."
	if r.method != "" {
		next = "the change may have been made. Look before you try again."
	}
	return advised{what: "The request to GitHub failed: " + cause, next: next}
}

// failure returns the error that a response stands for, or nil.
func (r request) failure(response *lite.Response) error {
	status := response.Status
	if status >= 200 && status < 300 {
		return nil
	}
	what := strings.TrimSpace(fmt.Sprintf("%d %s", status, message(response.Body)))
	next := "correct the arguments and call again."
	switch {
	case status >= 500:
		return r.unanswered(what)
	case status == 401:
		next = "the token is wrong or has expired. Have the user set another: mcprun secret set github token"
	case status == 403 && response.Get("X-GitHub-SSO") != "":
		next = "have the user authorize the token for the organization's single sign-on."
	case status == 403:
		next = strings.TrimSpace("have the user give the token permission for this. " + response.Get("X-Accepted-GitHub-Permissions"))
	case status == 404:
		next = "check the repository, number, path and branch. GitHub says the same of a private repository that the token cannot see."
	case status == 410:
		next = "tell the user: it was deleted, or the repository has issues switched off."
	case status == 405, status == 409:
		next = "read its present state, which does not allow this, and tell the user."
	}
	return advised{"GitHub answered " + what, next, status}
}

// message joins what an error's body says.
func message(body []byte) string {
	var reply struct {
		Message string
		Errors  []json.RawMessage
	}
	_ = json.Unmarshal(body, &reply) // a proxy's page says nothing of use
	parts := []string{reply.Message}
	for _, raw := range reply.Errors {
		var detail struct{ Field, Code, Message string }
		if json.Unmarshal(raw, &detail) != nil {
			_ = json.Unmarshal(raw, &detail.Message)
		}
		if detail.Message == "" {
			detail.Message = detail.Field + " is " + detail.Code
		}
		parts = append(parts, detail.Message)
	}
	return strings.Join(parts, "; ")
}
