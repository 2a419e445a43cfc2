// Command player makes calls to a component on mcprun's engine:
//
//	player CACHE COMPONENT < CALLS > OUTCOMES
//
// It is a program because a test binary does not know wazero's version, and so
// could not use the code that mcprun has compiled for other tests.
package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/compile"
	"github.com/mcprun/mcprun/internal/engine/component"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

const witness = "test:guest/witness"

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

type unlimited struct{}

func (unlimited) Take(uint64) *sandbox.LimitError { return nil }
func (unlimited) Return(uint64)                   {}

type player struct {
	*component.Instance
	// passed is what the guest last passed to the host.
	passed []component.Value
}

func (p *player) call(iface, name string, args ...component.Value) component.Value {
	result, err := p.Func(iface, name).Call(args...)
	if err != nil {
		log.Fatalf("%s: %v", name, p.Explain(err))
	}
	return result
}

func (p *player) mirror(_ *component.Instance, args []component.Value) (component.Value, error) {
	if p.passed = args; len(args) == 1 {
		return args[0], nil
	}
	return args, nil
}

// host has the little of WASI that the guests' runtimes ask for as they start.
func host() component.Host {
	always := func(v component.Value) component.HostFunc {
		return func(*component.Instance, []component.Value) (component.Value, error) { return v, nil }
	}
	return component.Host{
		"wasi:cli/environment@0.2":        {"get-environment": always([]component.Value{}), "get-arguments": always([]component.Value{})},
		"wasi:clocks/monotonic-clock@0.2": {"now": always(uint64(1))},
		"wasi:random/random@0.2": {"get-random-bytes": func(_ *component.Instance, args []component.Value) (component.Value, error) {
			return make([]byte, args[0].(uint64)), nil
		}},
		"test:guest/values": {},
	}
}

func (p *player) start(cache string, wasm []byte, imports component.Host) {
	m := &manifest.Manifest{Name: "player"}
	access := must(manifest.Intersect(m, manifest.Grant{}))
	box := &sandbox.Sandbox{
		Manifest: m, Access: access, Limits: manifest.DefaultLimits(), Memory: unlimited{},
		Files: hostfuncs.FilesConfig{Access: access}, Secrets: hostfuncs.NewSecrets(m.Name, access, nil),
	}
	source := compile.Source{Digest: fmt.Sprintf("%x", sha256.Sum256(wasm)), Read: func() ([]byte, error) { return wasm, nil }}
	module := component.NewModule(&engine.Engine{Compiler: compile.Compiler{Dir: cache}}, source)
	p.Instance = must(module.Instantiate(context.Background(), box, imports, nil))
	p.Enter(context.Background())
}

func main() {
	var calls []struct {
		Interface, Name string
		Args            []any
	}
	input := json.NewDecoder(os.Stdin)
	input.UseNumber()
	must(0, input.Decode(&calls))
	p, imports := &player{}, host()
	for _, c := range calls {
		imports["test:guest/values"][c.Name] = p.mirror
	}
	p.start(os.Args[1], must(os.ReadFile(os.Args[2])), imports)
	var outcomes []map[string]any
	for _, c := range calls {
		t := p.Func(c.Interface, c.Name).Type
		p.passed = nil
		result := p.call(c.Interface, c.Name, p.decode(t, c.Args).([]component.Value)...)
		outcomes = append(outcomes, map[string]any{"result": p.encode(t.Elem, result), "passed": p.encode(t, p.passed), "seen": p.call(witness, "seen")})
	}
	must(0, json.NewEncoder(os.Stdout).Encode(outcomes))
}
