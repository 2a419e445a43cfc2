package values

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcprun/mcprun/internal/author/pybuild"
	"github.com/mcprun/mcprun/internal/engine/component"
	"github.com/mcprun/mcprun/internal/testkit"
)

const (
	wasmtime = "wasmtime==51.0.0"
	// callsEach is the number of calls to each function.
	callsEach = 40
)

func TestComponentsAgreeWithWasmtime(t *testing.T) {
	testkit.Program(t, "uv")
	testkit.DependOn("e2e/values", "internal/engine")
	player := filepath.Join(t.TempDir(), "player.exe")
	run(t, nil, "go", "build", "-ldflags=-s -w", "-o", player, "./player")
	for name, build := range map[string]func(*testing.T) []byte{
		"jco":             func(t *testing.T) []byte { return testkit.JcoComponent(t) },
		"componentize-py": pythonComponent,
	} {
		t.Run(name, func(t *testing.T) {
			wasm, file := build(t), filepath.Join(t.TempDir(), "guest.wasm")
			if err := os.WriteFile(file, wasm, 0o600); err != nil {
				t.Fatal(err)
			}
			calls := generateCalls(t, wasm, name == "jco")
			ours := outcomes(t, run(t, calls, player, testkit.CompileCache(), file))
			theirs := outcomes(t, run(t, calls, testkit.Program(t, "uv"), "run", "--no-project", "--with="+wasmtime, "testdata/oracle.py", file))
			if len(ours) != len(calls) || len(theirs) != len(calls) {
				t.Fatalf("%d calls had %d outcomes on mcprun and %d on wasmtime", len(calls), len(ours), len(theirs))
			}
			for i, c := range calls {
				if !reflect.DeepEqual(ours[i], theirs[i]) {
					t.Fatalf("%v\nmcprun:   %v\nwasmtime: %v", c, ours[i], theirs[i])
				}
				if forwards := name == "componentize-py" && c.Name != "pass-cells"; ours[i].Seen == "" || forwards && len(ours[i].Passed) != len(c.Args) {
					t.Fatalf("%v did not reach the guest and the host: %v", c, ours[i])
				}
			}
		})
	}
}

type call struct {
	Interface string `json:"interface"`
	Name      string `json:"name"`
	Args      []any  `json:"args"`
}

type outcome struct {
	Result any
	Passed []any
	Seen   string
}

func outcomes(t *testing.T, output []byte) (all []outcome) {
	decoder := json.NewDecoder(bytes.NewReader(output))
	decoder.UseNumber()
	if err := decoder.Decode(&all); err != nil {
		t.Fatal(err)
	}
	return all
}

func run(t *testing.T, input any, program string, args ...string) []byte {
	t.Helper()
	stdin, _ := json.Marshal(input)
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	cmd.Env = append(os.Environ(), testkit.UVEnviron()...)
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(program), err, stderr.String())
	}
	return output
}

func pythonComponent(t *testing.T) []byte {
	source := t.TempDir() // Python writes beside what it imports
	if err := os.CopyFS(source, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	wit, err := os.ReadFile(filepath.Join(testkit.Root(), "testdata", "guests", "jco", "wit", "values.wit"))
	if err == nil {
		err = os.WriteFile(filepath.Join(source, "values.wit"), wit, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	built := filepath.Join(source, "guest.wasm")
	run(t, nil, testkit.Program(t, "uv"), "tool", "run", "--from="+pybuild.Componentize, "componentize-py", "--wit-path="+source, "--world=python",
		"componentize", "app", "--python-path="+source, "--output="+built)
	wasm, err := os.ReadFile(built)
	if err != nil {
		t.Fatal(err)
	}
	return wasm
}

func generateCalls(t *testing.T, wasm []byte, forJco bool) (calls []call) {
	c, err := component.Parse(wasm)
	if err != nil {
		t.Fatal(err)
	}
	g := generator{kinds: map[component.Kind]bool{}, forJco: forJco}
	for _, f := range c.ExportedFuncs() {
		if !strings.HasPrefix(f.Name, "pass-") {
			continue
		}
		args := rapid.Custom(func(t *rapid.T) any { return g.draw(t, f.Type) })
		for range callsEach {
			calls = append(calls, call{f.Interface, f.Name, args.Example(len(calls)).([]any)})
		}
	}
	for kind := component.Bool; kind <= component.Borrow; kind++ {
		if !g.kinds[kind] && kind != component.Map { // which is newer than WASI 0.2 and both toolchains
			t.Errorf("no value is a %s", kind)
		}
	}
	return calls
}

type generator struct {
	// kinds are those that have been drawn.
	kinds map[component.Kind]bool
	// forJco leaves out what makes jco's guests trap, on wasmtime too: a negative
	// s64, and a negative s8 in a variant.
	forJco, inVariant bool
}

func (g generator) draw(t *rapid.T, typ *component.Type) any {
	bytesOf := func(v any) string {
		b, _ := binary.Append(nil, binary.LittleEndian, v)
		return hex.EncodeToString(b)
	}
	odd := rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)})
	parts := []any{}
	switch g.kinds[typ.Kind] = true; typ.Kind {
	case component.F32:
		return bytesOf(rapid.OneOf(rapid.Float32(), rapid.Map(odd, func(f float64) float32 { return float32(f) })).Draw(t, "f32"))
	case component.F64:
		return bytesOf(rapid.OneOf(rapid.Float64(), odd).Draw(t, "f64"))
	case component.S8:
		if g.forJco && g.inVariant {
			return rapid.Int8Min(0).Draw(t, "s8")
		}
		return rapid.Int8().Draw(t, "s8")
	case component.S64:
		if g.forJco {
			return rapid.Int64Min(0).Draw(t, "s64")
		}
		return rapid.Int64().Draw(t, "s64")
	case component.Flags:
		return rapid.Uint32Max(uint32(uint64(1)<<len(typ.Fields)-1)).Draw(t, "flags")
	case component.List:
		if typ.Elem.Kind == component.U8 {
			return bytesOf(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		}
		for range rapid.IntRange(0, 4).Draw(t, "length") {
			parts = append(parts, g.draw(t, typ.Elem))
		}
	case component.Record, component.Tuple, component.FuncKind:
		for _, f := range typ.Fields {
			parts = append(parts, g.draw(t, f.Type))
		}
	case component.Enum, component.VariantKind, component.Option, component.Result:
		g.inVariant = true
		f := rapid.SampledFrom(typ.Fields).Draw(t, "case")
		if parts = append(parts, f.Name); f.Type != nil {
			parts = append(parts, g.draw(t, f.Type))
		}
	default:
		return plain[typ.Kind].Draw(t, typ.Kind.String())
	}
	return parts
}

var plain = map[component.Kind]*rapid.Generator[any]{
	component.Bool: rapid.Bool().AsAny(), component.Char: rapid.Rune().AsAny(), component.String: rapid.String().AsAny(),
	component.U8: rapid.Uint8().AsAny(), component.S16: rapid.Int16().AsAny(), component.U16: rapid.Uint16().AsAny(),
	component.S32: rapid.Int32().AsAny(), component.U32: rapid.Uint32().AsAny(), component.U64: rapid.Uint64().AsAny(),
	component.Own: rapid.Uint32().AsAny(), component.Borrow: rapid.Uint32().AsAny(),
}
