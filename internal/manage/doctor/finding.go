package doctor

import (
	"fmt"
	"slices"
	"strings"
)

// A Status is how much a finding matters.
type Status string

const (
	// OK is a check that passed.
	OK Status = "ok"
	// Warning is something that works, perhaps not as the user expects.
	Warning Status = "warning"
	// Problem is something that does not work.
	Problem Status = "problem"
)

// A Finding is the outcome of one check. Its text may quote a plugin or a
// file, so it must be cleaned for a terminal.
type Finding struct {
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	// Fix is a command where one will do, and else an instruction.
	Fix string `json:"fix,omitempty"`
}

// Healthy reports whether none of the findings is a problem.
func Healthy(findings []Finding) bool {
	return !slices.ContainsFunc(findings, func(f Finding) bool { return f.Status == Problem })
}

// findings collects what is found about one subject.
type findings struct {
	subject string
	list    []Finding
}

func (f *findings) add(status Status, fix, format string, args ...any) {
	f.list = append(f.list, Finding{f.subject, status, fmt.Sprintf(format, args...), fix})
}

// FromError makes a problem of an error. One that ends in its own remedy, as in
// "…. To repair them: mcprun …", keeps that; any other gets fix.
func FromError(subject string, err error, fix string) Finding {
	message := err.Error()
	if at := strings.LastIndex(message, ". To "); at >= 0 {
		if _, remedy, ok := strings.Cut(message[at:], ": "); ok {
			message, fix = message[:at], remedy
		}
	}
	return Finding{subject, Problem, message, fix}
}
