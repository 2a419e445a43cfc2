package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// checkPolicyEarly refuses, before anything is fetched or run, what the request alone shows to be forbidden.
func checkPolicyEarly(kind source.Kind, r *source.Request) error {
	rules, err := managed.Current()
	if len(rules) == 0 {
		return err
	}
	if recorded := recordedSource(kind, r); recorded != "" {
		err = rules.CheckSource(recorded)
	}
	switch {
	case r.Unconfined:
		return cmp.Or(err, rules.CheckConfinement("none"))
	case kind.NoCode:
		return cmp.Or(err, rules.CheckConfinement("remote"))
	case !r.Updating && (len(r.Options[source.OptionNative]) > 0 || kind.Prefix == "pypi:" || kind.Prefix == "exec:"):
		return cmp.Or(err, rules.CheckConfinement("os"))
	}
	return err
}

// recordedSource spells a source as its record will, or returns "" if only fetching can tell.
func recordedSource(kind source.Kind, r *source.Request) string {
	rest := r.Source[len(kind.Prefix):]
	switch {
	case kind.Prefix == "exec:":
		if program, err := native.FindProgram(rest, cmp.Or(strings.Join(r.Options[source.OptionDir], ""), ".")); err == nil {
			program, _ = filepath.Abs(program)
			return kind.Prefix + program
		}
	case kind.Prefix != "":
		return kind.Prefix + rest
	case !slices.Contains(store.BundledNames(), rest):
		located, _ := manifest.ParsePathGrant(rest, false)
		return located.Path
	}
	return ""
}

// checkPolicy refuses a plugin that would never be served. One that is only inspected says so.
func (p *Plan) checkPolicy(context.Context) error {
	if err := managed.Allows(p.Plugin); err != nil && !p.request.Inspecting {
		return fmt.Errorf("%s is refused: %w", p.Plugin.Name, err)
	} else if err != nil {
		p.request.Warnings = append(p.request.Warnings, "It cannot be installed: "+err.Error()+".")
	}
	return nil
}

// logRefusal puts it in the log if err is the policy's.
func (p *Plan) logRefusal(err error) {
	if refusal, ok := errors.AsType[*managed.Refusal](err); ok && !p.request.Inspecting && !p.request.Checking {
		p.in.Store.Log("refusal", p.request.As, "install "+credential.Redact(p.request.Source), refusal.Error())
	}
}
