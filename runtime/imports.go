package runtime

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

const (
	kernelModule = "extism:host/env"
	// maxListedImports keeps the error of a module for another host readable.
	maxListedImports = 5
)

// checkImports refuses a module that could never be instantiated, which would
// otherwise show only at its first call.
func (c *compiled) checkImports() error {
	var problems []string
	for _, i := range c.Imports {
		if i.Module == kernelModule && c.extism == nil {
			return errors.New(`the module is an Extism plugin, which its manifest's abi cannot run; set abi = "function" or "mcp"`)
		}
		if problem := c.checkImport(i); problem != "" {
			problems = append(problems, problem)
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

// checkImport describes an import that the host lacks, or returns "".
func (c *compiled) checkImport(i admit.Import) string {
	name := fmt.Sprintf("the %s %.100q from %.100q", i.Kind, i.Name, i.Module)
	if i.Kind != admit.Func {
		return name
	}
	want, found := c.provided(i)
	switch {
	case !found:
		return name
	case want.String() != i.Type.String():
		return fmt.Sprintf("%s as %.200s (it is %s)", name, i.Type, want)
	}
	return ""
}

// provided returns the type of the host's function for i.
func (c *compiled) provided(i admit.Import) (admit.Signature, bool) {
	module := i.LinkedModule()
	for _, f := range hostFuncs {
		if f.module == module && f.name == i.Name {
			return admit.Signature{Params: f.params, Results: f.results}, true
		}
	}
	switch {
	case module != wasi_snapshot_preview1.ModuleName && module != kernelModule:
	case c.extism != nil:
		// Extism does not show these. It names a missing one when the module is
		// instantiated, which installing does.
		return i.Type, true
	default:
		if f := c.wazero.Module(module).ExportedFunctionDefinitions()[i.Name]; f != nil {
			return admit.Signature{Params: f.ParamTypes(), Results: f.ResultTypes()}, true
		}
	}
	return admit.Signature{}, false
}
