package extism

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// httpFuncs take the place of the SDK's own, which know nothing of grants.
var httpFuncs = []engine.Func{
	blockFunc(admit.GuardedExtism, "http_request", 2, 1, func(ctx context.Context, in *engine.Instance, stack []uint64) {
		if err := in.Request(ctx, readBlock(ctx, stack[0]), readBlock(ctx, stack[1])); err != nil {
			// Extism's guests have no way to hear of a failure: it ends the call.
			panic(fmt.Errorf("its HTTP request failed: %w", err))
		}
		stack[0] = writeBlock(ctx, in.Response.TakeBody())
	}),
	blockFunc(admit.GuardedExtism, "http_headers", 0, 1, func(ctx context.Context, in *engine.Instance, stack []uint64) {
		headers := map[string]string{}
		for name, values := range in.Response.Headers {
			headers[strings.ToLower(name)] = strings.Join(values, ",")
		}
		stack[0] = writeBlock(ctx, sandbox.JSON(headers))
	}),
	engine.I32Func(admit.GuardedExtism, "http_status_code", 0, 1, func(_ context.Context, in *engine.Instance, stack []uint64) {
		stack[0] = uint64(in.Response.Status)
	}),
}
