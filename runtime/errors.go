package runtime

import (
	"errors"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/remote"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// ErrClosed is the error of a call to a closed plugin. The call did not start.
var ErrClosed = errors.New("the plugin was closed")

// A Failure is an error that the plugin itself reported, with its Message and a
// JSON-RPC Code or 0. Its instance lives on.
type Failure = driver.Failure

// A LimitError says that a call passed one of its plugin's limits. Limit is
// "time", "memory", "shared memory", "call stack" or "output", and Value is the
// limit in force. Flag is what `mcprun limit NAME` takes to double it, if it can
// be raised. Queued is set if the call ended before the plugin began to run it.
type LimitError = sandbox.LimitError

// A LoginError is a remote server's demand for other credentials than it got.
// Its Command method returns the mcprun command that mends it.
type LoginError = remote.LoginError
