package engine

import (
	"context"
	"fmt"

	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

const (
	// UserModule holds the host functions of hyper-mcp, which our SDKs use too.
	UserModule = "extism:host/user"
	// attachmentCost is charged for each attachment, so that empty ones are bounded too.
	attachmentCost = 256
)

// Raw is one call's traffic on the raw path, which copies straight from and to
// the guest's memory where Extism's moves eight bytes at a time.
type Raw struct {
	Input, Output []byte
	Failure       string
	Attachments   []string
	// Returned counts the bytes that the guest has handed over.
	Returned int
	pending  []byte
}

// returned is a view of bytes that the guest hands over, at a cost of at least least.
func (in *Instance) returned(args []uint64, least int) []byte {
	data := in.Bytes(args[0], args[1])
	if in.Raw.Returned += max(len(data), least); in.Raw.Returned > sandbox.MaxOutput {
		panic(sandbox.OutputLimit())
	}
	return data
}

var rawFuncs = []Func{
	I32Func(HostModule, "reply", 2, 1, func(_ context.Context, in *Instance, stack []uint64) {
		n := copy(in.Bytes(stack[0], stack[1]), in.Raw.pending)
		in.Raw.pending = in.Raw.pending[n:]
		stack[0] = uint64(n)
	}),
	replyFunc("input", 0, func(_ context.Context, in *Instance, _ []uint64) ([]byte, error) {
		return in.Raw.Input, nil
	}),
	I32Func(HostModule, "output", 2, 0, func(_ context.Context, in *Instance, stack []uint64) {
		in.Raw.Output = append([]byte{}, in.returned(stack, 0)...)
	}),
	I32Func(HostModule, "fail", 2, 0, func(_ context.Context, in *Instance, stack []uint64) {
		in.Raw.Failure = string(in.returned(stack, 0))
	}),
	I32Func(HostModule, "attach", 2, 1, func(_ context.Context, in *Instance, stack []uint64) {
		in.Raw.Attachments = append(in.Raw.Attachments, string(in.returned(stack, attachmentCost)))
		stack[0] = uint64(len(in.Raw.Attachments) - 1)
	}),
	replyFunc("setting", 2, func(_ context.Context, in *Instance, args []uint64) ([]byte, error) {
		key := in.Bytes(args[0], args[1])
		value, ok := in.Sandbox.Access.Settings()[string(key)]
		if !ok {
			return nil, fmt.Errorf("the setting %.80q has no value", key)
		}
		return []byte(value), nil
	}),
	I32Func(HostModule, "log", 3, 0, func(_ context.Context, in *Instance, stack []uint64) {
		levels := [...]string{"debug", "info", "warn", "error"}
		in.Sandbox.Log(levels[min(uint32(stack[0]), 3)], in.text(stack[1:], 2*sandbox.MaxLogLine))
	}),
	replyFunc("ask", 2, func(ctx context.Context, in *Instance, args []uint64) ([]byte, error) {
		return sandbox.AskAll(ctx, in.Bytes(args[0], args[1]))
	}),
	listChanged("tool"), listChanged("prompt"), listChanged("resource"),
}

func listChanged(kind string) Func {
	return I32Func(UserModule, "notify_"+kind+"_list_changed", 0, 0, func(ctx context.Context, _ *Instance, _ []uint64) {
		sandbox.Notify(ctx, "notifications/"+kind+"s/list_changed", []byte("{}"))
	})
}
