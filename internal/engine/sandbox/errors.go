package sandbox

import (
	"fmt"

	"github.com/mcprun/mcprun/manifest"
)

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
	LimitShared = "shared memory"
	LimitStack  = "call stack"
	limitOutput = "output"
)

func (e *LimitError) Error() string {
	if e.Queued {
		return fmt.Sprintf("the call passed its %s limit of %s while it waited for other calls, and did not run", e.Limit, e.Value)
	}
	var advice string
	switch e.Limit {
	case LimitShared:
		return fmt.Sprintf("the call needed more memory, and the %s that all plugins share is in use; try again when other calls have ended", e.Value)
	case LimitStack:
		advice = ": the plugin recursed too deeply"
	case limitOutput:
		advice = "; ask for less at a time"
	}
	return fmt.Sprintf("the call passed its %s limit of %s%s", e.Limit, e.Value, advice)
}

// TimeLimit is the error of a call that outlasted d.
func TimeLimit(d manifest.Duration) *LimitError {
	return &LimitError{Limit: "time", Value: d.String(), Flag: []string{"--timeout", (2 * d).String()}}
}

// MemoryLimit is the error of a call that needed more than size.
func MemoryLimit(size manifest.Size) *LimitError {
	const most = 4 << 30 // that a manifest takes
	e := &LimitError{Limit: "memory", Value: size.String()}
	if size < most {
		e.Flag = []string{"--memory", min(2*size, most).String()}
	}
	return e
}

// OutputLimit is the error of a call that returned over MaxOutput.
func OutputLimit() *LimitError {
	return &LimitError{Limit: limitOutput, Value: manifest.Size(MaxOutput).String()}
}
