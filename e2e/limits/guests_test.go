// Package limits tests, through the built binary, that no module can hurt the
// server. Each guest is a few instructions that do one thing to excess.
package limits

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

const (
	kernel = "extism:host/env"
	mib    = 1 << 20
	page   = 64 << 10
)

// A guest is a module whose every named function is a tool.
type guest struct {
	w.Module
	abi, extra string // extra is more of the manifest
	tools      []string
}

// newGuest returns an Extism plugin.
func newGuest() *guest { return &guest{Module: w.Module{Pages: 1, Locals: 2}, abi: "function"} }

// tool adds a tool that succeeds if its body ends.
func (g *guest) tool(name string, body ...w.Code) *guest {
	g.Func(name, "", w.I32, append(body, w.Const(0))...)
	g.tools = append(g.tools, name)
	return g
}

// program makes the guest a WASI program, with the one tool "run".
func (g *guest) program(body ...w.Code) *guest {
	g.Func("_start", "", "", body...)
	g.abi, g.tools = "command", []string{"run"}
	return g
}

func (g *guest) wasi(name string, params int) int {
	return g.WASI(name, strings.Repeat(w.I32, params))
}

func (g *guest) folder(t *testing.T, name string) string {
	t.Helper()
	return writeFolder(t, name, g.abi, g.extra, g.tools, g.Bytes())
}

func (g *guest) install(t *testing.T, h *testkit.Home, name string, flags ...string) {
	t.Helper()
	h.MustRun(append([]string{"install", g.folder(t, name), "--unsigned", "--yes"}, flags...)...)
}

func writeFolder(t *testing.T, name, abi, extra string, tools []string, wasm []byte) string {
	t.Helper()
	text := fmt.Sprintf("name = %q\nversion = \"1.0.0\"\ndescription = \"A test.\"\nmodule = \"plugin.wasm\"\nabi = %q\n%s\n", name, abi, extra)
	for _, tool := range tools {
		text += fmt.Sprintf("[[tools]]\nname = %q\ndescription = \"A test.\"\nrisk = \"read\"\n", tool)
	}
	dir := t.TempDir()
	testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"), text)
	testkit.WriteFile(t, filepath.Join(dir, "plugin.wasm"), string(wasm))
	return dir
}

// consts pushes each of values.
func consts(values ...int32) (code w.Code) {
	for _, v := range values {
		code += w.Const(v)
	}
	return code
}

// trapUnless traps unless code leaves want.
func trapUnless(want int32, code ...w.Code) w.Code {
	return strings.Join(code, "") + w.Const(want) + w.Equal + w.IsZero + w.If(w.Unreachable)
}

// repeat runs body n times, counting in local 0.
func repeat(n int32, body ...w.Code) w.Code {
	return w.Const(n) + w.Set(0) + w.Loop(strings.Join(body, ""), w.Get(0), w.Const(1), w.Sub, w.Set(0), w.Get(0), w.BrIf(0))
}

// take grows the memory by size and touches all of it, or traps.
func take(size int32) w.Code {
	const pagesToBytes = "\x41\x10\x74" // shift left by 16
	return w.Const(size/page) + w.MemoryGrow + w.Set(1) + w.Get(1) + w.Const(-1) + w.Equal + w.If(w.Unreachable) +
		w.Get(1) + pagesToBytes + consts(1, size) + w.MemoryFill
}

// writeTo writes the size bytes at address 64 to a descriptor.
func writeTo(fdWrite int, fd, size int32) w.Code {
	return consts(0, 64) + w.Store + consts(4, size) + w.Store + w.Call(fdWrite, consts(fd, 0, 1, 8)) + w.Drop
}

// sleep asks poll_oneoff for a wait of so many nanoseconds.
func sleep(poll int, ns int64) w.Code {
	return w.Const(1024+24) + w.Const64(ns) + w.Store64 + w.Call(poll, consts(1024, 2048, 1, 4096)) + w.Drop
}
