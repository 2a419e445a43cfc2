package manage

import (
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
)

// A PolicyReport is what is in force, and where each part comes from.
type PolicyReport struct {
	// Managed holds the rules of each policy file, and Places where such files are looked for.
	Managed managed.Policy `json:"managed"`
	Places  []string       `json:"places"`
	Guards  []GuardInForce `json:"guards"`
	// Refused gives the reason for each installed plugin that the managed policy keeps from running.
	Refused map[string]string `json:"refused"`
}

// A GuardInForce has its name in config.toml. With a Plugin, it differs for that one.
type GuardInForce struct {
	Name   string       `json:"name"`
	Plugin string       `json:"plugin,omitempty"`
	Value  any          `json:"value"`
	From   policy.Layer `json:"from"`
}

func guardOf[T comparable](name string, s policy.Setting[T]) GuardInForce {
	return GuardInForce{Name: name, Value: s.Value, From: s.From}
}

func pluginGuards(g policy.PluginGuards) []GuardInForce {
	confirm := GuardInForce{Name: "confirm", Value: "destructive", From: g.ConfirmWrites.From}
	if g.ConfirmWrites.Value {
		confirm.Value = "write"
	}
	return []GuardInForce{confirm, guardOf("rate", g.Rate)}
}

// Policy reports on the scope, as a server with no flags would see it.
func (m *Manager) Policy() (*PolicyReport, error) {
	settings, err := m.Settings()
	if err != nil {
		return nil, err
	}
	inForce := policy.Resolve(m.Scope, settings, policy.Flags{})
	g, usual := inForce.Guards, pluginGuards(inForce.GuardsOf(new(store.Record)))
	collector, from := settings.Collector()
	r := &PolicyReport{Managed: append(managed.Policy{}, settings.Managed...), Places: managed.Files(), Refused: map[string]string{}}
	r.Guards = append(usual, guardOf("flow_guard", g.FlowGuard), guardOf("max_output", g.MaxOutput), guardOf("log_arguments", g.LogArguments),
		guardOf("tool_search", g.ToolSearch), GuardInForce{Name: "otel", Value: collector.Endpoint, From: from})
	for _, p := range inForce.Plugins {
		for i, own := range pluginGuards(p.Guards) {
			if own.Plugin = p.Name; own.Value != usual[i].Value {
				r.Guards = append(r.Guards, own)
			}
		}
	}
	plugins, _ := m.Plugins() // list shows those that cannot be loaded
	for _, p := range plugins {
		if err := settings.Managed.CheckPlugin(p); err != nil {
			r.Refused[p.Name] = err.Error()
		}
	}
	return r, nil
}
