package admit

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
)

func withBody(body ...w.Code) string {
	m := &w.Module{}
	m.Func("run", "", "", body...)
	return string(m.Bytes())
}

func withImport(module, name string) string {
	m := &w.Module{}
	m.Import(module, name, "", "")
	return string(m.Bytes())
}

func withLocals(n, functions int) string {
	m := &w.Module{Locals: n}
	for range functions {
		m.Func("", "", "")
	}
	return string(m.Bytes())
}

func refusals() map[string]string {
	return map[string]string{
		"":                                      "empty file",
		"\x00as":                                "cut short",
		"\x00asm\x0d\x00\x01\x00":               "Component Model",
		"\x7fELF\x02":                           "native program",
		"(module)":                              "wat2wasm",
		"<html>":                                "not a WebAssembly module",
		withBody()[:30]:                         "cut short",
		withLocals(1e8, 1):                      "100000000 locals in one function",
		withLocals(maxLocals, 400):              "or more locals",
		withImport("wbg", "__wbg_new_1"):        "wasm-bindgen",
		withImport("env", "emscripten_get_now"): "Emscripten",
		withImport("gojs", "runtime.wasmExit"):  "GOOS=wasip1",
		withImport(MeterModule, MeterFunc):      "reserved",

		w.Header + "\x01\x05\xff\xff\xff\xff\x0f":            "declares 4294967295 types in 0 bytes",
		w.Header + w.Section(4, "\x70\x00"+w.Uint(1<<27)):    "134217728 table entries",
		w.Header + w.Section(5, "\x03\x01\x01"):              featureThreads,
		w.Header + w.Section(5, "\x04\x01"):                  featureMemory64,
		w.Header + w.Section(5, "\x00\x01", "\x00\x01"):      featureMultiMemory,
		w.Header + w.Section(1, "\x5f\x00"):                  featureGC,
		w.Header + w.Section(7, w.Sized("meter")+"\x03\x00"): "names global 0",

		withBody("\x12\x00"):                  "tail calls (return_call)",
		withBody("\x1f\x40\x00\x0b"):          "exception handling (try_table)",
		withBody("\xfe\x03\x00"):              featureThreads,
		withBody("\xfd\x80\x02"):              featureRelaxedSIMD,
		withBody("\x27"):                      "unknown instruction 0x27",
		withBody(w.Const64(1), "\x24\x00"):    "names global 0",
		withBody(w.Call(1)):                   "names function 1",
		withBody(w.Call(0), w.Br(1)):          "names label 1",
		withBody("\x02\x01\x0b"):              "names type 1",
		withBody("\x0b", w.Forever(), "\x02"): "follow its end",
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for wasm, want := range refusals() {
		if _, err := Admit([]byte(wasm)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", wasm, err, want)
		}
	}
	for _, wasm := range []string{w.Header, withBody(), withLocals(maxLocals, 1), withImport("env", "host_call")} {
		mustAdmit(t, []byte(wasm))
	}
}

// sample has something for every rewrite of the pass.
func sample() []byte {
	m := &w.Module{Pages: 1, Locals: 1, Tables: []w.Code{"\x70\x00\x01"}}
	m.Import(ExtismModule, "http_request", w.I64+w.I64, w.I64)
	m.Import(ExtismModule, "load_u64", w.I64, w.I64)
	for _, name := range []string{"alloc", "reset", "store_u8", "store_u64", "http_status_code", "http_headers"} {
		m.Import(ExtismModule, name, "", "")
	}
	for _, name := range []string{"fd_renumber", "poll_oneoff", "fd_write", "path_open", "path_link", "path_rename", "path_symlink", "path_readlink"} {
		m.WASI(name, strings.Repeat(w.I32, 7))
	}
	leaf := m.Func("", "", "", strings.Repeat(w.Const(1)+w.Drop, 50))
	m.Element(0, leaf)
	m.Func("run", "", w.I32+w.I32,
		w.Loop(w.Block(w.Block(w.Get(0), "\x0e\x02\x00\x01\x01"), jump(1, 1)), w.Call(leaf), jump(0, 0)),
		w.Const(0), w.Const(0), w.Get(0), w.MemoryFill, w.Const(0), w.Const(0), w.Const(freeBulk), w.MemoryFill,
		"\xd2"+w.Uint(leaf), w.Const(1), w.TableGrow, w.Const(0), w.Return)
	m.Data(5000, "c")
	m.Data(0, "a")
	m.Data(1+maxDataGap, "b")
	return append(m.Bytes(), "\x00"+w.Sized(w.Sized("name")+w.Section(1, w.Uint(leaf)+w.Sized("leaf")))...)
}

func TestVersionFollowsTheOutput(t *testing.T) {
	admitted := mustAdmit(t, sample())
	outline, image := admitted.Outline()
	if want := fmt.Sprintf("%.4x", sha256.Sum256(slices.Concat(admitted.Wasm, outline, image))); Version != want {
		t.Errorf("the pass's output has changed, so cached code is stale: set Version to %q", want)
	}
}

func TestPartVersionFollowsTheOutput(t *testing.T) {
	admitted, err := AdmitPart(sample())
	if err != nil {
		t.Fatal(err)
	}
	outline, image := admitted.Outline()
	if want := fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(slices.Concat(admitted.Wasm, outline, image), admitted.Interface))); PartVersion != want {
		t.Errorf("the pass's output has changed, so cached code is stale: set PartVersion to %q", want)
	}
}

