package component

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"github.com/mcprun/mcprun/internal/engine/component"
)

// importsText has a line for each interface of the host, and under it one for each function's outline.
//
//go:embed imports.txt
var importsText string

// outlines holds them by interface and function.
var outlines = sync.OnceValue(func() map[[2]string]string {
	all := map[[2]string]string{}
	var interfaces []string
	for line := range strings.Lines(importsText) {
		if !strings.HasPrefix(line, "\t") {
			interfaces = strings.Fields(line)
			continue
		}
		function, outline, _ := strings.Cut(strings.TrimSpace(line), ": ")
		for _, name := range interfaces {
			all[[2]string{name, function}] = outline
		}
	}
	return all
})

// checkType refuses an import of one of the host's functions under another type.
func checkType(f component.Signature) error {
	if got, want := outline(f.Type), outlines()[[2]string{component.Compatible(f.Interface), f.Name}]; got != want {
		return fmt.Errorf("the component imports %.200s as %.200s, but it is %s: build it with the released WIT of that interface", fullName(f), got, want)
	}
	return nil
}

// outline spells a type without what a component may name as it likes. It also leaves out
// the cases of variants, enums and flags: a guest that has those wrong traps at the call.
func outline(t *component.Type) string {
	if t == nil {
		return "_"
	}
	fields := func() string {
		parts := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			parts[i] = outline(f.Type)
		}
		return strings.Join(parts, ", ")
	}
	switch t.Kind {
	case component.FuncKind:
		return strings.TrimSuffix("func("+fields()+") -> "+outline(t.Elem), " -> _")
	case component.List, component.Option:
		return t.Kind.String() + "<" + outline(t.Elem) + ">"
	case component.Record, component.Tuple, component.Result:
		return t.Kind.String() + "<" + fields() + ">"
	}
	return t.Kind.String()
}
