package install

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/managed"
)

// checkPolicyEarly refuses, before anything is fetched, what the request alone shows to be forbidden.
func checkPolicyEarly(kind source.Kind, r *source.Request) error {
	rules, err := managed.Current()
	if err == nil && kind.Prefix != "" && kind.Prefix != "exec:" { // a path is judged once it is absolute
		err = rules.CheckSource(kind.Prefix + r.Source[len(kind.Prefix):])
	}
	switch {
	case r.Unconfined:
		return cmp.Or(err, rules.CheckConfinement("none"))
	case !r.Updating && (len(r.Options[source.OptionNative]) > 0 || kind.Prefix == "pypi:" || kind.Prefix == "exec:"):
		return cmp.Or(err, rules.CheckConfinement("os"))
	}
	return err
}

// checkPolicy refuses a plugin that would never be served. One that is only inspected says so.
func (p *Plan) checkPolicy(context.Context) error {
	rules, err := managed.Current()
	if err != nil {
		return err
	}
	if err = rules.CheckPlugin(p.Plugin); err != nil && !p.request.Inspecting {
		return fmt.Errorf("%s is refused: %w", p.Plugin.Name, err)
	} else if err != nil {
		p.request.Warnings = append(p.request.Warnings, "It cannot be installed: "+err.Error()+".")
	}
	return nil
}