func TestInterfaceKeepsTheAuthorsNamesWhileHTTPIsRenamed(t *testing.T) {
	admitted := mustAdmit(t, sample())
	if !admitted.HasImport(ExtismModule, "http_request") || !admitted.HasFunc("run") || admitted.HasFunc("memory") {
		t.Errorf("got %+v", admitted.Interface)
	}
	if got := admitted.Imports[0].Type.String(); got != "(i64, i64) -> (i64)" {
		t.Errorf("got the type %s", got)
	}
	outline, _ := admitted.Outline()
	for _, wasm := range [][]byte{admitted.Wasm, outline} {
		compiled, err := newRuntime(t, nil).CompileModule(t.Context(), wasm)
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range []string{GuardedExtism, ExtismModule} {
			if module, name, _ := compiled.ImportedFunctions()[i].Import(); module != want {
				t.Errorf("%s comes from %s, want %s", name, module, want)
			}
		}
	}
}

func TestJoinedDataFillsMemoryAsBefore(t *testing.T) {
	for _, addresses := range [][]int32{{0, 4, 100, 2000}, {8, 0, 16}, {0, 1, 2}} {
		m := &w.Module{Pages: 1}
		want := make([]byte, pageSize)
		for i, address := range addresses {
			m.Data(address, fmt.Sprint("x", i))
			copy(want[address:], fmt.Sprint("x", i))
		}
		m.Func("run", "", "")
		module, _, _ := run(t, m, -1)
		if got, _ := module.Memory().Read(0, pageSize); !bytes.Equal(got, want) {
			t.Errorf("segments at %v: memory differs", addresses)
		}
		outline, image := mustAdmit(t, m.Bytes()).Outline()
		module, err := newRuntime(t, nil).Instantiate(t.Context(), outline)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := module.Memory().Read(0, pageSize)
		if image.CopyTo(got); !bytes.Equal(got, want) {
			t.Errorf("segments at %v: the outline's memory differs", addresses)
		}
	}
}

// FuzzAdmit checks that the pass never panics or touches its input, and that a
// module that is valid stays so.
func FuzzAdmit(f *testing.F) {
	f.Add(sample())
	for wasm := range refusals() {
		f.Add([]byte(wasm))
	}
	r := newRuntime(f, nil)
	validate := func(t *testing.T, wasm []byte) (err error) {
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("the compiler panicked: %v", p)
			}
		}()
		compiled, err := r.CompileModule(t.Context(), wasm)
		if err == nil {
			compiled.Close(t.Context())
		}
		return err
	}
	f.Fuzz(func(t *testing.T, wasm []byte) {
		before := bytes.Clone(wasm)
		admitted, err := Admit(wasm)
		if !bytes.Equal(wasm, before) {
			t.Fatal("the input was changed")
		}
		if err != nil {
			return
		}
		// The original's custom sections are unchecked, and can exhaust the decoder.
		m, _ := parse(wasm, false)
		original := []byte(header)
		for _, id := range []byte(sectionOrder) {
			original = appendSection(original, id, m.sections[id])
		}
		if err := validate(t, admitted.Wasm); err != nil && validate(t, original) == nil {
			t.Fatalf("a valid module became invalid: %v", err)
		}
	})
}
