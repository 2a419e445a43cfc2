package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// maxNetName is longer than any HOST:PORT or secret's key, and bounds what the
// host copies from a guest that claims otherwise.
const maxNetName = 512

var tcpFuncs = []Func{
	countFunc("tcp_dial", 3, func(ctx context.Context, in *Instance, args []uint64) (int, error) {
		ctx, cancel := withGuestTimeout(ctx, int32(args[2]))
		defer cancel()
		id, err := in.TCP.Dial(ctx, in.text(args, maxNetName))
		return int(id), err
	}),
	countFunc("tcp_tls", 4, func(ctx context.Context, in *Instance, args []uint64) (int, error) {
		var options hostfuncs.TLSOptions
		if data := in.Bytes(args[1], args[2]); len(data) > 0 {
			if err := json.Unmarshal(data[:min(len(data), sandbox.MaxRequestHead)], &options); err != nil {
				return 0, fmt.Errorf("the TLS options are not the expected JSON: %w", err)
			}
		}
		ctx, cancel := withGuestTimeout(ctx, int32(args[3]))
		defer cancel()
		return 0, in.TCP.StartTLS(ctx, int32(args[0]), options)
	}),
	transferFunc("tcp_read", (*hostfuncs.TCP).Read),
	transferFunc("tcp_write", (*hostfuncs.TCP).Write),
	I32Func(HostModule, "tcp_close", 1, 0, func(_ context.Context, in *Instance, stack []uint64) { in.TCP.CloseConn(int32(stack[0])) }),
}

// transferFunc returns name(connection, pointer, length, timeout), which moves
// bytes straight between a socket and the guest's memory. A timeout is a short
// count, not a failure.
func transferFunc(name string, move func(*hostfuncs.TCP, context.Context, int32, []byte, time.Duration) (int, error)) Func {
	return countFunc(name, 4, func(ctx context.Context, in *Instance, args []uint64) (int, error) {
		data := in.Bytes(args[1], args[2])
		n, err := move(in.TCP, ctx, int32(args[0]), data[:min(len(data), sandbox.MaxOutput)], time.Duration(int32(args[3]))*time.Millisecond)
		if errors.Is(err, os.ErrDeadlineExceeded) || n > 0 && name == "tcp_read" {
			err = nil // a read's other errors recur at the next one
		}
		return n, err
	})
}
