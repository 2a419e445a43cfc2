package compile

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine/admit"
	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "child" {
		panic(Child(os.Args[2:]))
	}
	m.Run()
}

var childCommand = []string{os.Args[0], "child"}

// answering returns a module whose export gives n, and a count of its reads.
func answering(n int32) (Source, *atomic.Int32) {
	m := &w.Module{Pages: 1}
	m.Data(8, "data")
	m.Func("answer", "", w.I32, w.Const(n))
	reads := new(atomic.Int32)
	return Source{Digest: fmt.Sprint(n), Read: func() ([]byte, error) { reads.Add(1); return m.Bytes(), nil }}, reads
}

type answerer struct {
	wazero.Runtime
	module api.Module
}

func linkAnswer(ctx context.Context, config wazero.RuntimeConfig, wasm []byte, _ *admit.Interface) (api.Closer, error) {
	r := wazero.NewRuntimeWithConfig(ctx, config)
	_, _ = r.NewHostModuleBuilder(admit.MeterModule).NewFunctionBuilder().
		WithFunc(func(meter uint64) uint64 { return meter }).Export(admit.MeterFunc).Instantiate(ctx)
	module, err := r.Instantiate(ctx, wasm)
	return answerer{r, module}, err
}

func checkAnswer(t *testing.T, c Compiler, source Source) {
	t.Helper()
	ctx := context.Background()
	code, err := c.Load(ctx, source, linkAnswer)
	if err != nil {
		t.Error(err)
		return
	}
	defer code.Close(ctx)
	module := code.Linked.(answerer).module
	results, err := module.ExportedFunction("answer").Call(ctx)
	if err != nil || fmt.Sprint(results[0]) != source.Digest || !code.HasFunc("answer") {
		t.Errorf("got %v, %v; want %s", results, err, source.Digest)
	}
}

func TestAModuleIsCompiledOnce(t *testing.T) {
	for _, command := range [][]string{nil, childCommand} {
		c := Compiler{Dir: filepath.Join(t.TempDir(), "cache [1]"), Command: command}
		source, reads := answering(7)
		var loads sync.WaitGroup
		for range 6 {
			loads.Go(func() { checkAnswer(t, c, source) })
			loads.Go(func() { _ = c.Warm(t.Context(), source) })
		}
		loads.Wait()
		other, _ := answering(8)
		checkAnswer(t, c, other)
		checkAnswer(t, c, source)
		if reads.Load() != 1 {
			t.Errorf("the module was read %d times", reads.Load())
		}
	}
}

func TestADamagedEntryIsRebuilt(t *testing.T) {
	c := Compiler{Dir: t.TempDir()}
	source, reads := answering(7)
	checkAnswer(t, c, source)
	e, _ := c.entryFor(source)
	damages := []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func(b []byte) []byte { return b[:len(b)/2] },
		func(b []byte) []byte { return append(b, 0) },
	}
	for percent := 0; percent < 100; percent += 33 {
		damages = append(damages, func(b []byte) []byte { b[len(b)*percent/100] ^= 0x40; return b })
	}
	for _, name := range append(e.code(), indexFile, moduleFile, imageFile) {
		for i, damage := range damages {
			data, _ := os.ReadFile(e.path(name))
			if err := os.WriteFile(e.path(name), damage(data), 0o600); err != nil {
				t.Fatal(err)
			}
			reads.Store(0)
			code, err := c.Load(t.Context(), source, withKernel)
			if err != nil {
				t.Fatal(err)
			}
			code.Close(t.Context())
			checkAnswer(t, c, source)
			if reads.Load() != 1 {
				t.Errorf("%s, damage %d: rebuilt %d times", name, i, reads.Load())
			}
		}
	}
}

// The checksum leaves out the machine code, so this holds wazero to checking it.
func TestEveryDamagedByteOfCodeIsNoticed(t *testing.T) {
	c := Compiler{Dir: t.TempDir()}
	source, _ := answering(7)
	checkAnswer(t, c, source)
	e, _ := c.entryFor(source)
	for _, name := range e.code() {
		data, _ := os.ReadFile(e.path(name))
		if start, end := findMachineCode(bytes.NewReader(data), int64(len(data))); end == start {
			t.Errorf("%s: wazero's format has changed, and loading is slower than it need be", name)
		}
		for i := 0; i < len(data); i += 1 + len(data)/400 {
			damaged := bytes.Clone(data)
			damaged[i] ^= 0x10
			_ = os.WriteFile(e.path(name), damaged, 0o600)
			if _, err := e.load(t.Context(), withKernel); err == nil {
				t.Errorf("%s: byte %d went unnoticed", name, i)
			}
		}
		_ = os.WriteFile(e.path(name), data, 0o600)
	}
	if _, err := e.load(t.Context(), withKernel); err != nil {
		t.Errorf("the restored entry: %v", err)
	}
}

