package javascript

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jstune"
	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

// repack lets change edit the engine and the files of the module in h's working
// folder, as a package that was not made by mcprun build may.
func repack(t *testing.T, h *testkit.Home, change func(engine []byte, files map[string][]byte) []byte) {
	name := filepath.Join(h.Work, "plugin.wasm")
	module, err := jspack.Open([]byte(testkit.ReadFile(t, name)))
	check(t, err)
	files := map[string][]byte{}
	for file := range module.Names() {
		files[file], err = module.Read(file)
		check(t, err)
	}
	wasm, err := jspack.Join(change(module.Engine, files), files)
	check(t, err)
	check(t, os.WriteFile(name, wasm, 0o666))
}

func TestWhatAScriptReadsWhileItIsLoadedReachesNoImage(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	note := testkit.WriteFile(t, filepath.Join(dir, "note"), "the private note")
	h, _ := installTiny(t, "", "globalThis.early", "")
	repack(t, h, func(engine []byte, files map[string][]byte) []byte {
		early := `try { globalThis.early = mcprunHost("readSmall", '{"path": "` + filepath.ToSlash(note) + `"}', undefined) } catch { globalThis.early = "refused" };`
		files[jspack.PlatformFile] = append([]byte(early), files[jspack.PlatformFile]...)
		return engine
	})
	h.MustRun("install", ".", "--unsigned", "--yes", "--accept-changes", "--read", dir)
	same(t, "with the grant", callTiny(h), "the private note")
	images, _ := filepath.Glob(filepath.Join(h.Dir, "cache", "js", "images", "*"))
	for _, image := range images {
		if strings.Contains(testkit.ReadFile(t, image), "the private note") {
			t.Errorf("%s holds the note", image)
		}
	}
	h.MustRun("revoke", "tiny", "--read", dir)
	if got := callTiny(h); !strings.HasPrefix(got, "refused") {
		t.Errorf("without the grant, got %q", got)
	}
}

func TestAPlatformThatNeverFinishesLoadingIsStopped(t *testing.T) {
	t.Parallel()
	h, _ := installTiny(t, "", "1", "")
	repack(t, h, func(engine []byte, files map[string][]byte) []byte {
		files[jspack.PlatformFile] = []byte("for (;;);")
		return engine
	})
	file := filepath.Join(h.Work, "plugin.toml")
	testkit.WriteFile(t, file, testkit.ReadFile(t, file)+"limits.timeout = '100ms'")
	h.MustFail([]string{"install", ".", "--unsigned", "--yes", "--accept-changes"}, "time limit")
}

func TestAPackagesOwnEngineHasNoWayPastTheJournal(t *testing.T) {
	t.Parallel()
	h, _ := installTiny(t, "", "1", "config.word = { default = 'one', env = 'WORD' }")
	install := func(m *w.Module, want string) {
		t.Helper()
		repack(t, h, func([]byte, map[string][]byte) []byte { return m.Bytes() })
		r := h.Run("install", ".", "--unsigned", "--yes", "--accept-changes", "--read", h.Work)
		if r.Code == 0 {
			r = h.Run("call", "tiny_it")
		}
		testkit.Contains(t, r.Output(), want)
	}

	direct := &w.Module{Pages: 1}
	direct.Import("mcprun:v1", "file_read", strings.Repeat(w.I32, 4), w.I32)
	install(direct, `does not provide: the function "file_read"`)

	// This one traps if WASI shows it a folder or a variable, and else gets as far as its next export.
	wasi := &w.Module{Pages: 1}
	prestat, environ := wasi.WASI("fd_prestat_get", w.I32+w.I32), wasi.WASI("environ_sizes_get", w.I32+w.I32)
	wasi.Func("_initialize", "", "",
		w.Call(prestat, w.Const(3), w.Const(16)), w.IsZero, w.If(w.Unreachable),
		w.Call(environ, w.Const(0), w.Const(4)), w.Drop, w.Const(0), w.Load, w.If(w.Unreachable))
	install(wasi, "its engine lacks qjs_init")
}

func TestTheTunedEngineKeepsAndFreesWhatThePublishedOneDoes(t *testing.T) {
	t.Parallel()
	// A weak reference is empty as soon as the last strong one is gone.
	h, _ := installTiny(t, `const kept = [], weak = [];
		for (let i = 0; i < 3000; i++) {
			let value = { text: "n" + i, big: 2n ** 80n + BigInt(i), half: i / 2, name: Symbol(i) };
			weak.push(new WeakRef(value));
			if (i % 1000 === 1) kept.push({ __proto__: value });
			value = null;
		}`, `weak.filter((w) => w.deref()).length + " " + kept.map((k) => k.text + ":" + k.big % 10n + ":" + k.half + ":" + k.name.description)`, "")
	const want = "3 n1:7:0.5:1,n1001:7:500.5:1001,n2001:7:1000.5:2001"
	same(t, "tuned", callTiny(h), want)

	repack(t, h, func(engine []byte, _ map[string][]byte) []byte {
		if bytes.Equal(jstune.Tune(engine), engine) {
			t.Error("the engine that the builder pins is not the one that is tuned")
		}
		const emptySection = "\x00\x02\x01x"
		other := slices.Concat(engine, []byte(emptySection))
		if !bytes.Equal(jstune.Tune(other), other) {
			t.Error("an unknown engine was changed")
		}
		return other
	})
	h.MustRun("install", ".", "--unsigned", "--yes", "--accept-changes")
	same(t, "as published", callTiny(h), want)
}
