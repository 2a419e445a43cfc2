package adopt

import (
	"context"
	"errors"

	"github.com/mcprun/mcprun/internal/manage/native"
)

// ErrNotInWasm marks the refusal of a Node server that may yet run as a process.
var ErrNotInWasm = errors.New("the server cannot run in Wasm")

// beyondWasm tells the user what to do about a server that needs what no grant can give.
func beyondWasm() string {
	if native.Available(false) != nil {
		return "A server that needs that cannot run in Wasm, and this system cannot confine it otherwise. To run it with all of your rights, add: --native --unconfined"
	}
	return "A server that needs that cannot run in Wasm. To run it on your Node, confined by the operating system and behind the same gates, add: --native"
}

// NotInWasm is an ErrNotInWasm with a text of its own.
type NotInWasm string

func (e NotInWasm) Error() string        { return string(e) }
func (e NotInWasm) Is(target error) bool { return target == ErrNotInWasm }

// BeyondWasm adds the next step to the reason why a server could not be made into a module.
func BeyondWasm(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return NotInWasm(err.Error() + "\n" + beyondWasm())
}

// Is reports whether a refusal is an ErrNotInWasm.
func (r *Refusal) Is(target error) bool { return r.notInWasm && target == ErrNotInWasm }
