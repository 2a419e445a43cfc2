package component

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/engine"
	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/engine/compile"
)

// answers exports "t0", "t1" and so on, each from a module of its own. The
// modules differ only in their code, which adds n to a number in their data.
func answers(numbers ...int32) []byte {
	return repeat(len(numbers), func(b *builder, i int) {
		m := &w.Module{Pages: 1}
		m.Data(0, "\x64")
		m.Func("f", "", w.I32, w.Const(0), w.Load, w.Const(numbers[i]), w.Add)
		b.export(typeName(i), sortFunc, b.lift(b.from(b.start(b.module(m.Bytes())), sortCoreFunc, "f"), b.funcType(u32Code)))
	}).bytes()
}

func wantAnswers(t *testing.T, m Module, numbers ...uint32) {
	t.Helper()
	in, err := enter(t.Context(), t, m, newSandbox(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, n := range numbers {
		if got := in.mustCall(t, typeName(i)); got != 100+n {
			t.Errorf("module %d answered %v, want %d", i, got, 100+n)
		}
	}
}

var child = []string{os.Args[0], "compile"}

func TestAComponentRunsHoweverItIsCompiled(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"", t.TempDir(), filepath.Join(file, "unwritable")} {
		wantAnswers(t, newModule(t, compile.Compiler{Dir: dir}, "a", answers(1, 2, 1)), 1, 2, 1)
		wantAnswers(t, newModule(t, compile.Compiler{Dir: dir, Command: child}, "b", answers(3, 4)), 3, 4)
	}
}

func TestCodeIsCompiledOnceForAllComponentsThatHaveIt(t *testing.T) {
	dir := t.TempDir()
	if err := newModule(t, compile.Compiler{Dir: dir, Command: child}, "a", answers(1, 2)).Precompile(t.Context()); err != nil {
		t.Fatal(err)
	}
	noCompiler := compile.Compiler{Dir: dir, Command: []string{filepath.Join(dir, "missing")}}
	unread := NewModule(&engine.Engine{Compiler: noCompiler}, compile.Source{Digest: "a", Read: func() ([]byte, error) { return nil, errors.New("it was read") }})
	t.Cleanup(unread.Close)
	wantAnswers(t, unread, 1, 2)
	wantAnswers(t, newModule(t, noCompiler, "b", answers(2, 1, 2)), 2, 1, 2)
	wantError(t, newModule(t, noCompiler, "c", answers(2, 3)).Compile(t.Context()), "in core module 1 of the component: cannot start the compiler")
}

func TestADamagedCacheIsRebuilt(t *testing.T) {
	for _, pattern := range []string{"module.wasm", "index", "wazero-*/*"} {
		compiler := compile.Compiler{Dir: t.TempDir()}
		wantAnswers(t, newModule(t, compiler, "a", answers(1, 2)), 1, 2)
		files, _ := filepath.Glob(filepath.Join(compiler.Dir, "code-*", pattern))
		for _, file := range files {
			if err := os.Truncate(file, 9); err != nil {
				t.Fatal(err)
			}
		}
		wantAnswers(t, newModule(t, compiler, "a", answers(1, 2)), 1, 2)
		wantAnswers(t, newModule(t, compiler, "a", nil), 1, 2)
		if len(files) == 0 && pattern == "index" {
			t.Error("nothing was cached")
		}
	}
}

func TestInvalidCodeIsRefusedEvenInAModuleThatIsNeverUsed(t *testing.T) {
	m := &w.Module{}
	m.Func("f", "", w.I32, w.Add)
	wasm := build(func(b *builder) { b.module(m.Bytes()) }).bytes()
	for _, compiler := range []compile.Compiler{{}, {Dir: t.TempDir(), Command: child}} {
		wantError(t, newModule(t, compiler, "a", wasm).Compile(t.Context()), "not valid WebAssembly")
	}
}
