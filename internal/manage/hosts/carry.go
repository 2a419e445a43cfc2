package hosts

import (
	"maps"
	"slices"
	"strconv"
	"time"
)

// decodeTimeout reads an entry's limit on a call. Under "timeout", some hosts
// count seconds and others milliseconds, of which none would want under 1,000.
func decodeTimeout(key string, value any) time.Duration {
	const longest = 30 * 24 * 60 * 60 // seconds; people write huge numbers for "never"
	seconds, err := strconv.ParseFloat(text(value), 64)
	if key == "timeout" && seconds >= 1000 {
		seconds /= 1000
	}
	if err != nil || !(seconds > 0) {
		return 0
	}
	return time.Duration(min(seconds, longest) * float64(time.Second))
}

// AllowTime has the host wait at least that long for a call to the entry name.
func (c *Config) AllowTime(name string, limit time.Duration) error {
	rule, ok := map[string]struct {
		key         string
		unit, usual time.Duration
	}{
		"claude-code": {"timeout", time.Millisecond, 30 * time.Minute},
		"codex":       {"tool_timeout_sec", time.Second, time.Minute},
		"gemini":      {"timeout", time.Millisecond, 10 * time.Minute},
		"opencode":    {"timeout", time.Millisecond, time.Minute},
		"zed":         {"timeout", time.Second, time.Minute},
	}[c.Host.Name]
	entry, _ := c.Server(name)
	if !ok || limit <= entry.Timeout || entry.Timeout == 0 && limit <= rule.usual {
		return nil
	}
	return c.setField(name, field{rule.key, int64((limit + rule.unit - 1) / rule.unit)})
}

// PassVariables has the host give the entry name those of its own variables.
// Hosts that pass on their whole environment, or cannot pass any, need nothing.
func (c *Config) PassVariables(name string, variables []string) error {
	entry, _ := c.Server(name)
	missing := slices.DeleteFunc(slices.Clone(variables), func(variable string) bool { return entry.Env[variable] != "" })
	start, spelled := map[string]string{"gemini": "${", "cursor": "${env:", "vscode": "${env:", "windsurf": "${env:"}[c.Host.Name]
	switch {
	case len(missing) == 0:
	case c.Host.Name == "codex":
		list := slices.Clone(items(dig(c.entries(), name, "env_vars")))
		for _, variable := range missing {
			list = append(list, variable)
		}
		return c.setField(name, field{"env_vars", list})
	case spelled:
		env := map[string]any{}
		maps.Insert(env, sorted(c.entries(), name, "env"))
		for _, variable := range missing {
			env[variable] = start + variable + "}"
		}
		return c.setField(name, field{"env", env})
	}
	return nil
}

func (c *Config) setField(name string, f field) error {
	text, err := c.syntax().set(c.text, c.Host.layout.key, name, []field{f})
	return c.apply(name, text, err)
}
