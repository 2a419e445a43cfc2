package hostfuncs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcprun/mcprun/manifest"
)

const (
	// secretLifetime is how long a value is reused. A command such as
	// `gh auth token` is too slow for each request, yet its answer can change.
	secretLifetime = time.Minute
	// preloadTimeout bounds how long a stuck keyring or command holds up Scrub.
	preloadTimeout = 5 * time.Second
	// maxKnownValues bounds the past values of rotating secrets that stay blanked.
	maxKnownValues = 64
)

// exposedOrigin stands among a secret's origins for the guest itself.
const exposedOrigin = "plugin"

// ErrNoSecret is a SecretSource's answer for a secret that is not set.
var ErrNoSecret = errors.New("the secret is not set")

// A Secret is a credential and the user's consent to where it goes.
type Secret struct {
	Value string
	// Origins is what SecretOrigins gave when the user set the value. If a
	// setting or an update later points the plugin elsewhere, the value stays home.
	Origins []string
}

// A SecretSource holds one plugin's secrets.
type SecretSource interface {
	Secret(ctx context.Context, key string) (Secret, error)
}

// SecretOrigins returns everywhere that a secret goes under access, sorted.
func SecretOrigins(access *manifest.Access, key string) []string {
	if access.Manifest().Secrets[key].Expose {
		return []string{exposedOrigin}
	}
	var origins []string
	for _, rule := range access.SecretRules(key) {
		origins = append(origins, rule.Origin())
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

// Secrets is the gate between one plugin and its credentials. It is safe for
// concurrent use.
type Secrets struct {
	plugin   string
	access   *manifest.Access
	declared map[string]manifest.Secret
	keys     []string
	source   SecretSource
	issued   issued

	preload sync.Once
	forms   atomic.Pointer[blanker]

	turn   chan struct{} // a lock that a cancelled call stops waiting for
	loaded map[string]loadedSecret
	known  []string
}

type loadedSecret struct {
	Secret
	at time.Time
}

// NewSecrets returns the gate for the plugin installed under a name. With a
// nil source, no secret is set.
func NewSecrets(plugin string, access *manifest.Access, source SecretSource) *Secrets {
	declared := access.Manifest().Secrets
	return &Secrets{
		plugin: plugin, access: access, declared: declared, keys: slices.Sorted(maps.Keys(declared)), source: source,
		turn: make(chan struct{}, 1), loaded: map[string]loadedSecret{}, issued: issued{byKey: map[string][]string{}},
	}
}

// Exposed returns the value of a secret that the manifest marks expose = true.
// An optional one that is not set is "".
func (s *Secrets) Exposed(ctx context.Context, key string) (string, error) {
	if !s.declared[key].Expose {
		denial := &Denial{Action: "read", Resource: fmt.Sprintf("the secret %.64s", key), Reason: "its manifest does not expose it to the plugin"}
		if _, declared := s.declared[key]; declared { // to expose it would be the worse mend
			denial.Reason += ", whose code need not read it: mcprun adds it to the requests"
		} else {
			denial.Declare = fmt.Sprintf("[secrets.%.64s] expose = true", key)
		}
		return "", CallFrom(ctx).Deny(denial)
	}
	value, err := s.valueFor(ctx, key, []string{exposedOrigin})
	if value != "" {
		CallFrom(ctx).ReadPrivate()
	}
	return value, err
}

// Environ returns K=V for each secret that names a variable: its value if it
// is exposed, and otherwise a placeholder that the HTTP gate swaps.
func (s *Secrets) Environ(ctx context.Context) ([]string, error) {
	var environ []string
	for _, key := range s.keys {
		declared, value := s.declared[key], ""
		switch {
		case declared.Env == "":
			continue
		case declared.Expose && s.source != nil: // a catalog is read with no source, and must start
			var err error
			if value, err = s.Exposed(ctx, key); err != nil {
				return nil, err
			}
		default:
			secret, err := s.load(ctx, key) // the request that needs it reports a failure
			if value = s.standIn(key, secret); declared.Optional && errors.Is(err, ErrNoSecret) {
				value = ""
			}
		}
		if value != "" {
			environ = append(environ, declared.Env+"="+value)
		}
	}
	return environ, nil
}

// Scrub blanks the plugin's secrets, and their common encodings, in text.
func (s *Secrets) Scrub(text string) string { return s.blanker().blank(text) }

// Hide has a credential that is not one of the manifest's secrets, such as an
// OAuth token, blanked like one.
func (s *Secrets) Hide(ctx context.Context, value string) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	s.remember(value)
	return nil
}

// blanker covers every secret, used in this process or not: a server or the
// plugin's storage may hold a value from an earlier one.
func (s *Secrets) blanker() *blanker {
	if s == nil {
		return nil
	}
	s.preload.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), preloadTimeout)
		defer cancel()
		for _, key := range s.keys {
			_, _ = s.load(ctx, key) // the call that needs it reports the failure
		}
	})
	return s.forms.Load()
}

// valueFor returns a secret if it is bound to one of the origins, and "" for
// an optional one that is not set.
func (s *Secrets) valueFor(ctx context.Context, key string, origins []string) (string, error) {
	secret, err := s.load(ctx, key)
	var reason string
	switch missing := errors.Is(err, ErrNoSecret); {
	case missing && s.declared[key].Optional:
		return "", nil
	case missing:
		reason = "it is not set"
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		reason = err.Error()
	case slices.ContainsFunc(origins, func(origin string) bool { return slices.Contains(secret.Origins, origin) }):
		return secret.Value, nil
	default:
		reason = fmt.Sprintf("it was set for %s, not for %s", DescribeOrigins(secret.Origins), DescribeOrigins(origins))
	}
	return "", CallFrom(ctx).Deny(&Denial{Action: "use", Resource: "the secret " + key, Reason: reason, Command: []string{"secret", "set", s.plugin, key}})
}

// DescribeOrigins puts a secret's origins into words.
func DescribeOrigins(origins []string) string {
	switch {
	case len(origins) == 0:
		return "no address"
	case origins[0] == exposedOrigin:
		return "the plugin itself"
	}
	return strings.Join(origins, ", ")
}

func (s *Secrets) load(ctx context.Context, key string) (Secret, error) {
	if s.source == nil {
		return Secret{}, ErrNoSecret
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return Secret{}, ctx.Err()
	}
	if loaded := s.loaded[key]; time.Since(loaded.at) < secretLifetime {
		return loaded.Secret, nil
	}
	secret, err := s.source.Secret(ctx, key)
	if err == nil && secret.Value == "" {
		err = ErrNoSecret
	}
	if err != nil {
		return Secret{}, err
	}
	s.loaded[key] = loadedSecret{secret, time.Now()}
	if !s.declared[key].Expose || !s.isPublic(secret.Value) {
		s.remember(secret.Value)
	}
	return secret, nil
}

// isPublic reports whether value is also the plugin's name or a setting, as the
// password "postgres" is. Blanking it would wreck results, and reveal it.
func (s *Secrets) isPublic(value string) bool {
	return value == s.access.Manifest().Name || slices.Contains(slices.Collect(maps.Values(s.access.Settings())), value)
}

// remember has value blanked from now on. The caller holds the turn.
func (s *Secrets) remember(value string) {
	i := slices.Index(s.known, value)
	if i >= 0 { // keep the list in order of last use, so that no live value falls off it
		s.known = append(slices.Delete(s.known, i, i+1), value)
		return
	}
	s.known = append(s.known[max(0, len(s.known)-maxKnownValues-len(s.keys)):], value)
	s.forms.Store(newBlanker(s.known))
}
