package reloop

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

func TestRewrittenProgramPrintsWhatTheNativeOneDoes(t *testing.T) {
	want, err := exec.Command("go", "run", "./testdata/paths").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, want)
	}
	file := filepath.Join(t.TempDir(), "paths.wasm")
	build := exec.Command("go", "build", "-trimpath", "-o", file, "./testdata/paths")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	original, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	wasm, err := Rewrite(original)
	if err != nil || bytes.Equal(wasm, original) {
		t.Fatalf("nothing was rewritten: %v", err)
	}

	r := wazero.NewRuntime(t.Context())
	defer r.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), r)
	var got strings.Builder
	_, err = r.InstantiateWithConfig(t.Context(), wasm, wazero.NewModuleConfig().WithStderr(&got).WithSysNanotime().WithSysNanosleep())
	if err != nil || got.String() != string(want) {
		t.Errorf("%v\ngot:\n%s\nwant:\n%s", err, &got, want)
	}
}

// countdown is a body in Go's form, whose second segment jumps to itself.
const countdown = "\x00\x03\x40\x02\x40\x02\x40\x20\x00\x0e\x01\x00\x01\x0b\x01\x0b" +
	"\x23\x00\x04\x40\x41\x01\x21\x00\x0c\x01\x0b\x41\x00\x0f\x0b\x00\x0b"

func moduleOf(body string) []byte {
	return appendSized(append([]byte(header), sectionCode), appendSized([]byte{1}, []byte(body)))
}

func TestJumpBackwardBecomesALoop(t *testing.T) {
	got, err := Rewrite(moduleOf(countdown))
	if want := moduleOf("\x00\x01\x03\x40\x23\x00\x0d\x00\x41\x00\x0f\x0b\x00\x0b"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %x, %v; want %x", got, err, want)
	}
}

func TestCodeThatGoDoesNotEmitIsRefused(t *testing.T) {
	for old, replacement := range map[string]string{
		"\x41\x01\x21\x00": "\x23\x01\x21\x00", // a computed jump
		"\x20\x00\x0e":     "\x20\x01\x0e",     // a table of something else
		"\x23\x00":         "\xfd\x00",         // a vector instruction
	} {
		if _, err := Rewrite(moduleOf(strings.Replace(countdown, old, replacement, 1))); err == nil {
			t.Errorf("%x was accepted", replacement)
		}
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add(countdown)
	f.Fuzz(func(t *testing.T, body string) {
		if wasm, err := Rewrite(moduleOf(body)); err == nil && !bytes.HasPrefix(wasm, []byte(header)) {
			t.Errorf("the result is no module: %x", wasm)
		}
	})
}
