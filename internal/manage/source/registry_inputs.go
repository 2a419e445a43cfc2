package source

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/registry"
	"github.com/mcprun/mcprun/manifest"
)

// inputs answers an entry's questions: from --config, from the last install, or by asking.
type inputs struct {
	ctx     context.Context
	ui      consent.User
	r       *Request
	earlier map[string]string
	// answers holds the user's own, and missing the flags that would give those that are lacking.
	answers map[string]string
	missing []string
	// hints has a line for each of those that the entry describes.
	hints string
}

func newInputs(ctx context.Context, ui consent.User, r *Request, earlier map[string]string) *inputs {
	return &inputs{ctx: ctx, ui: ui, r: r, earlier: earlier, answers: map[string]string{}}
}

func (in *inputs) answer(q registry.Question) (value string, err error) {
	if q.Format == "filepath" { // which files it gets to hear of is the user's choice alone
		q.Default = ""
	}
	value, answered := in.earlier[q.Key]
	for _, later := range []map[string]string{in.r.Grant.Settings, in.answers} {
		if typed, ok := later[q.Key]; ok {
			value, answered = typed, true
		}
	}
	if answered && value == "" && !q.IsRequired { // the user wants it left out, default and all
		in.answers[q.Key] = ""
		return "", nil
	}
	for _, variable := range in.r.Options[optionEnv] {
		if typed, ok := strings.CutPrefix(variable, q.Key+"="); ok {
			value = typed
		}
	}
	if value == "" && q.IsRequired && in.ui.Interactive() && !in.r.Yes && !in.r.Inspecting {
		if value, err = in.ask(q); err != nil {
			return "", err
		}
	}
	switch {
	case value != "":
		if value, err = normalise(q, value); err == nil {
			in.answers[q.Key] = value
		}
		return value, err
	case q.IsRequired && q.Default == "":
		in.missing = append(in.missing, "--config", q.Key+"="+cmp.Or(strings.Join(q.Choices, "|"), "VALUE"))
		if q.Description != "" {
			in.hints += "\n  " + term.Shorten(q.Key+": "+q.Description, 300)
		}
	}
	return q.Default, nil
}

// normalise checks a value, and makes a path absolute, since the server runs elsewhere.
func normalise(q registry.Question, value string) (string, error) {
	if err := q.Check(value); err != nil || q.Format != "filepath" {
		return value, err
	}
	path, err := manifest.ParsePathGrant(value, false)
	return path.Path, err
}

func (in *inputs) ask(q registry.Question) (string, error) {
	in.ui.ShowDescription(term.Shorten(q.Description, 400))
	prompt := "Setting " + q.Key
	if len(q.Choices) > 0 {
		prompt += " (" + strings.Join(q.Choices, ", ") + ")"
	}
	if q.Default != "" {
		prompt += " (empty for " + q.Default + ")"
	}
	for {
		value, err := in.ui.Line(in.ctx, term.Shorten(prompt, 300)+":")
		if err != nil || value == "" {
			return "", err
		}
		if _, err = normalise(q, value); err == nil {
			return value, nil
		}
		in.ui.Printf("%s\n", term.Clean(err.Error()))
	}
}

// finish refuses a launch that lacks an answer. Otherwise it takes the answers out of the request's
// settings, since they now stand in the launch.
func (in *inputs) finish(way registry.Way) error {
	if len(in.missing) > 0 && in.r.Updating {
		return fmt.Errorf("it now needs more. Run the update on a terminal, or install it again with: %s%s", term.Quote(in.missing...), in.hints)
	} else if len(in.missing) > 0 && (!in.r.Inspecting || way.Via == registry.ViaRemote) {
		if (way.Via == registry.ViaNPM || way.Via == registry.ViaPyPI) && !in.r.Unsigned && (in.r.Yes || !in.ui.Interactive()) {
			in.hints += "\nIf nobody signed its package, it also needs --unsigned. To see who made it: " + term.Command("inspect", in.r.Source)
		}
		return fmt.Errorf("it needs settings, which install takes as: %s%s", term.Quote(in.missing...), in.hints)
	} else if len(in.missing) > 0 {
		in.ui.Warn("it needs settings, which may decide what it reaches. To see it with them, add: %s", term.Quote(in.missing...))
	}
	in.r.Grant.Settings = maps.Clone(in.r.Grant.Settings)
	maps.DeleteFunc(in.r.Grant.Settings, func(key, _ string) bool {
		_, answered := in.answers[key]
		return answered
	})
	return nil
}
