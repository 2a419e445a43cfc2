package engine

import (
	"context"
	"crypto/rand"
	"io"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/base/clock"
	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

// A guest is stopped by a panic in a host function, which wazero turns into the
// error of the call. These are the places where a guest can spend its time.

// maxRandomRead takes a millisecond or two.
const maxRandomRead = 512 << 10

// Meter is called by an admitted guest every so often, whatever it is doing.
// Being in Go for a moment is also what lets the scheduler preempt it.
var Meter = Func{admit.MeterModule, admit.MeterFunc, []api.ValueType{api.ValueTypeI64}, []api.ValueType{api.ValueTypeI64}, tick}

func tick(_ context.Context, in *Instance, stack []uint64) {
	in.StopIfEnded()
	meter, err := admit.Tick(stack[0])
	if err != nil {
		panic(StackLimit())
	}
	stack[0] = meter
}

// StackLimit is the error of a guest that recursed too deeply.
func StackLimit() *sandbox.LimitError {
	return &sandbox.LimitError{Limit: sandbox.LimitStack, Value: manifest.Size(admit.MaxStack).String()}
}

// StopIfEnded traps the guest if its call is over.
func (in *Instance) StopIfEnded() {
	if in.Ctx.Err() != nil {
		panic(context.Cause(in.Ctx))
	}
}

// sleep is the guest's, which must not outlast its call.
func (in *Instance) sleep(ns int64) {
	clock.Sleep(in.Ctx, time.Duration(ns))
	in.StopIfEnded()
}

// Random returns the guest's source of random bytes.
func (in *Instance) Random() io.Reader { return randomness{in} }

// randomness reads in steps, since a guest can ask to have its whole memory filled.
type randomness struct{ in *Instance }

func (r randomness) Read(p []byte) (int, error) {
	r.in.StopIfEnded()
	return rand.Read(p[:min(len(p), maxRandomRead)])
}
