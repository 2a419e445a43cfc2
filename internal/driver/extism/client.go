package extism

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

type object = map[string]any

// clientFuncs are those of hyper-mcp's host functions that need the kernel.
var clientFuncs = []engine.Func{
	question("create_elicitation", "elicitation/create", 1, func(why string) object {
		return object{"action": "decline", "content": object{"error": why}}
	}),
	question("create_message", "sampling/createMessage", 1, func(why string) object {
		return object{"role": "assistant", "content": object{"type": "text", "text": why}, "model": "", "stopReason": "error"}
	}),
	question("list_roots", "roots/list", 0, func(why string) object {
		return object{"roots": []any{}, "error": why}
	}),

	notice("notify_logging_message", "notifications/message"),
	notice("notify_progress", "notifications/progress"),
	notice("notify_resource_updated", "notifications/resources/updated"),
	notice("notify_url_elicitation_completed", "notifications/elicitation/complete"),

	// These two would hand credentials to the guest, so they always find none.
	blockFunc(engine.UserModule, "get_keyring_secret", 1, 1, func(_ context.Context, _ *engine.Instance, stack []uint64) {
		stack[0] = 0
	}),
	blockFunc(engine.UserModule, "get_access_token", 1, 1, func(ctx context.Context, _ *engine.Instance, stack []uint64) {
		stack[0] = writeBlock(ctx, []byte("null"))
	}),
}

// question returns a function that asks the client. When that fails, the guest
// gets the fallback answer.
func question(name, method string, params int, fallback func(why string) object) engine.Func {
	return blockFunc(engine.UserModule, name, params, 1, func(ctx context.Context, _ *engine.Instance, stack []uint64) {
		asked := json.RawMessage("{}")
		if params > 0 {
			asked = readBlock(ctx, stack[0])
		}
		if method == "elicitation/create" {
			asked = standardElicitation(asked)
		}
		answer, err := sandbox.Ask(ctx, method, asked)
		if err != nil {
			answer = sandbox.JSON(fallback(err.Error()))
		}
		stack[0] = writeBlock(ctx, answer)
	})
}

func notice(name, method string) engine.Func {
	return blockFunc(engine.UserModule, name, 1, 0, func(ctx context.Context, _ *engine.Instance, stack []uint64) {
		sandbox.Notify(ctx, method, readBlock(ctx, stack[0]))
	})
}

// standardElicitation turns hyper-mcp's dialect of a question into MCP's. The
// wait is the host's to limit, so the guest's timeout goes.
func standardElicitation(asked json.RawMessage) json.RawMessage {
	var members map[string]json.RawMessage
	if len(asked) > sandbox.MaxQuestion || json.Unmarshal(asked, &members) != nil {
		return asked
	}
	delete(members, "timeout")
	return bytes.ReplaceAll(sandbox.JSON(members), []byte(`"format":"date_time"`), []byte(`"format":"date-time"`))
}
