package store

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// defaultMaxOutput is about 10,000 tokens, where hosts start to warn.
	defaultMaxOutput = 40_000
	// defaultRate stops a runaway loop without slowing a busy model.
	defaultRate = 600
)

// Config is the user's config.toml, with defaults for what it leaves out.
type Config struct {
	Format int `toml:"format"`
	// Secrets is where new secrets go: "file" or "keyring".
	Secrets string `toml:"secrets"`
	// MaxOutput is characters per result, and Rate calls per plugin a minute; 0 is off.
	MaxOutput int `toml:"max_output"`
	Rate      int `toml:"rate"`
	// Confirm is the lowest risk that needs confirmation: "destructive" or "write".
	Confirm    string `toml:"confirm"`
	FlowGuard  bool   `toml:"flow_guard"`
	ToolSearch bool   `toml:"tool_search"`
	// LogArguments puts argument values in the audit log.
	LogArguments bool `toml:"log_arguments"`
	// Registries, if not nil, are searched in place of the official one.
	Registries []string                `toml:"registries"`
	Sigstore   SigstoreConfig          `toml:"sigstore"`
	OTel       OTelConfig              `toml:"otel"`
	HTTP       HTTPConfig              `toml:"http"`
	Undo       UndoConfig              `toml:"undo"`
	Plugins    map[string]PluginConfig `toml:"plugins"`
}

// SigstoreConfig says which authorities vouch for identities. TrustedRoot is an
// absolute path, or "" for the public ones.
type SigstoreConfig struct {
	TrustedRoot string `toml:"trusted_root"`
}

// HTTPConfig is how to reach the network. CAFile is absolute, or "".
type HTTPConfig struct {
	Proxy  string `toml:"proxy"`
	CAFile string `toml:"ca_file"`
}

// PluginConfig is the guards of one plugin. A nil Rate or an empty Confirm
// leaves the general one in force.
type PluginConfig struct {
	AlwaysLoad bool     `toml:"always_load"`
	Mask       []string `toml:"mask"`
	Rate       *int     `toml:"rate"`
	Confirm    string   `toml:"confirm"`
}

// DefaultConfig returns the configuration of a home with no config.toml.
func DefaultConfig() *Config {
	return &Config{Secrets: "file", MaxOutput: defaultMaxOutput, Rate: defaultRate, Confirm: "destructive", FlowGuard: true, Undo: defaultUndo}
}

// ConfigPath returns where config.toml is, or would be.
func (s *Store) ConfigPath() string { return filepath.Join(s.home, "config.toml") }

// Config reads config.toml, which mcprun never writes.
func (s *Store) Config() (*Config, error) {
	c := DefaultConfig()
	data, err := os.ReadFile(s.ConfigPath())
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return nil, err
	}
	err = textfile.DecodeTOML(data, c)
	if err == nil {
		err = c.check()
	}
	for _, path := range []*string{&c.HTTP.CAFile, &c.Sigstore.TrustedRoot} {
		if err == nil && *path != "" {
			*path, err = absolute(s.home, *path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.ConfigPath(), err)
	}
	return c, nil
}

func (c *Config) check() error {
	errs := []error{
		oneOf("secrets", &c.Secrets, "file", "keyring"),
		oneOf("confirm", &c.Confirm, "destructive", "write"),
		notNegative("max_output", c.MaxOutput),
		notNegative("rate", c.Rate),
		c.OTel.Check(),
	}
	for _, text := range c.Registries {
		if !isPlainAddress(text) {
			errs = append(errs, errors.New(`registries takes plain addresses, as in ["https://registry.example.com"]`))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Plugins)) {
		p, prefix := c.Plugins[name], "plugins."+name+"."
		if p.Confirm != "" {
			errs = append(errs, oneOf(prefix+"confirm", &p.Confirm, "destructive", "write"))
		}
		if p.Rate != nil {
			errs = append(errs, notNegative(prefix+"rate", *p.Rate))
		}
		for i := range p.Mask {
			errs = append(errs, oneOf(prefix+"mask", &p.Mask[i], "phone", "email", "card", "token"))
		}
		// Plugin names are lower case, so a guard under another spelling would be lost.
		if err := manifest.CheckName(strings.ToLower(name)); err != nil {
			errs = append(errs, fmt.Errorf("plugins.%s can guard no plugin: %w", name, err))
		}
		delete(c.Plugins, name)
		if _, twice := c.Plugins[strings.ToLower(name)]; twice {
			errs = append(errs, fmt.Errorf("plugins.%s is there twice, in different letter case", name))
		}
		c.Plugins[strings.ToLower(name)] = p
	}
	return errors.Join(errs...)
}

// oneOf checks a value, and puts it in lower case.
func oneOf(key string, value *string, allowed ...string) error {
	lower := strings.ToLower(strings.TrimSpace(*value))
	if !slices.Contains(allowed, lower) {
		return fmt.Errorf(`%s cannot be %q: use "%s"`, key, *value, strings.Join(allowed, `" or "`))
	}
	*value = lower
	return nil
}

func notNegative(key string, value int) error {
	if value < 0 {
		return fmt.Errorf("%s cannot be %d: use 0 to turn it off", key, value)
	}
	return nil
}
