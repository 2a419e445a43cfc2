package component

import (
	"strings"
)

// A Host supplies a component's imports. A key names an interface, with the part
// of its version that compatible ones share: "a:b/c@0.2" serves 0.2.0, 0.2.12 and
// 0.2.0-draft, and "a:b/c@1" serves 1.4.0. The key "" has the functions that are
// imported outside any interface.
//
// A function that the host lacks traps when it is called. Resource types need no
// definition: each that a component imports is distinct, and holds any Go value.
type Host map[string]Interface

// An Interface has functions under names like "now" and "[method]stream.read".
type Interface map[string]HostFunc

// A HostFunc returns nil if its function has no result. An error stops the
// guest, and is what [Func.Call] returns.
//
// Arguments have the types that the component declared. If those are not what
// the function asserts, or its result does not fit them, the guest traps.
type HostFunc func(in *Instance, args []Value) (Value, error)

func (h Host) find(name string) Interface {
	if funcs, ok := h[name]; ok {
		return funcs
	}
	return h[Compatible(name)]
}

// Compatible cuts the version in an interface's name to the part that compatible
// versions share: "a:b/c@0.2.3" becomes "a:b/c@0.2".
func Compatible(name string) string {
	at := strings.IndexByte(name, '@') + 1
	if at == 0 {
		return name
	}
	end := at
	for _, zero := range []string{"0.", "0."} {
		if strings.HasPrefix(name[end:], zero) {
			end += len(zero)
		}
	}
	return name[:len(name)-len(strings.TrimLeft(name[end:], "0123456789"))]
}
