package formats

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

// writeNotes writes a plugin whose every tool prints its variables and the file
// that it is given. The second version no longer asks for TCP.
func writeNotes(t *testing.T, dir, version string) string {
	tcp := `tcp = ["db.example.com:5432"]`
	if version == "2.0.0" {
		tcp = ""
	}
	text := fmt.Sprintf(`format = 1
name = "notes"
version = %q
description = "Shows notes."
module = "plugin.wasm"
abi = "command"
assets = "assets"
config.colour = { description = "A setting.", default = "red", env = "COLOUR" }
secrets.token = { description = "A token.", expose = true, env = "TOKEN" }
secrets.pin = { description = "A PIN.", for = ["GET https://api.example.com"], header = "X-Pin: {}", optional = true }

[capabilities]
files = "write"
storage = true
http = ["GET https://api.example.com"]
env = ["TZ"]
client = ["roots"]
%s
`, version, tcp)
	for _, tool := range [][2]string{{"show", "read"}, {"spare", "read"}, {"wipe", "destructive"}, {"burn", "destructive"}} {
		text += fmt.Sprintf(`
[[tools]]
name = %q
description = "Prints a file."
risk = %q
args = ["{path}"]
params.path = { type = "string", description = "The file." }
`, tool[0], tool[1])
	}
	testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"), text)
	testkit.WriteFile(t, filepath.Join(dir, "assets", "version.txt"), "This is "+version+".\n")
	testkit.WriteFile(t, filepath.Join(dir, "plugin.test.toml"), recordedCalls)
	must(t, os.WriteFile(filepath.Join(dir, "plugin.wasm"), printer(), 0o666))
	return dir
}

const recordedCalls = `format = 1
secrets = { token = "not-a-real-token" }

[[call]]
tool = "show"
args = { path = "/.mcprun/assets/version.txt" }
contains = "This is"
`

// printer returns a WASI program that prints its variables, and then the file
// that its argument names. It exits with the errno if it cannot open that.
func printer() []byte {
	const (
		iovec, count, size, fd, pointers, buffer = 0, 8, 12, 16, 64, 1024
		stdout, rootFD, rightToRead              = 1, 3, 2
	)
	m := &w.Module{Pages: 1, Locals: 1}
	pair, quad := w.I32+w.I32, strings.Repeat(w.I32, 4)
	envSizes, env := m.WASI("environ_sizes_get", pair), m.WASI("environ_get", pair)
	argSizes, args := m.WASI("args_sizes_get", pair), m.WASI("args_get", pair)
	read, write := m.WASI("fd_read", quad), m.WASI("fd_write", quad)
	open := m.WASI("path_open", quad+w.I32+w.I64+w.I64+pair)
	exit := m.Import("wasi_snapshot_preview1", "proc_exit", w.I32, "")

	at := func(address int32) w.Code { return w.Const(address) + w.Load }
	do := func(function int, a, b int32) w.Code { return w.Call(function, w.Const(a), w.Const(b)) + w.Drop }
	transfer := func(function int, descriptor, length w.Code) w.Code {
		return w.Const(iovec) + w.Const(buffer) + w.Store + w.Const(iovec+4) + length + w.Store +
			w.Call(function, descriptor, w.Const(iovec), w.Const(1), w.Const(size)) + w.Drop
	}
	// The argument starts after its slash, and ends before the last zero byte.
	path := at(pointers+4) + w.Const(1) + w.Add
	pathLength := w.Const(buffer-1) + at(size) + w.Add + path + w.Sub
	// Each variable ends in a zero byte, which would make the output binary.
	const load8, store8 = "\x2d\x00\x00", "\x3a\x00\x00"
	endLines := w.Loop(
		w.Const(buffer), w.Get(0), w.Add, load8, w.IsZero, w.If(w.Const(buffer), w.Get(0), w.Add, w.Const('\n'), store8),
		w.Get(0), w.Const(1), w.Add, w.Set(0), w.Get(0), at(size), w.Less, w.BrIf(0))
	m.Func("_start", "", "",
		do(envSizes, count, size), do(env, pointers, buffer), endLines, transfer(write, w.Const(stdout), at(size)),
		do(argSizes, count, size), do(args, pointers, buffer),
		w.Call(open, w.Const(rootFD), w.Const(0), path, pathLength, w.Const(0), w.Const64(rightToRead), w.Const64(0), w.Const(0), w.Const(fd)),
		w.Set(0), w.Get(0), w.If(w.Call(exit, w.Get(0))),
		transfer(read, at(fd), w.Const(buffer)), transfer(write, w.Const(stdout), at(size)))
	return m.Bytes()
}
