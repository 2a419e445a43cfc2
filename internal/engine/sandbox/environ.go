package sandbox

import (
	"context"
	"os"
	"strings"
)

// Environ returns a guest's variables: granted ones of the host, settings, and
// secrets or their placeholders.
func (s *Sandbox) Environ(ctx context.Context) (map[string]string, error) {
	environ := map[string]string{}
	for _, name := range s.Access.Env() {
		if value, ok := hostVariable(name); ok {
			environ[name] = value
		}
	}
	for key, value := range s.Access.Settings() {
		if setting, declared := s.Manifest.Config[key]; setting.Env != "" {
			environ[setting.Env] = value
		} else if abi := s.Manifest.ABI.Traits(); !declared && (abi.Script || abi.Native || abi.Component) { // such a server reads more than its code shows
			environ[key] = value
		}
	}
	secrets, err := s.Secrets.Environ(ctx)
	for _, variable := range secrets {
		name, value, _ := strings.Cut(variable, "=")
		environ[name] = value
	}
	return environ, err
}

// StandIns returns variables for the required settings that have no value yet,
// since many servers exit without them before listing anything.
func (s *Sandbox) StandIns() map[string]string {
	variables := map[string]string{}
	for key, setting := range s.Manifest.Config {
		if _, set := s.Access.Settings()[key]; set || setting.Optional || setting.Env == "" {
			continue
		}
		variables[setting.Env] = "unset"
		if strings.Contains(setting.Env, "URL") {
			variables[setting.Env] = "https://unset.invalid"
		}
	}
	return variables
}

// hostVariable returns a variable that a plugin was granted. Few systems set TZ,
// and a guest cannot read /etc/localtime, so an unset TZ is the system's zone.
func hostVariable(name string) (string, bool) {
	if value, ok := os.LookupEnv(name); ok || name != "TZ" {
		return value, ok
	}
	return zoneLinkedAt("/etc/localtime")
}

func zoneLinkedAt(link string) (string, bool) {
	target, _ := os.Readlink(link) // Windows has no such link, and so no zone
	_, zone, ok := strings.Cut(target, "/zoneinfo/")
	return zone, ok
}
