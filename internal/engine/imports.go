package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/internal/engine/compile"
)

// maxListedImports keeps the error of a module for another host readable.
const maxListedImports = 5

// checkImports refuses a module that could never be instantiated, which would
// otherwise show only at its first call.
func checkImports(code *compile.Code, funcs []Func) error {
	var problems []string
	for _, i := range code.Imports {
		want, found := code.Linked.(Linked).Provides(i)
		if at := slices.IndexFunc(funcs, func(f Func) bool { return f.Module == i.LinkedModule() && f.Name == i.Name }); at >= 0 {
			want, found = admit.Signature{Params: funcs[at].Params, Results: funcs[at].Results}, true
		}
		switch name := fmt.Sprintf("the %s %.100q from %.100q", i.Kind, i.Name, i.Module); {
		case !found && i.Module == admit.ExtismModule:
			return errors.New(`the module is an Extism plugin, which its manifest's abi cannot run; set abi = "function" or "mcp"`)
		case !found || i.Kind != admit.Func:
			problems = append(problems, name)
		case want.String() != i.Type.String():
			problems = append(problems, fmt.Sprintf("%s as %.200s (it is %s)", name, i.Type, want))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	if more := len(problems) - maxListedImports; more > 0 {
		problems = append(problems[:maxListedImports], fmt.Sprintf("%d more", more))
	}
	return fmt.Errorf("the module has imports that mcprun does not provide: %s; build it for WASI preview 1 or Extism, or update mcprun",
		strings.Join(problems, ", "))
}
