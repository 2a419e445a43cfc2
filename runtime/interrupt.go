package runtime

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

// A guest is stopped by a panic in a host function, which wazero turns into the
// error of the call. These are the places where a guest can spend its time.

// maxRandomRead takes a millisecond or two.
const maxRandomRead = 512 << 10

func init() {
	i64 := []api.ValueType{api.ValueTypeI64}
	hostFuncs = append(hostFuncs, hostFunc{admit.MeterModule, admit.MeterFunc, i64, i64, tick})
}

// tick is called by an admitted guest every so often, whatever it is doing.
// Being in Go for a moment is also what lets the scheduler preempt it.
func tick(_ context.Context, in *instance, stack []uint64) {
	in.stopIfEnded()
	meter, err := admit.Tick(stack[0])
	if err != nil {
		panic(stackLimit())
	}
	stack[0] = meter
}

func (in *instance) stopIfEnded() {
	if in.ctx.Err() != nil {
		panic(context.Cause(in.ctx))
	}
}

// sleep is the guest's, which must not outlast its call.
func (in *instance) sleep(ns int64) {
	timer := time.NewTimer(time.Duration(ns))
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-in.ctx.Done():
		in.stopIfEnded()
	}
}

// randomness is the guest's, which can ask to have its whole memory filled.
type randomness struct{ in *instance }

func (r randomness) Read(p []byte) (int, error) {
	r.in.stopIfEnded()
	return rand.Read(p[:min(len(p), maxRandomRead)])
}
