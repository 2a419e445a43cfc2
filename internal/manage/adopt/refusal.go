package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/runtime"
)

// maxNamed keeps a usage text from passing for a list of what is missing.
const maxNamed = 4

// A Refusal is why a server has no tools: one cause, the next step, and its own words.
type Refusal struct {
	name string
	// cause is a clause about the server. flags are those of install that mend it, and advice is any other step.
	cause, advice, said string
	flags               []string
	installed           string
	// needsMore is set if it surely lacks something that the user can add to the command.
	needsMore bool
	// Final is set if neither a grant nor a secret could mend it, and Limit if it met one.
	Final, Limit bool
	notInWasm    bool
}

// MayWaitFor reports whether setting the missing secrets could be all that the server needs.
func (r *Refusal) MayWaitFor(missing []string) bool {
	named := slices.ContainsFunc(missing, func(key string) bool { return strings.Contains(r.said, key) })
	return len(missing) > 0 && !r.Final && (named || !r.needsMore)
}

func (r *Refusal) Error() string {
	text := fmt.Sprintf("%s is refused: %s.", r.name, r.cause)
	if r.installed != "" {
		text = fmt.Sprintf("%s did not list its tools: %s.", r.installed, r.cause)
	}
	if len(r.flags) > 0 {
		text += "\n" + NextStep(r.installed, r.flags)
	}
	if r.advice != "" {
		text += "\n" + r.advice
	}
	if r.said != "" {
		text += "\n\nIts last words:\n  " + strings.ReplaceAll(r.said, "\n", "\n  ")
	}
	return term.CleanLines(text)
}

// NextStep tells the user to give flags to install, or to do the same for an installed plugin.
func NextStep(installed string, flags []string) string {
	command := map[string]string{"--http": "grant", "--tcp": "grant", "--read": "grant", "--memory": "limit", "--timeout": "limit"}[flags[0]]
	switch {
	case installed == "":
		return "To go on, add: " + term.Quote(flags...)
	case command == "":
		return "To go on, install it again with: " + term.Quote(flags...)
	}
	return fmt.Sprintf("To go on: %s, and then %s", term.Command(append([]string{command, installed}, flags...)...), term.Command("update", installed))
}

// A failure is a listing that gave no tools.
type failure struct {
	*Server
	sandbox.Listing
	said string
}

// Refuse returns why a listing is of no use, or nil if it is. A server whose code
// defines no tools may offer prompts or resources alone.
func (s *Server) Refuse(l sandbox.Listing) *Refusal {
	if l.Err == nil && (len(l.Catalog.Tools) > 0 || !l.Catalog.Empty() && !s.Survey.Tools) {
		return nil
	}
	f, headline := failure{Server: s, Listing: l}, "it lists no tools"
	if f.said = lastWords(l.Log); l.Err != nil {
		var rest string
		headline, rest, _ = strings.Cut(cmp.Or(l.Failure, l.Err.Error()), "\n")
		if f.said = cmp.Or(f.said, lastWords(rest)); errors.As(l.Err, new(*runtime.Failure)) || f.said == "" {
			f.said = lastWords(f.said + "\n" + headline)
		}
		headline = "it did not start (" + term.Shorten(headline, 200) + ")"
	} else if len(l.Catalog.LeftOut) > 0 {
		return &Refusal{name: s.Name, installed: s.Installed, cause: "none of its tools can be used: " + l.Catalog.LeftOut[0], Final: true}
	}
	r := f.find()
	if r.cause == "" {
		r.cause = headline
	} else if l.Err == nil {
		r.cause = headline + ", since " + r.cause
	}
	r.name, r.installed, r.said = s.Name, s.Installed, f.said
	return r
}
