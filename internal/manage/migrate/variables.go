package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/state/store"
)

// variables holds the environment variables that an entry uses, with their
// present values.
type variables map[string]string

// reference matches what stands for a variable in a marked entry. No command
// line, variable or header can hold its NULs.
var reference = lazy.Regexp("\x00(\\w+)\x00")

// markVariables expands an entry as the host would, but with a reference in
// place of each environment variable.
func markVariables(file hosts.File, server hosts.Server) (hosts.Server, variables, error) {
	used, getenv := variables{}, file.Machine.Getenv
	file.Machine.Getenv = func(name string) string {
		value, mark := getenv(name), "\x00"+name+"\x00"
		if value == "" && server.Env[name] == "" {
			used[name] = "" // its default stands in for good
		}
		if value == "" || name == "HOME" || name == "USERPROFILE" || reference().FindString(mark) != mark {
			return value
		}
		used[name] = value
		return mark
	}
	marked, err := file.Expanded(server)
	return marked, used, err
}

// fill puts the present values into marked text.
func (v variables) fill(marked string) string {
	return reference().ReplaceAllStringFunc(marked, func(mark string) string { return v[strings.Trim(mark, "\x00")] })
}

// keep has m read at each start the variables that it can, and stores none that
// holds a secret. env is the marked entry's.
func (v variables) keep(m *Move, env map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		for key, secret := range m.Secrets {
			if secret.Value == v[name] && v[name] != "" {
				m.Secrets[key] = store.SecretValue{Env: name}
				m.Variables = append(m.Variables, name)
			}
		}
		// A grant is made from a folder's or a site's name, and cannot follow it.
		value, given := m.Grant.Settings[name]
		if given && m.Package != "" && env[name] == "\x00"+name+"\x00" && !strings.ContainsAny(value, `/\`) {
			delete(m.Grant.Settings, name)
			m.Variables, m.PassEnv = append(m.Variables, name), append(m.PassEnv, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v)) {
		for key, secret := range m.Secrets {
			overlap := strings.Contains(secret.Value, v[name]) || strings.Contains(v[name], secret.Value)
			if overlap && min(len(secret.Value), len(v[name])) >= hostfuncs.MinSecretLength {
				return fmt.Errorf("its secret %s is not the whole of the variable %s, so mcprun would have to store it", key, name)
			}
		}
		if !slices.Contains(m.Variables, name) && name != "PATH" {
			m.addNote("keeps the present value of " + name)
		}
	}
	m.Variables = slices.Compact(slices.Sorted(slices.Values(m.Variables)))
	return nil
}
