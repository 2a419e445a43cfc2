package runtime

import (
	"errors"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/remote"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// ErrClosed is the error of a call to a closed plugin. The call did not start.
var ErrClosed = errors.New("the plugin was closed")

// A Failure is an error that the plugin itself reported. Its instance lives on.
type Failure struct {
	// Code is a JSON-RPC error code, or 0.
	Code    int64
	Message string
	// Data is the JSON that came with such an error, or "".
	Data string
}

func (f *Failure) Error() string { return (*driver.Failure)(f).Error() }

// Unwrap returns the same error as the plugin's driver has it.
func (f *Failure) Unwrap() error { return (*driver.Failure)(f) }

// A LimitError says that a call passed one of its plugin's limits.
type LimitError struct {
	// Limit is "time", "memory", "shared memory", "call stack" or "output", or
	// for a native program also "process and thread" or "storage".
	Limit string
	// Value is the limit in force, as a person would write it.
	Value string
	// Flag is what `mcprun limit NAME` takes to double it, if it can be raised.
	Flag []string
	// Queued is set if the call ended before the plugin began to run it.
	Queued bool
}

func (e *LimitError) Error() string { return (*sandbox.LimitError)(e).Error() }

// A LoginError is a remote server's demand for other credentials than it got.
type LoginError struct {
	// Secret is the key of the secret that the request carried, if it had one.
	Secret string
	// Expired is set if the request carried a Login's token that no longer works.
	Expired bool
	// Insufficient is set if the credentials work, but lack one of Scopes.
	Insufficient bool
	// Scopes and Metadata are the scope and resource_metadata of the server's
	// challenge, where it gave them.
	Scopes   []string
	Metadata string
}

func (e *LoginError) Error() string { return (*remote.LoginError)(e).Error() }

// Command returns the arguments of the mcprun command that mends it.
func (e *LoginError) Command(plugin string) []string { return (*remote.LoginError)(e).Command(plugin) }

// export returns an error from the internal packages, which cannot import this
// package's types, as one that is or wraps such a type.
func export(err error) error {
	var own error
	if e, ok := errors.AsType[*sandbox.LimitError](err); ok {
		own = (*LimitError)(e)
	} else if e, ok := errors.AsType[*remote.LoginError](err); ok {
		own = (*LoginError)(e)
	} else if e, ok := errors.AsType[*driver.Failure](err); ok {
		own = (*Failure)(e)
	} else {
		return err
	}
	switch err.(type) { //nolint:errorlint // One that wraps has more to say.
	case *sandbox.LimitError, *remote.LoginError, *driver.Failure:
		return own
	}
	return exported{err, own}
}

type exported struct {
	error
	own error
}

func (e exported) Unwrap() []error { return []error{e.own, e.error} }
