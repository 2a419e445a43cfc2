package component

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/engine/component"
)

const (
	// docsSection holds a WIT package's comments: a version byte, then JSON.
	docsSection = "package-docs"
	// maxDocs is ten times the comments of all of WASI.
	maxDocs = 2 << 20
)

// docs are the comments of a package, a world or an interface. All have the same members.
type docs struct {
	Docs       string          `json:"docs"`
	Worlds     map[string]docs `json:"worlds"`
	Interfaces map[string]docs `json:"interfaces"`
	Funcs      map[string]said `json:"funcs"`
	Types      map[string]said `json:"types"`
	// A world has these for exports, where the others may be imports.
	InterfaceExports map[string]docs `json:"interface_exports"`
	FuncExports      map[string]said `json:"func_exports"`
}

// said is the comment of a function or a type, and those of a type's fields or cases.
type said struct {
	Docs  string            `json:"docs"`
	Items map[string]string `json:"items"`
}

// UnmarshalJSON also takes the first version's form, a string.
func (s *said) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &s.Docs)
	}
	type members said
	return json.Unmarshal(data, (*members)(s))
}

// readDocs returns none for a section that it cannot read, since the component runs as well without.
func readDocs(section []byte) (d docs) {
	const newest = 1
	if len(section) == 0 || len(section) > maxDocs || section[0] > newest || json.Unmarshal(section[1:], &d) != nil {
		return docs{}
	}
	return d
}

// about returns the comments of the interface or the world that a function is in.
func (d docs) about(f component.Signature) docs {
	name := shortInterface(f)
	if found, ok := d.Interfaces[name]; ok && name != f.Interface {
		return found
	}
	var fallback docs
	for _, key := range slices.Sorted(maps.Keys(d.Worlds)) {
		world := d.Worlds[key]
		if found, ok := world.InterfaceExports[f.Interface]; ok {
			return found
		} else if found, ok := world.Interfaces[f.Interface]; ok {
			return found
		} else if f.Interface == "" && world.function(f.Name) != "" {
			return world
		} else if f.Interface == "" && fallback.Types == nil {
			fallback = world
		}
	}
	return fallback
}

func (d docs) function(name string) string {
	return strings.TrimSpace(cmp.Or(d.FuncExports[name].Docs, d.Funcs[name].Docs))
}

// summary returns the first paragraph about the package, or else about its one world, on one line.
func (d docs) summary() string {
	text := d.Docs
	for _, world := range d.Worlds {
		if len(d.Worlds) == 1 {
			text = cmp.Or(text, world.Docs)
		}
	}
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n\n")
	return strings.Join(strings.Fields(text), " ")
}
