package manifest

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
)

// fillsForm returns the scheme of a Setting's Fills, and the keys that stand for
// the user, password, host, port and path, with "" for a part that it leaves out.
func fillsForm(template string) (scheme string, keys []string, ok bool) {
	form := regexp.MustCompile(`^([a-z]+)://(?:\{(\w+)\}(?::\{(\w+)\})?@)?\{(\w+)\}(?::\{(\w+)\})?(?:/\{(\w+)\})?$`)
	match := form.FindStringSubmatch(template)
	if match == nil {
		return "", nil, false
	}
	return match[1], match[2:], true
}

func (m *Manifest) checkFills(s Setting) error {
	if s.Fills == "" {
		return nil
	}
	_, keys, ok := fillsFormWithOptions(s.Fills)
	if !ok || s.Default != nil || s.Env != "" {
		return errors.New(`fills must look like "db://{user}:{password}@{host}:{port}/{name}", on a setting with no default or env`)
	}
	for _, key := range keys {
		if key != "" && !m.fillable(key) {
			return fmt.Errorf("fills names %q, which is no other setting or secret", key)
		}
	}
	return nil
}

func (m *Manifest) fillable(key string) bool {
	s, setting := m.Config[key]
	_, secret := m.Secrets[key]
	return secret || setting && s.Fills == ""
}

// Unfold takes the settings that a user typed, and replaces each that has Fills
// with the settings and secrets in its URL. The URL itself is never stored, and
// never in an error. A setting typed beside it wins over the URL's.
func (m *Manifest) Unfold(typed map[string]string) (settings, secrets map[string]string, err error) {
	settings, secrets = map[string]string{}, map[string]string{}
	plain := maps.Clone(typed)
	for _, name := range sortedKeys(typed) {
		template := m.Config[name].Fills
		if template == "" {
			continue
		}
		delete(plain, name)
		parts, err := m.pastedParts(template, typed[name])
		if err != nil {
			return nil, nil, fmt.Errorf("setting %s: %w", name, err)
		}
		for key, value := range parts {
			if _, secret := m.Secrets[key]; !secret {
				settings[key] = value
			} else if value != "" {
				secrets[key] = value
			}
		}
	}
	maps.Copy(settings, plain)
	return settings, secrets, nil
}

// urlParts reads a URL by a template. A setting of the template that the URL
// leaves out returns to its default; any other keeps its value.
func (m *Manifest) urlParts(template, text string) (map[string]string, error) {
	scheme, keys, _ := fillsForm(template)
	u, err := url.Parse(strings.Trim(text, " \t\r\n\"'"))
	malformed := fmt.Errorf("that is not a URL like %s (in a password, write / as %%2F, ? as %%3F, # as %%23 and %% as %%25)", Expand(template, strings.ToUpper))
	if err != nil || !strings.HasPrefix(u.Scheme, scheme) || u.Hostname() == "" || u.Fragment != "" || strings.Contains(u.EscapedPath(), "@") {
		return nil, malformed
	}
	// This is no web form: a plus and a semicolon stand for themselves.
	options, err := url.ParseQuery(strings.NewReplacer("+", "%2B", ";", "%3B").Replace(u.RawQuery))
	if err != nil {
		return nil, malformed
	}
	password, _ := u.User.Password()
	parts := map[string]string{}
	for i, value := range []string{u.User.Username(), password, u.Hostname(), u.Port(), strings.TrimPrefix(u.Path, "/")} {
		if fallback := m.Config[keys[i]].Default; value == "" && fallback != nil {
			value = *fallback
		}
		parts[keys[i]] = value
	}
	delete(parts, "")
	for _, key := range sortedKeys(options) {
		if !m.fillable(key) {
			if strings.Contains(u.RawQuery, "@") { // the option may be the rest of a password
				return nil, malformed
			}
			return nil, fmt.Errorf("%s has no setting for the URL's option %.40q: take it out", m.Name, key)
		}
		parts[key] = options.Get(key)
	}
	return parts, nil
}
