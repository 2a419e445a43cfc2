package component

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/engine/component"
)

const (
	runInterface   = "wasi:cli/run@0.2"
	worldInterface = "mcprun:plugin/server@1"
	// maxNamed keeps a message about another host's component readable.
	maxNamed = 5
)

// A Shape is what a component's exports make of it, if its manifest says no more.
type Shape int

// The shapes.
const (
	// Functions are each a tool.
	Functions Shape = iota
	// A Program has a main function and nothing else.
	Program
	// World is mcprun:plugin.
	World
)

func shapeOf(c *component.Component) Shape {
	switch {
	case exports(c, worldInterface):
		return World
	case exports(c, runInterface) && !slices.ContainsFunc(c.ExportedFuncs(), isTool):
		return Program
	}
	return Functions
}

func exports(c *component.Component, iface string) bool {
	return slices.ContainsFunc(c.ExportedFuncs(), func(f component.Signature) bool { return component.Compatible(f.Interface) == iface })
}

// isOwn reports whether an export is the author's, and not one of WASI's entry points
// or one through which a toolchain made its snapshot.
func isOwn(f component.Signature) bool {
	return !strings.HasPrefix(f.Interface, "wasi:") && !isPythonInit(f) && fullName(f) != "wizer-initialize"
}

// isPythonInit recognises the export that componentize-py leaves in all that it builds.
func isPythonInit(f component.Signature) bool {
	return fullName(f) == "exports#init" && slices.Contains(fieldNames(f.Type.Fields), "app-name")
}

// isPythonBuildFolder reports whether componentize-py mounts a folder of that name at the
// root while it builds. Python goes on looking there, for imports and a traceback's lines.
// For those it also opens the names that it gives to code with no file, such as <unknown>.
func isPythonBuildFolder(name string) bool {
	return strings.HasPrefix(name, "<") && strings.HasSuffix(name, ">") ||
		name == "python" || name == "world" || name == "bundled" || name != "" && strings.Trim(name, "0123456789") == ""
}

func isTool(f component.Signature) bool { return isOwn(f) && !hasHandle(f.Type) }

// hasHandle reports whether a type holds a resource, which JSON cannot.
func hasHandle(t *component.Type) bool {
	return t != nil && (t.Kind == component.Own || t.Kind == component.Borrow || hasHandle(t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f component.Field) bool { return hasHandle(f.Type) }))
}

// fullName spells a function as WIT's tools do: "a:b/c#f", or "f" outside an interface.
func fullName(f component.Signature) string { return strings.TrimPrefix(f.Interface+"#"+f.Name, "#") }

// shortInterface is the name of a function's interface, without its package or version.
func shortInterface(f component.Signature) string {
	name, _, _ := strings.Cut(f.Interface[strings.LastIndexByte(f.Interface, '/')+1:], "@")
	return name
}

// few lists the first of some names.
func few(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), maxNamed)] {
		shown = append(shown, fmt.Sprintf("%.100s", name))
	}
	if more := len(names) - maxNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}

// checkImports refuses a component that would otherwise fail only once it called what we lack.
func checkImports(c *component.Component) error {
	var lacking []string
	for _, f := range c.ImportedFuncs() {
		if known := host()[component.Compatible(f.Interface)]; known == nil && f.Interface != "" {
			lacking = append(lacking, f.Interface)
		} else if known[f.Name] == nil {
			lacking = append(lacking, fullName(f))
		}
	}
	lacking = slices.Compact(lacking)
	all := slices.Clone(lacking)
	for _, f := range c.ExportedFuncs() {
		all = append(all, f.Interface)
	}
	switch later := slices.DeleteFunc(slices.Compact(all), func(name string) bool { return !isWASI3(name) }); {
	case len(later) > 0:
		return fmt.Errorf("the component is for WASI 0.3 (%s), and mcprun runs WASI 0.2: build it for that, as with the target wasm32-wasip2", few(later))
	case len(lacking) > 0:
		return fmt.Errorf("the component has imports that mcprun does not provide: %s; compose it with a component that exports them, or build it without", few(lacking))
	}
	for _, f := range c.ImportedFuncs() {
		if err := checkType(f); err != nil {
			return err
		}
	}
	return nil
}

func isWASI3(name string) bool {
	return strings.HasPrefix(name, "wasi:") && strings.HasSuffix(component.Compatible(name), "@0.3")
}

// errNoTools says why a component has nothing to offer.
func errNoTools(c *component.Component) error {
	if left := leftOut(c); len(left) > 0 {
		return fmt.Errorf("each function that the component exports takes or returns a resource, which a tool cannot: %s", few(left))
	} else if exports(c, "wasi:http/incoming-handler@0.2") {
		return errors.New("the component is a web server (wasi:http/incoming-handler), which mcprun does not run: export functions, or wasi:cli/run")
	}
	return errors.New("the component exports no function that could be a tool, nor wasi:cli/run")
}

func leftOut(c *component.Component) (names []string) {
	for _, f := range c.ExportedFuncs() {
		if isOwn(f) && !isTool(f) {
			names = append(names, fullName(f))
		}
	}
	return names
}

// A Survey is what can be told of a component without compiling it.
type Survey struct {
	Shape Shape
	// Description is the first paragraph of its WIT's own, or "".
	Description string
	// LeftOut names the functions that cannot be tools, or is "".
	LeftOut string
	// Undescribed is set if its tools are functions, and it has none of its WIT's comments.
	Undescribed bool
}

// Is reports whether a WebAssembly binary is a component, and not a core module.
func Is(wasm []byte) bool { return component.Is(wasm) }

// Inspect fails if a component is not valid, or could never be a plugin.
func Inspect(wasm []byte) (*Survey, error) {
	c, err := component.Parse(wasm)
	if err == nil {
		err = checkImports(c)
	}
	if err != nil {
		return nil, err
	}
	s := &Survey{Shape: shapeOf(c), Description: readDocs(c.Custom(docsSection)).summary()}
	if s.Shape == Functions {
		s.Undescribed = c.Custom(docsSection) == nil
		if s.LeftOut = few(leftOut(c)); !slices.ContainsFunc(c.ExportedFuncs(), isTool) {
			return nil, errNoTools(c)
		}
	}
	return s, nil
}
