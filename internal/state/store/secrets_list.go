package store

import (
	"crypto/sha256"
	"maps"
	"os"
	"slices"
	"time"
)

// A SecretInfo describes a secret without its value.
type SecretInfo struct {
	Plugin string `json:"plugin"`
	Key    string `json:"key"`
	// Source is "file", "keyring", "env" or "command", and "" if it is not set.
	Source string `json:"source"`
	// Env is the variable of an "env" source. A command may hold a credential
	// of its own, so it is not listed.
	Env      string `json:"env,omitempty"`
	Optional bool   `json:"optional"`
	// Origins is where it may go, and Unbound where the plugin would now send
	// it but may not until it is set again.
	Origins []string  `json:"origins"`
	Unbound []string  `json:"unbound,omitempty"`
	SetAt   time.Time `json:"set_at,omitzero"`
}

// List describes each secret that is declared or set, sorted by key.
func (s *Secrets) List() ([]SecretInfo, error) {
	secrets, err := s.read()
	if err != nil {
		return nil, err
	}
	declared := s.plugin.Manifest.Secrets
	keys := slices.AppendSeq(slices.Collect(maps.Keys(declared)), maps.Keys(secrets))
	slices.Sort(keys)
	var infos []SecretInfo
	for _, key := range slices.Compact(keys) {
		wanted, _ := s.Origins(key) // none for a key that an update dropped
		info := SecretInfo{Plugin: s.plugin.Name, Key: key, Optional: declared[key].Optional, Origins: wanted}
		if stored, ok := secrets[key]; ok {
			info.Source, info.Env, info.Origins, info.SetAt = stored.source(), stored.Env, stored.Origins, stored.SetAt
			info.Unbound = slices.DeleteFunc(wanted, func(origin string) bool { return slices.Contains(stored.Origins, origin) })
		}
		infos = append(infos, info)
	}
	return infos, nil
}

// Missing returns the keys that the user has to set: required ones without a
// value, and those that are bound to other origins than the plugin now uses.
func (s *Secrets) Missing() ([]string, error) {
	infos, err := s.List()
	var keys []string
	for _, info := range infos {
		if info.Source == "" && !info.Optional || len(info.Unbound) > 0 {
			keys = append(keys, info.Key)
		}
	}
	return keys, err
}

// ListSecrets describes the secrets of every installed plugin, and those that
// are set for a bundled plugin which is served without being installed.
func (s *Store) ListSecrets() (infos []SecretInfo, problems []Problem) {
	plugins, problems := s.Plugins()
	for _, name := range BundledNames() {
		if p, err := s.Bundled(name); err == nil && !s.Has(name) {
			plugins = append(plugins, p)
		}
	}
	for _, p := range plugins {
		listed, err := s.Secrets(p).List()
		if err != nil {
			problems = append(problems, Problem{p.Name, err})
		}
		infos = append(infos, slices.DeleteFunc(listed, func(info SecretInfo) bool { return !p.Installed && info.Source == "" })...)
	}
	return infos, problems
}

// Stamp returns a token that changes whenever one of the secrets is set or
// removed. It is for comparing, not for showing.
func (s *Secrets) Stamp() [sha256.Size]byte {
	data, _ := os.ReadFile(s.path) // An unreadable file yields no secret either.
	return sha256.Sum256(data)
}
