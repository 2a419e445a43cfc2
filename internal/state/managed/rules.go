package managed

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// Rules are one policy file. docs/guards.md describes each. A list that is nil is
// no rule, and one that is empty allows nothing.
type Rules struct {
	File   string `toml:"-" json:"file"`
	Format int    `toml:"format" json:"-"`

	Unsigned    *bool    `toml:"unsigned" json:"unsigned,omitzero"`
	Publishers  []string `toml:"publishers" json:"publishers,omitzero"`
	Sources     []string `toml:"sources" json:"sources,omitzero"`
	Confinement []string `toml:"confinement" json:"confinement,omitzero"`
	DenyHosts   []string `toml:"deny_hosts" json:"deny_hosts,omitzero"`
	DenyPaths   []string `toml:"deny_paths" json:"deny_paths,omitzero"`

	// These are floors under the guards of config.toml.
	Confirm      string   `toml:"confirm" json:"confirm,omitzero"`
	FlowGuard    bool     `toml:"flow_guard" json:"flow_guard,omitzero"`
	LogArguments bool     `toml:"log_arguments" json:"log_arguments,omitzero"`
	MaxOutput    int      `toml:"max_output" json:"max_output,omitzero"`
	Rate         int      `toml:"rate" json:"rate,omitzero"`
	Mask         []string `toml:"mask" json:"mask,omitzero"`

	OTel store.OTelConfig `toml:"otel" json:"otel,omitzero"`
}

// Parse reads a policy file, and puts each value in the form that is compared.
func Parse(file string, data []byte) (*Rules, error) {
	r := &Rules{File: file}
	if err := textfile.DecodeTOML(data, r); err != nil {
		return nil, err
	}
	var errs []error
	each := func(key string, values []string, normal func(string) (string, error)) {
		for i, value := range values {
			var err error
			if values[i], err = normal(strings.TrimSpace(value)); err != nil {
				errs = append(errs, fmt.Errorf("%s%s cannot hold %.200q: %w", lineOf(data, key, value), key, value, err))
			}
		}
	}
	each("publishers", r.Publishers, func(text string) (string, error) {
		key, err := pack.ParseKey([]byte(text))
		return string(key), err
	})
	each("sources", r.Sources, normalSource)
	each("confinement", r.Confinement, oneOf("wasm", "os", "remote", "none"))
	each("deny_hosts", r.DenyHosts, normalHost)
	ofAccount := inAccountHome(r.DenyPaths)
	each("deny_paths", r.DenyPaths, normalPath)
	if r.DenyPaths != nil {
		r.DenyPaths = lists.Union(r.DenyPaths, ofAccount)
	}
	each("mask", r.Mask, oneOf("phone", "email", "card", "token"))
	if confirm := []string{r.Confirm}; r.Confirm != "" || lineOf(data, "confirm", "") != "" {
		each("confirm", confirm, oneOf("destructive", "write"))
		r.Confirm = confirm[0]
	}
	for key, value := range map[string]int{"max_output": r.MaxOutput, "rate": r.Rate} {
		if value < 0 {
			errs = append(errs, fmt.Errorf("%s%s cannot be %d", lineOf(data, key, ""), key, value))
		}
	}
	if err := r.OTel.Check(); err != nil {
		errs = append(errs, fmt.Errorf("%s%w", lineOf(data, "otel", r.OTel.Endpoint), err))
	}
	return r, errors.Join(errs...)
}

// lineOf returns "line N: " for the value of a key, or else for the key.
func lineOf(data []byte, key, value string) string {
	text, _ := textfile.Decode(data) // as before, without an error
	found := regexp.MustCompile(`(?im)^[ \t\["']*` + key + `\b`).FindStringIndex(text)
	if found == nil {
		return ""
	}
	at := found[0] + max(strings.Index(text[found[0]:], value), 0)
	return fmt.Sprintf("line %d: ", 1+strings.Count(text[:at], "\n"))
}

func oneOf(allowed ...string) func(string) (string, error) {
	return func(value string) (string, error) {
		if value = strings.ToLower(value); !slices.Contains(allowed, value) {
			return "", fmt.Errorf(`use "%s"`, strings.Join(allowed, `" or "`))
		}
		return value, nil
	}
}

func normalHost(pattern string) (string, error) {
	if network, err := netip.ParsePrefix(pattern); err == nil {
		return network.Masked().String(), nil
	} else if pattern == "*" {
		return pattern, nil
	}
	name := strings.TrimPrefix(pattern, "*.")
	host, err := manifest.NormalHost(name)
	if err != nil {
		return "", errors.New("write a host, *.DOMAIN, an address or a network, with no scheme, port or path")
	}
	return strings.TrimSuffix(pattern, name) + host, nil
}

// inAccountHome spells out the globs that start with ~ for the account's own home, since anyone can set HOME.
func inAccountHome(globs []string) (spelled []string) {
	for _, glob := range globs {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(glob), "~"); ok {
			if account, err := user.Current(); err == nil && filepath.IsAbs(account.HomeDir) {
				spelled = append(spelled, filepath.Join(account.HomeDir, rest))
			}
		}
	}
	return spelled
}

// normalPath returns a glob as --deny takes it. Its ~ is that of whoever runs mcprun.
func normalPath(glob string) (string, error) {
	if glob == "~" || strings.HasPrefix(glob, "~/") || strings.HasPrefix(glob, `~\`) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		glob = filepath.Join(home, glob[1:])
	}
	if glob == "" || strings.ContainsAny(glob[:1], "~$%!") || strings.HasPrefix(glob, "../") {
		return "", errors.New("write a whole path, one that starts with ~/, or a name such as *.pem")
	}
	return glob, hostfuncs.CheckDeny(glob, nil)
}
