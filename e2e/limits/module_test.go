package limits

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

func TestInstallSaysWhatIsWrongWithAModule(t *testing.T) {
	program := func(change func(*guest)) []byte {
		g := newGuest()
		change(g)
		return g.program().Bytes()
	}
	good := program(func(*guest) {})
	h := testkit.NewHome(t)
	install := func(wasm []byte) []string {
		return []string{"install", writeFolder(t, "wild", "command", "", []string{"run"}, wasm), "--unsigned", "--yes"}
	}
	for want, wasm := range map[string][]byte{
		"declares 4294967295 types":        []byte(w.Header + "\x01\x05\xff\xff\xff\xff\x0f"),
		"Component Model":                  []byte("\x00asm\x0d\x00\x01\x00"),
		"cut short":                        good[:len(good)-2],
		"100000000 locals":                 program(func(g *guest) { g.Locals = 1e8 }),
		"100000000 table entries":          program(func(g *guest) { g.Tables = []w.Code{"\x70\x00" + w.Uint(1e8)} }),
		"tail calls (return_call)":         program(func(g *guest) { g.Func("", "", "", "\x12\x00") }),
		"not valid WebAssembly":            program(func(g *guest) { g.Func("", "", w.I32) }),
		`"launch" from "env"`:              program(func(g *guest) { g.Import("env", "launch", "", "") }),
		`"fd_teleport" from "wasi_`:        program(func(g *guest) { g.wasi("fd_teleport", 1) }),
		"it is (i32) -> (i32)":             program(func(g *guest) { g.wasi("fd_close", 2) }),
		`set abi = "function" or "mcp"`:    program(func(g *guest) { g.Import(kernel, "alloc", w.I64, w.I64) }),
		"Emscripten":                       program(func(g *guest) { g.Import("env", "emscripten_memcpy_js", "", "") }),
		"wasm32-wasip1 and without wasm-b": program(func(g *guest) { g.Import("wbg", "__wbindgen_throw", "", "") }),
	} {
		h.MustFail(install(wasm), want)
	}
	h.MustRun(install(good)...)
}

func TestAGoodPluginWorksBesideATruncatedOneAndOneThatTraps(t *testing.T) {
	h := homeWithOwnCache(t)
	cut := newGuest().tool("run", strings.Repeat("\x01", 100))
	cut.install(t, h, "cut")
	newGuest().tool("run", w.Unreachable).install(t, h, "traps")
	newGuest().tool("run").install(t, h, "good")
	rewriteFiles(t, h.Dir, func(data []byte) []byte {
		if bytes.Equal(data, cut.Bytes()) {
			return data[:len(data)/2]
		}
		return data
	})
	s := h.Connect(testkit.ClientOptions{})
	s.MustFail("traps_run", nil, "traps", "crashed", "unreachable")
	s.MustCall("good_run", nil)
	testkit.Eventually(t, "the server says why it skipped one", func() bool { return strings.Contains(s.Stderr(), "cut") })
	testkit.Contains(t, s.Stderr(), "damaged")
}

func homeWithOwnCache(t *testing.T) *testkit.Home {
	h := testkit.NewHome(t)
	_ = os.Remove(filepath.Join(h.Dir, "cache")) // a link, if there is one
	return h
}

// rewriteFiles changes the files under dir, and returns how many it changed.
func rewriteFiles(t *testing.T, dir string, change func([]byte) []byte) (changed int) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		before := testkit.ReadFile(t, path)
		if after := string(change([]byte(before))); after != before {
			changed++
			_ = os.Chmod(path, 0o600)
			testkit.WriteFile(t, path, after)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

// greeter prints text that is in its data.
func greeter() *guest {
	g := newGuest()
	g.Data(64, "hello")
	return g.program(writeTo(g.wasi("fd_write", 4), 1, 5))
}

func TestTheCacheHealsItself(t *testing.T) {
	h := homeWithOwnCache(t)
	cache := filepath.Join(h.Dir, "cache")
	greeter().install(t, h, "wild")
	for name, damage := range map[string]func([]byte) []byte{
		"truncated": func(data []byte) []byte { return data[:len(data)/2] },
		"a bit flipped in the offsets of functions": func(data []byte) []byte {
			if bytes.HasPrefix(data, []byte("WAZEVO")) {
				data[6+1+int(data[6])+4+2] ^= 0x40
			}
			return data
		},
	} {
		if rewriteFiles(t, cache, damage) == 0 {
			t.Fatalf("%s: found nothing to damage", name)
		}
		testkit.Contains(t, h.MustRun("call", "wild_run").Stdout, "hello")
	}

	// A file in its place defeats even root, unlike a folder's permissions.
	if err := os.RemoveAll(cache); err != nil {
		t.Fatal(err)
	}
	testkit.WriteFile(t, cache, "")
	testkit.Contains(t, h.MustRun("call", "wild_run").Stdout, "hello")
}

func TestManyProcessesFillOneCache(t *testing.T) {
	h := homeWithOwnCache(t)
	greeter().install(t, h, "wild")
	if err := os.RemoveAll(filepath.Join(h.Dir, "cache")); err != nil {
		t.Fatal(err)
	}
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if out, err := h.Command("call", "wild_run").CombinedOutput(); err != nil || !bytes.Contains(out, []byte("hello")) {
				t.Errorf("got %v: %s", err, out)
			}
		})
	}
	calls.Wait()
	if entries, _ := filepath.Glob(filepath.Join(h.Dir, "cache", "*", "index")); len(entries) != 1 {
		t.Errorf("the cache holds %v", entries)
	}
}

func TestBundledPluginsCompileInTheBackground(t *testing.T) {
	h := homeWithOwnCache(t)
	s := h.Connect(testkit.ClientOptions{})
	testkit.Contains(t, strings.Join(s.ToolNames(), " "), "time_get_current_time")
	testkit.Eventually(t, "the cache is filled without a call", func() bool {
		entries, _ := filepath.Glob(filepath.Join(h.Dir, "cache", "code-*", "index"))
		return len(entries) == 1
	})
}
