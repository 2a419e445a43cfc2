package runtime

import (
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/manifest"
)

// ErrClosed is the error of a call to a closed plugin. The call did not start.
var ErrClosed = errors.New("the plugin was closed")

// A Failure is an error that the plugin itself reported. Its instance lives on.
type Failure struct {
	// Code is a JSON-RPC error code, or 0.
	Code    int64
	Message string
}

func (f *Failure) Error() string { return f.Message }

// unsupported is a session's answer to a request that its plugin has no code for.
func unsupported(method string) error {
	return &Failure{jsonrpc.CodeMethodNotFound, "the plugin does not support " + method}
}

func isUnsupported(err error) bool {
	var f *Failure
	return errors.As(err, &f) && f.Code == jsonrpc.CodeMethodNotFound
}

// A LimitError says that a call passed one of its plugin's limits.
type LimitError struct {
	// Limit is "time", "memory", "shared memory", "call stack" or "output".
	Limit string
	// Value is the limit in force, as a person would write it.
	Value string
	// Flag is what `mcprun limit NAME` takes to double it, if it can be raised.
	Flag []string
	// Queued is set if the call ended before the plugin began to run it.
	Queued bool
}

// The limits that no command raises.
const (
	limitShared = "shared memory"
	limitStack  = "call stack"
	limitOutput = "output"
)

func (e *LimitError) Error() string {
	if e.Queued {
		return fmt.Sprintf("the call passed its %s limit of %s while it waited for other calls, and did not run", e.Limit, e.Value)
	}
	var advice string
	switch e.Limit {
	case limitShared:
		return fmt.Sprintf("the call needed more memory, and the %s that all plugins share is in use; try again when other calls have ended", e.Value)
	case limitStack:
		advice = ": the plugin recursed too deeply"
	case limitOutput:
		advice = "; ask for less at a time"
	}
	return fmt.Sprintf("the call passed its %s limit of %s%s", e.Limit, e.Value, advice)
}

func timeLimit(d manifest.Duration) *LimitError {
	return &LimitError{Limit: "time", Value: d.String(), Flag: []string{"--timeout", (2 * d).String()}}
}

func memoryLimit(s manifest.Size) *LimitError {
	e := &LimitError{Limit: "memory", Value: s.String()}
	if s < addressSpace {
		e.Flag = []string{"--memory", min(2*s, addressSpace).String()}
	}
	return e
}

func stackLimit() *LimitError {
	return &LimitError{Limit: limitStack, Value: manifest.Size(admit.MaxStack).String()}
}

// maxOutput bounds all that a guest returns from one call.
const maxOutput = 64 << 20

func outputLimit() *LimitError {
	return &LimitError{Limit: limitOutput, Value: manifest.Size(maxOutput).String()}
}
