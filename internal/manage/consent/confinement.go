package consent

import (
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/manifest"
)

// DescribeConfinement says in a few words what a manifest's Confinement means.
func DescribeConfinement(confinement string) string {
	return confinement + ": " + map[string]string{
		"wasm":   "a WebAssembly sandbox",
		"os":     "a native program, confined by the operating system",
		"remote": "it runs on another machine",
		"none":   "UNCONFINED, with all of your rights",
	}[confinement]
}

func (s *Summary) addConfinement(m *manifest.Manifest) {
	if s.Confinement = m.Confinement(); m.ABI.Traits().Native {
		s.Command, s.Runtime = slices.Concat(m.Process.Command, m.Args), runtimeOf(m)
	}
}

func runtimeOf(m *manifest.Manifest) (paths []string) {
	for _, guest := range lists.Keys(m.Process.Mounts) {
		paths = append(paths, m.Process.Mounts[guest])
	}
	return lists.Union(paths, nil)
}

// nativePowers returns what a process can do that a module cannot.
func nativePowers(m *manifest.Manifest) []string {
	const enough = 4
	switch paths := runtimeOf(m); {
	case m.Process.Unconfined:
		return []string{"do anything that you can, since it is unconfined: read and change all of your files, your other secrets included, and reach any host. " +
			"mcprun only pins its tools, and guards and logs its calls"}
	case !m.ABI.Traits().Native:
		return []string{}
	case len(paths) == 0:
		return []string{"run the system's programs, inside its sandbox"}
	case len(paths) > enough:
		return []string{"run the system's programs, inside its sandbox, and read its runtime: " + strings.Join(paths[:enough], ", ") + " and more (see inspect --json)"}
	default:
		return []string{"run the system's programs, inside its sandbox, and read its runtime: " + strings.Join(paths, ", ")}
	}
}
