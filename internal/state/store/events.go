package store

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/audit"
	"github.com/mcprun/mcprun/internal/state/credential"
)

// By returns s for a front end other than the command line, whose name goes in the log with each change.
func (s *Store) By(frontEnd string) *Store {
	named := *s
	named.by = frontEnd
	return &named
}

// Log records a change of state. The store logs those that it makes itself.
func (s *Store) Log(event, plugin string, details ...string) {
	s.LogEntry(audit.Entry{Plugin: plugin, Act: audit.Act{Event: event, Details: details}})
}

// LogEntry is Log for an event with more fields.
func (s *Store) LogEntry(e audit.Entry) {
	const most, longest = 200, 1000 // a line stays far below what a reader takes
	e.Details = slices.Clone(e.Details)
	if len(e.Details) > most {
		e.Details = append(e.Details[:most], fmt.Sprintf("and %d more", len(e.Details)-most))
	}
	for i, detail := range e.Details {
		e.Details[i] = strings.ToValidUTF8(detail[:min(len(detail), longest)], "")
	}
	e.By, e.Project = cmp.Or(s.by, "command"), s.project
	audit.Open(s.home).Record(e)
}

// logged logs an event unless err says that it did not happen, and returns err.
func (s *Store) logged(err error, event, plugin string, details ...string) error {
	if err == nil {
		s.Log(event, plugin, details...)
	}
	return err
}

// logRecord logs each way in which a record has changed. was is nil for a new one.
func (s *Store) logRecord(was, is *Record) {
	log := func(event string, details []string) {
		if len(details) > 0 {
			s.LogEntry(audit.Entry{Plugin: is.Name, Digest: is.Digest, Act: audit.Act{Event: event, Details: details}})
		}
	}
	switch {
	case was == nil:
		log("install", is.release())
		was = new(Record)
	case was.Digest != is.Digest || was.BundledManifest != is.BundledManifest || was.Unconfined() != is.Unconfined():
		log("update", append(is.release(), "from version "+was.Version))
	}
	log("grant", slices.Concat(lists.Minus(is.powers(), was.powers()), prefixed("no longer --deny", lists.Minus(was.Grant.Deny, is.Grant.Deny))))
	log("revoke", slices.Concat(lists.Minus(was.powers(), is.powers()), prefixed("now --deny", lists.Minus(is.Grant.Deny, was.Grant.Deny))))
	log("configure", slices.Concat(changedSettings(was.Grant.Settings, is.Grant.Settings),
		lists.Minus(is.switches(), was.switches()), prefixed("no longer", lists.Minus(was.switches(), is.switches()))))
}

func (r *Record) release() []string {
	details := []string{"version " + r.Version, "source " + credential.Redact(r.Source)}
	if r.Publisher != "" {
		details = append(details, "publisher "+string(r.Publisher))
	} else if !r.Bundled {
		details = append(details, "unsigned")
	}
	return append(details, when(r.Unconfined(), "unconfined")...)
}

// powers lists what the record allows, as the flags of grant would.
func (r *Record) powers() (all []string) {
	g, accepted := r.Grant, r.Grant.Accepted
	for _, path := range g.Paths {
		all = append(all, map[bool]string{false: "--read ", true: "--write "}[path.Write]+term.Quote(path.String()))
	}
	return slices.Concat(all, prefixed("--http", lists.Union(g.HTTP, accepted.HTTP)), prefixed("--tcp", lists.Union(g.TCP, accepted.TCP)),
		prefixed("--env", accepted.Env), prefixed("--client", accepted.Client), when(accepted.Storage, "--storage"), when(accepted.Git, "--git"),
		prefixed("no confirmation for", r.Always), when(r.AlwaysFlow, "no flow guard"), prefixed("no flow guard for", r.AlwaysSites))
}

func (r *Record) switches() []string {
	all := slices.Concat(when(r.Disabled, "disabled"), when(r.ReadOnly, "read-only"), prefixed("without", r.DisabledTools), prefixed("with", r.EnabledTools),
		when(r.Limits.Memory != 0, "memory "+r.Limits.Memory.String()), when(r.Limits.Timeout != 0, "timeout "+r.Limits.Timeout.String()))
	if r.Rate != nil {
		all = append(all, fmt.Sprint("rate ", *r.Rate))
	}
	return all
}

func changedSettings(was, is map[string]string) []string {
	return prefixed("setting", lists.Filter(lists.Union(lists.Keys(was), lists.Keys(is)), func(key string) bool { return was[key] != is[key] }))
}

func prefixed(prefix string, values []string) (all []string) {
	for _, value := range values {
		all = append(all, prefix+" "+value)
	}
	return all
}

func when(condition bool, text string) []string {
	if condition {
		return []string{text}
	}
	return nil
}
