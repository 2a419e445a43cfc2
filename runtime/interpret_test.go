package runtime

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine"
	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/manifest"
)

func TestReadsAreInterpretedUntilTheCompilerIsDone(t *testing.T) {
	// Each instance answers 1, then 2, and then traps.
	m := &w.Module{Pages: 1}
	m.Import(engine.HostModule, "input", "", w.I32)
	output := m.Import(engine.HostModule, "output", w.I32+w.I32, "")
	m.Func("_initialize", "", "", w.Const(0), w.Const('0'), w.Store)
	m.Func("run", "", w.I32, w.Const(0), w.Const(0), w.Load, w.Const(1), w.Add, w.Store,
		w.Const(0), w.Load, w.Const('3'), w.Equal, w.If(w.Unreachable), w.Call(output, w.Const(0), w.Const(1)), w.Const(0))
	r := New(Options{CacheDir: t.TempDir()})
	spec := tinyPlugin(t, New(Options{}), m).spec
	var reads atomic.Int32
	compile := make(chan struct{})
	spec.Interpret, spec.Module.Read = true, func() ([]byte, error) {
		if reads.Add(1) > 1 {
			<-compile
		}
		return m.Bytes(), nil
	}
	p := r.Plugin(spec)
	expect := func(risk manifest.Risk, want string) {
		t.Helper()
		patience := time.Minute
		if want == "waits" {
			patience = 50 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		got := "waits"
		if result, err := p.CallTool(ctx, &Call{Gates: &hostfuncs.Call{Risk: risk}}, "run", nil); err == nil {
			got = result.Content[0].(*mcp.TextContent).Text
		} else if !errors.Is(err, context.DeadlineExceeded) {
			got = err.Error()
		}
		if got != want {
			t.Errorf("at level %v: got %q, want %q", risk, got, want)
		}
	}
	expect(manifest.RiskRead, "1")
	expect(manifest.RiskWrite, "waits")
	expect(manifest.RiskRead, "2")
	time.AfterFunc(50*time.Millisecond, func() { close(compile) })
	expect(manifest.RiskRead, "1") // the interpreter's failure is not the answer
	expect(manifest.RiskWrite, "2")
	p.Close()

	p = r.Plugin(spec)
	defer p.Close()
	expect(manifest.RiskRead, "1")
	if reads.Load() != 2 {
		t.Errorf("the module was read %d times, and not once for each engine", reads.Load())
	}
}
