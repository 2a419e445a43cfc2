package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/serve/approval"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/serve/relay"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
)

// A permission is something that a guard allows only with the user's consent.
type permission struct {
	// subject is what an "always" covers, within one plugin.
	subject string
	// action and resource go in the denial.
	action, resource string
	question         approval.Question
	// granted reads an "always" from a plugin's record, and grant writes one.
	// Without them, it lasts as long as the process.
	granted func(*store.Record) bool
	grant   func(*store.Record)
	// site is the host that a "site" answer remembers, if the question offers that.
	site string
	// required is set if the managed policy demands the question. An "always" is then
	// not offered, and one from before the policy does not count.
	required bool
}

// answers holds the "always" answers for plugins that are not installed, and so
// have no record to keep them in.
type answers struct{ always sync.Map }

// permit returns nil once the user allows p: through the client, else in their
// browser, else by `mcprun approve` or the console before the call is made again.
func permit(ctx context.Context, r *Request, p permission) *hostfuncs.Denial {
	plugin, key := r.Tool.Plugin, exactCall(r, p.action+" "+p.resource)
	if r.answers.granted(plugin, p) || r.answers.take(plugin, p, plugin.Store.UseAnswer(key)) {
		return nil
	}
	q := p.question
	q.Arguments = withDiffs(r, shownArguments(r.Args))
	if p.required {
		q.Always, q.Reason = "", q.Reason+" The managed policy requires this question."
	} else if !p.keptFor(plugin) {
		q.Always += ", until mcprun restarts"
	}
	choice, err := ask(ctx, r, key, q)
	if denial := r.Revoked(); denial != nil {
		return denial
	}
	if err == nil && ctx.Err() == nil {
		plugin.Store.Log("approval", plugin.Name, plugin.Runner.Scrub(q.Title), answerWord(choice))
	}
	denial := &hostfuncs.Denial{Action: p.action, Resource: p.resource, Reason: "the user did not allow it"}
	switch {
	case ctx.Err() != nil:
		denial.Reason = "the call ended before the user answered"
	case err != nil:
		denial.Reason = fmt.Sprintf("the user must confirm it, and %v", err)
		if waiting, err := plugin.Store.AskApproval(key, q); err != nil {
			denial.Reason += fmt.Sprintf(" (nor can it wait for approval: %v)", err)
		} else {
			denial.Reason += ". The user can approve it in a terminal or the console; then make the same call again"
			denial.Command = []string{"approve", waiting.ID()}
		}
	case r.answers.take(plugin, p, choice):
		return nil
	}
	return denial
}

// answerWord keeps what a client made up out of the log.
func answerWord(choice approval.Choice) string {
	if slices.Contains([]approval.Choice{approval.Once, approval.Site, approval.Always}, choice) {
		return string(choice)
	}
	return "deny"
}

// take reports whether choice allows the call, and keeps one that is to last.
func (a *answers) take(plugin *lineup.Plugin, p permission, choice approval.Choice) bool {
	switch {
	case choice == approval.Always:
		a.grant(plugin, p)
	case choice == approval.Site && p.site != "":
		rememberSite(plugin, p.site)
	default:
		return choice == approval.Once
	}
	return true
}

var errDismissed = errors.New("the question was dismissed")

func ask(ctx context.Context, r *Request, key string, q approval.Question) (approval.Choice, error) {
	switch {
	case r.Client.Can(relay.CanElicit):
		return elicitChoice(ctx, r, q)
	case r.Console == nil:
		return approval.Deny, errors.New("there is no terminal to ask on")
	}
	return r.Console.Ask(ctx, key, q)
}

// maxValueShown keeps one argument from pushing the others out of a client's dialog.
const maxValueShown = 2000

func elicitChoice(ctx context.Context, r *Request, q approval.Question) (approval.Choice, error) {
	message := []string{"mcprun asks: " + q.Title, q.Reason}
	for _, a := range q.Arguments {
		shown, rest := output.CutChars(a.Value, maxValueShown)
		if rest != "" {
			shown += fmt.Sprintf("… (%d more bytes not shown)", len(rest))
		}
		if a.Diff {
			shown = "\n" + shown
		}
		message = append(message, a.Name+": "+shown)
	}
	choices, help := `"once",`, "once: "+q.Once+". "
	if q.Site != "" {
		choices, help = choices+`"site",`, help+"site: "+q.Site+". "
	}
	if q.Always != "" {
		choices, help = choices+`"always",`, help+"always: "+q.Always+". "
	}
	form := `{"type":"object","required":["choice"],"properties":{"choice":` +
		`{"type":"string","title":"Allow it?","enum":[` + choices + `"deny"],"description":` + string(output.Encode(help+"deny: Nothing happens.")) + `}}}`
	answer, err := r.Elicit(ctx, strings.Join(message, "\n"), json.RawMessage(form))
	switch {
	case err != nil:
		return approval.Deny, err
	case answer.Action == "decline":
		return approval.Deny, nil
	case answer.Action != "accept":
		return approval.Deny, errDismissed
	}
	choice, _ := answer.Content["choice"].(string)
	return approval.Choice(choice), nil
}

// shownArguments spells each argument as JSON on one line, with nothing in it
// that could hide or pass for our own words.
func shownArguments(args json.RawMessage) []approval.Argument {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(canonicalJSON(args), &members) // what is no object has no arguments to show
	var shown []approval.Argument
	for _, name := range slices.Sorted(maps.Keys(members)) {
		label := name
		if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
			label = visible(output.Encode(name))
		}
		shown = append(shown, approval.Argument{Name: label, Value: visible(members[name])})
	}
	return shown
}

// visible escapes the characters of JSON text that draw nothing.
func visible(text json.RawMessage) string {
	var b strings.Builder
	for _, r := range string(text) {
		if unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

// keptFor reports whether an "always" goes in the plugin's record.
func (p permission) keptFor(plugin *lineup.Plugin) bool {
	return p.grant != nil && (plugin.Origin == policy.Installed || plugin.Origin == policy.InProject)
}

// granted reads the record afresh, so that an answer given or revoked a moment
// ago, in any process, holds for this call.
func (a *answers) granted(plugin *lineup.Plugin, p permission) bool {
	if p.required {
		return false
	}
	if _, ok := a.always.Load(pluginID(plugin) + p.subject); ok || !p.keptFor(plugin) {
		return ok
	}
	record, err := plugin.Store.Record(plugin.Name)
	return err == nil && record.Owner() == plugin.Owner() && p.granted(record)
}

// grant keeps an "always". If the record cannot be written, the user is asked again.
func (a *answers) grant(plugin *lineup.Plugin, p permission) {
	if !p.keptFor(plugin) {
		a.always.Store(pluginID(plugin)+p.subject, true)
		return
	}
	keepAnswer(plugin, func(record *store.Record) {
		if !p.granted(record) {
			p.grant(record)
		}
	})
}

// keepAnswer edits a plugin's record, unless the plugin was replaced while the user thought about it.
func keepAnswer(plugin *lineup.Plugin, edit func(*store.Record)) {
	_ = plugin.Store.Update(plugin.Name, func(record *store.Record) error {
		if record.Owner() == plugin.Owner() && record.Digest == plugin.Digest {
			edit(record)
		}
		return nil
	})
}