// An entry from another processor is sound, but filed under another key.
func TestTheOutlineIsNeverRun(t *testing.T) {
	c := Compiler{Dir: t.TempDir()}
	source, _ := answering(7)
	checkAnswer(t, c, source)
	e, _ := c.entryFor(source)
	idx, _ := e.readIndex()
	for _, name := range e.code() {
		idx.Code[name+"0"] = idx.Code[name]
		delete(idx.Code, name)
		if err := os.Rename(e.path(name), e.path(name+"0")); err != nil {
			t.Fatal(err)
		}
	}
	if err := e.writeIndex(idx); err != nil {
		t.Fatal(err)
	}
	if _, err := e.load(t.Context(), alone); err == nil {
		t.Fatal("the entry loaded")
	}
	checkAnswer(t, c, source)
}

func TestWithoutACacheCodeIsKeptInMemory(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	source, _ := answering(7)
	checkAnswer(t, Compiler{}, source)
	unwritable := Compiler{Dir: filepath.Join(file, "cache"), Command: childCommand}
	checkAnswer(t, unwritable, source)
	t.Setenv("TMPDIR", unwritable.Dir)
	checkAnswer(t, unwritable, source)
}

func TestARefusalComesBackFromTheChild(t *testing.T) {
	illTyped := &w.Module{}
	illTyped.Func("f", "", w.I32)
	c := Compiler{Dir: t.TempDir(), Command: childCommand}
	for wasm, want := range map[string]string{
		w.Header + "\x01\x05\xff\xff\xff\xff\x0f": "declares 4294967295 types",
		string(illTyped.Bytes()):                  "not valid WebAssembly",
	} {
		_, err := c.Load(t.Context(), Source{Digest: want, Read: func() ([]byte, error) { return []byte(wasm), nil }}, alone)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if drafts, _ := filepath.Glob(filepath.Join(c.Dir, draftPrefix+"*")); len(drafts) > 0 {
		t.Errorf("left behind %v", drafts)
	}
}

func TestTheChildIsStoppedAtItsLimits(t *testing.T) {
	// Compiling this takes time and memory in proportion to locals × blocks.
	m := &w.Module{Locals: 5000}
	var uses strings.Builder
	for local := range m.Locals {
		uses.WriteString(w.Get(local) + w.Drop)
	}
	m.Func("f", "", "", strings.Repeat(w.Block(w.Get(0), w.BrIf(0)), 20_000), uses.String())
	for l, want := range map[limits]string{
		{200 * time.Millisecond, maxCompileMemory}: "longer than the limit of 200ms",
		{time.Minute, 64 << 20}:                    "more memory than the limit of 64 MiB",
	} {
		if err := l.run(t.Context(), childCommand, entry(t.TempDir()), m.Bytes()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPruningKeepsWhatWasUsedLast(t *testing.T) {
	c := Compiler{Dir: t.TempDir()}
	var entries []entry
	for n := range int32(4) {
		source, _ := answering(n)
		checkAnswer(t, c, source)
		e, _ := c.entryFor(source)
		entries = append(entries, e)
	}
	draft, foreign := filepath.Join(c.Dir, draftPrefix+"1"), filepath.Join(c.Dir, "other")
	for i, path := range []string{string(entries[0]), string(entries[1]), string(entries[2]), string(entries[3]), draft, foreign} {
		used := time.Now().Add(-time.Duration(i) * maxUnused * 2 / 5)
		_ = os.MkdirAll(path, 0o700)
		if err := os.Chtimes(path, used, used); err != nil {
			t.Fatal(err)
		}
	}
	left := func() string {
		_, draftErr := os.Stat(draft)
		_, foreignErr := os.Stat(foreign)
		return fmt.Sprint(entries[0].exists(), entries[1].exists(), entries[2].exists(), entries[3].exists(), draftErr == nil, foreignErr == nil)
	}
	if prune(c.Dir, entries[0], maxCacheSize); left() != "true true true false false true" {
		t.Errorf("by age: left %s", left())
	}
	source, _ := answering(2)
	checkAnswer(t, c, source)
	if prune(c.Dir, entries[0], entries[0].size(map[string]os.FileInfo{})*5/2); left() != "true false true false false true" {
		t.Errorf("by size: left %s", left())
	}
}
