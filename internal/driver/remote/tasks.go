package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/clock"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// From revision 2026-07-28, tasks are an extension: a server may answer any call
// with one, and is then asked how it stands until it has ended.
const (
	tasksExtension = "io.modelcontextprotocol/tasks"

	taskGet    = "tasks/get"
	taskUpdate = "tasks/update"
	taskCancel = "tasks/cancel"

	// The pause between two such questions is the server's choice, within these.
	minPoll, usualPoll, maxPoll = 50 * time.Millisecond, time.Second, time.Minute
)

type taskParams struct {
	mcp.ParamsBase
	TaskID         string          `json:"taskId"`
	InputResponses json.RawMessage `json:"inputResponses,omitempty"`
}

// asTaskKey marks the context of a call that needs a member which the SDK lacks.
type asTaskKey struct{}

type taskCall struct {
	*mcp.CallToolParams
	Task struct{} `json:"task"`
}

func addTaskMethods(client *mcp.Client) {
	for _, method := range []string{driver.TaskResult, taskGet, taskUpdate, taskCancel} {
		_ = mcp.AddSendingCustomMethod[*taskParams, *mcp.ResultBase](client, method) // none is a method of the SDK's
	}
	client.AddSendingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if call, ok := req.GetParams().(*mcp.CallToolParams); ok && ctx.Value(asTaskKey{}) == true {
				session, _ := req.GetSession().(*mcp.ClientSession)
				req = &mcp.ClientRequest[*taskCall]{Session: session, Params: &taskCall{CallToolParams: call}}
			}
			return next(ctx, method, req)
		}
	})
}

// perform makes a request, and sees it through to its result if it becomes a task.
func (l *link) perform(ctx context.Context, method string, params json.RawMessage) (_ json.RawMessage, err error) {
	if method != driver.CallTool {
		return l.converse(ctx, method, params)
	}
	if l.hasTasks && l.taskTools == nil {
		if l.taskTools, err = driver.TaskTools(ctx, l.exchange); err != nil {
			l.taskTools = nil
			return nil, err
		}
	}
	var called struct{ Name string }
	if json.Unmarshal(params, &called) == nil && l.taskTools[called.Name] {
		params = driver.AsTask(params)
	}
	result, err := l.converse(ctx, method, params)
	var created struct {
		ResultType, TaskID string
		Task               struct{ TaskID string }
	}
	_ = json.Unmarshal(result, &created) // any other result is the tool's own
	switch {
	case created.ResultType == "task":
		return l.await(ctx, created.TaskID, l.poll)
	case created.Task.TaskID != "" && l.taskTools[called.Name]:
		return l.await(ctx, created.Task.TaskID, func(ctx context.Context, task taskParams) (json.RawMessage, error) {
			return l.request(ctx, driver.TaskResult, sandbox.JSON(task))
		})
	}
	return result, err
}

// await waits for a task, and cancels it if the call ends first.
func (l *link) await(ctx context.Context, id string, wait func(context.Context, taskParams) (json.RawMessage, error)) (json.RawMessage, error) {
	task := taskParams{TaskID: id}
	ctx = context.WithValue(ctx, taskKey{}, id)
	result, err := wait(ctx, task)
	if err == nil {
		return result, nil
	}
	farewell, stop := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
	defer stop()
	_, _ = l.request(farewell, taskCancel, sandbox.JSON(task)) // it may have ended already
	return nil, &taskError{err}
}

// taskKey holds the id of the task that a request is about, which goes in a header.
type taskKey struct{}

// A taskError came after the server had begun the work.
type taskError struct{ error }

func (e *taskError) Unwrap() error { return e.error }

func (l *link) poll(ctx context.Context, task taskParams) (json.RawMessage, error) {
	answered, reported := map[string]bool{}, ""
	for step := 1; ; step++ {
		data, err := l.request(ctx, taskGet, sandbox.JSON(task))
		if err != nil {
			return nil, err
		}
		var state struct {
			Status, StatusMessage string
			PollIntervalMs        float64
			InputRequests         map[string]json.RawMessage
			Result                json.RawMessage
			Error                 jsonrpc.Error
		}
		if err := json.Unmarshal(data, &state); err != nil {
			return nil, driver.Malformed(err)
		}
		switch state.Status {
		case "completed":
			return state.Result, nil
		case "failed", "cancelled":
			state.Error.Message = cmp.Or(state.Error.Message, state.StatusMessage, fmt.Sprintf("the server's task has ended as %s", state.Status))
			return nil, driver.FailureOf(&state.Error)
		}
		if state.StatusMessage != reported {
			reported = state.StatusMessage
			sandbox.Notify(ctx, "notifications/progress", sandbox.JSON(object{"progress": step, "message": reported}))
		}
		// A question stays listed until the server has taken in its answer.
		maps.DeleteFunc(state.InputRequests, func(key string, _ json.RawMessage) bool { return answered[key] })
		if err := l.answerTask(ctx, task, state.InputRequests); err != nil {
			return nil, err
		}
		for key := range state.InputRequests {
			answered[key] = true
		}
		pause := cmp.Or(time.Duration(min(state.PollIntervalMs, float64(maxPoll.Milliseconds())))*time.Millisecond, usualPoll)
		if !clock.Sleep(ctx, max(pause, minPoll)) {
			return nil, context.Cause(ctx)
		}
	}
}

func (l *link) answerTask(ctx context.Context, task taskParams, questions map[string]json.RawMessage) (err error) {
	if len(questions) == 0 {
		return nil
	}
	if task.InputResponses, err = sandbox.AskAll(ctx, sandbox.JSON(questions)); err != nil {
		return &driver.Failure{Message: "the server needs an answer: " + err.Error()}
	}
	_, err = l.request(ctx, taskUpdate, sandbox.JSON(task))
	return err
}
