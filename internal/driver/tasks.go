package driver

import (
	"context"
	"encoding/json"

	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// In revision 2025-11-25, a server may insist that a tool be called as a task:
// it answers with a handle, and the result is asked for afterwards. A driver does
// both within the one call, so that the tool works in any host, under every guard.

// TaskResult waits for a task's end, and answers as the call would have.
const TaskResult = "tasks/result"

// TaskTools returns the names of the tools that a server runs only as tasks.
func TaskTools(ctx context.Context, exchange Exchange) (map[string]bool, error) {
	listed, err := List[struct {
		Name      string
		Execution struct{ TaskSupport string }
	}](ctx, exchange, ListTools, "tools")
	names := map[string]bool{}
	for _, t := range listed {
		if t.Execution.TaskSupport == "required" {
			names[t.Name] = true
		}
	}
	return names, err
}

// AsTask asks that a call, whose params are not empty, be run as a task.
func AsTask(params json.RawMessage) json.RawMessage {
	return append([]byte(`{"task":{},`), params[1:]...)
}

// TaskIn returns the params that name the task which result announces, or nil
// if the server has given the tool's own result after all.
func TaskIn(result json.RawMessage) json.RawMessage {
	var created struct{ Task struct{ TaskID string } }
	if json.Unmarshal(result, &created) != nil || created.Task.TaskID == "" {
		return nil
	}
	return sandbox.JSON(map[string]string{"taskId": created.Task.TaskID})
}
