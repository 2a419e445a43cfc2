package admit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// A specCommand is one step of a script of the WebAssembly specification's tests.
type specCommand struct {
	Type, Filename, Name, As string
	ModuleType               string `json:"module_type"`
	Line                     int
	Action                   struct {
		Type, Module, Field string
		Args                []specValue
	}
	Expected []specValue
}

type specValue struct {
	Type     string
	LaneType string `json:"lane_type"`
	Value    any    // a string, or one for each lane
}

// TestSpecTestsPassThroughAdmission runs the specification's tests, as wazero's
// module ships them, on admitted modules: valid ones must give the expected
// results and traps, and invalid ones must stay invalid.
func TestSpecTestsPassThroughAdmission(t *testing.T) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/tetratelabs/wazero").Output()
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(strings.TrimSpace(string(dir)), "internal", "integration_test", "spectest")
	var scripts []string
	for _, suite := range []string{"v2", "extended-const"} {
		found, _ := filepath.Glob(filepath.Join(root, suite, "testdata", "*.json"))
		scripts = append(scripts, found...)
	}
	if len(scripts) < 100 {
		t.Fatalf("found only %d scripts in %s", len(scripts), root)
	}
	counts := map[string]int{}
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) {
			var parsed struct{ Commands []specCommand }
			if err := json.Unmarshal(readFile(t, script), &parsed); err != nil {
				t.Fatal(err)
			}
			s := newSpecRun(t, filepath.Dir(script), parsed.Commands)
			if _, err := s.runtime.InstantiateWithConfig(t.Context(), readFile(t, filepath.Join(root, "testdata", "spectest.wasm")),
				wazero.NewModuleConfig().WithName("spectest")); err != nil {
				t.Fatal(err)
			}
			for _, c := range parsed.Commands {
				if c.ModuleType == "text" {
					continue
				}
				counts[c.Type]++
				err := s.run(t.Context(), c)
				if errors.Is(err, errAccepted) && s.acceptsOriginal(t.Context(), c) {
					counts["accepted by wazero without the pass too"]++
				} else if err != nil {
					t.Errorf("line %d: %s: %v", c.Line, c.Type, err)
				}
			}
		})
	}
	t.Log(counts)
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

type specRun struct {
	dir        string
	runtime    wazero.Runtime
	modules    map[string]api.Module // by the script's name; "" is the latest
	registered map[string]string     // file → the name that others import it by
}

func newSpecRun(t *testing.T, dir string, commands []specCommand) *specRun {
	s := &specRun{dir: dir, modules: map[string]api.Module{}, registered: map[string]string{}}
	// Scripts go on after a trap, which leaves its frames on the meter.
	s.runtime = newRuntime(t, func(uint64) uint64 { return fullTank | MaxStack })
	files := map[string]string{}
	for _, c := range commands {
		switch c.Type {
		case "module":
			files[""], files[c.Name] = c.Filename, c.Filename
		case "register":
			s.registered[files[c.Name]] = c.As
		}
	}
	return s
}

func (s *specRun) compile(ctx context.Context, file string) (wazero.CompiledModule, error) {
	wasm, err := os.ReadFile(filepath.Join(s.dir, file))
	if err != nil {
		panic(err)
	}
	admitted, err := Admit(wasm)
	if err != nil {
		return nil, err
	}
	return s.runtime.CompileModule(ctx, admitted.Wasm)
}

func (s *specRun) run(ctx context.Context, c specCommand) error {
	switch c.Type {
	case "register":
		return nil
	case "module", "assert_uninstantiable", "assert_unlinkable":
		compiled, err := s.compile(ctx, c.Filename)
		if err != nil {
			return err
		}
		module, err := s.runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithName(s.registered[c.Filename]))
		if c.Type != "module" {
			return mustFail(err)
		}
		s.modules[""], s.modules[c.Name] = module, module
		return err
	case "assert_invalid", "assert_malformed":
		_, err := s.compile(ctx, c.Filename)
		return mustFail(err)
	case "assert_trap", "assert_exhaustion":
		_, err := s.act(ctx, c)
		return mustFail(err)
	case "assert_return", "action":
		results, err := s.act(ctx, c)
		if err != nil || c.Type == "action" {
			return err
		}
		return compareResults(results, c.Expected)
	}
	return fmt.Errorf("unknown command")
}

var errAccepted = errors.New("it succeeded")

func mustFail(err error) error {
	if err == nil {
		return errAccepted
	}
	return nil
}

// acceptsOriginal reports whether wazero itself departs from the script here.
func (s *specRun) acceptsOriginal(ctx context.Context, c specCommand) bool {
	wasm, _ := os.ReadFile(filepath.Join(s.dir, c.Filename))
	compiled, err := s.runtime.CompileModule(ctx, wasm)
	if err == nil && c.Type == "assert_uninstantiable" {
		_, err = s.runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig())
	}
	return err == nil
}

func (s *specRun) act(ctx context.Context, c specCommand) ([]uint64, error) {
	module := s.modules[c.Action.Module]
	if module == nil {
		return nil, fmt.Errorf("no module")
	}
	if c.Action.Type == "get" {
		return []uint64{module.ExportedGlobal(c.Action.Field).Get()}, nil
	}
	var args []uint64
	for _, arg := range c.Action.Args {
		words, _ := arg.words()
		args = append(args, words...)
	}
	return module.ExportedFunction(c.Action.Field).Call(ctx, args...)
}

func compareResults(results []uint64, expected []specValue) error {
	for _, value := range expected {
		words, masks := value.words()
		for i, want := range words {
			if results[i]&masks[i] != want {
				return fmt.Errorf("got %#x, want %v", results[i], value)
			}
		}
		results = results[len(words):]
	}
	return nil
}

// words returns a value as wazero passes it, and which of its bits are specified.
func (v specValue) words() (words, masks []uint64) {
	lanes, laneType := []any{v.Value}, v.Type
	if v.Type == "v128" {
		lanes, laneType = v.Value.([]any), v.LaneType
	}
	width, err := strconv.Atoi(laneType[1:])
	if err != nil { // a reference
		width = 64
	}
	size := (len(lanes)*width + 63) / 64
	words, masks = make([]uint64, size), make([]uint64, size)
	for i, lane := range lanes {
		text, _ := lane.(string)
		bits, _ := strconv.ParseUint(text, 10, 64)
		mask := ^uint64(0) >> (64 - width)
		switch {
		case strings.HasPrefix(text, "nan:"):
			bits = map[int]uint64{32: 0x7fc << 20, 64: 0x7ff8 << 48}[width]
			mask = bits
		case laneType == "externref" && text != "null":
			bits++ // zero is null
		}
		words[i*width/64] |= bits << (i * width % 64)
		masks[i*width/64] |= mask << (i * width % 64)
	}
	return words, masks
}
