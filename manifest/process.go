package manifest

import (
	"errors"
	"fmt"
	"path"
	"strings"
)

// A Process says how to start a native program.
type Process struct {
	// Command is the start of the command line, which Manifest.Args follow.
	// Without one, the module is the program.
	Command []string `toml:"command,omitempty"`
	// Env holds variables with fixed values.
	Env map[string]string `toml:"env,omitempty"`
	// Dir is where it starts, if not in its first granted folder.
	Dir string `toml:"dir,omitempty"`
	// Mounts maps paths in the sandbox to the host's folders or files that it may
	// read there whole, past the file gate: its own code and runtime.
	Mounts map[string]string `toml:"mounts,omitempty"`
	// Unconfined runs it with no sandbox.
	Unconfined bool `toml:"unconfined,omitempty"`
}

// Confinement names the wall around a plugin: "wasm", "os", "remote" or "none".
func (m *Manifest) Confinement() string {
	switch abi := m.ABI.Traits(); {
	case abi.Remote:
		return "remote"
	case !abi.Native:
		return "wasm"
	case m.Process.Unconfined:
		return "none"
	}
	return "os"
}

func (m *Manifest) checkProcess() *fault {
	p := m.Process
	if !m.ABI.Traits().Native {
		if len(p.Command)+len(p.Env)+len(p.Dir)+len(p.Mounts) > 0 || p.Unconfined {
			return faultAt(errors.New(`[process] is for abi "process" alone`), "process")
		}
		return nil
	}
	if len(p.Command) == 0 && (m.Module == "" || p.Unconfined) {
		return faultAt(errors.New(`abi "process" needs a command under [process], or its program as module`), "abi")
	}
	for name := range p.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return faultAt(fmt.Errorf("%.40q is not a variable's name", name), "process", "env")
		}
	}
	for guest, host := range p.Mounts {
		if !path.IsAbs(guest) || path.Clean(guest) != guest || guest == "/" || !path.IsAbs(host) {
			return faultAt(fmt.Errorf("the mount %.80q needs a clean, full path on each side", guest), "process", "mounts")
		}
	}
	return nil
}

func (f facts) process(p Process) {
	f.item("process", "command", list(p.Command), "folder", p.Dir, "unconfined", flag(p.Unconfined))
	for name, value := range p.Env {
		f.item("process", "variable "+name, fmt.Sprintf("%q", value))
	}
	for guest, host := range p.Mounts {
		f.item("process", "reads "+guest, host)
	}
}
