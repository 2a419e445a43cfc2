package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
)

// A plugin is a few instructions with a manifest.
type plugin struct {
	abi, limits string
	version     int64
	tools       []string
	module      []byte
}

func (p *plugin) write(parent, name string) (dir string, err error) {
	text := fmt.Sprintf("name = %q\nversion = \"1.0.%d\"\nmodule = \"plugin.wasm\"\nabi = %q\nlimits = {%s}\n", name, p.version, p.abi, p.limits)
	for _, tool := range p.tools {
		text += fmt.Sprintf("[[tools]]\nname = %q\ndescription = \"Part of the soak.\"\nrisk = \"read\"\n", tool)
	}
	dir = filepath.Join(parent, name)
	if err = os.MkdirAll(dir, 0o777); err == nil {
		err = os.WriteFile(filepath.Join(dir, "plugin.toml"), []byte(text), 0o666)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "plugin.wasm"), p.module, 0o666)
	}
	return dir, err
}

// wild has a tool for each way to end a call badly.
func wild() *plugin {
	const page = 64 << 10
	m := &w.Module{Pages: 1}
	write := m.WASI("fd_write", strings.Repeat(w.I32, 4))
	exit := m.Import("wasi_snapshot_preview1", "proc_exit", w.I32, "")
	p := &plugin{abi: "function", limits: `memory = "4MiB", concurrency = 4`}
	tool := func(name string, body ...w.Code) {
		m.Func(name, "", w.I32, append(body, w.Const(0))...)
		p.tools = append(p.tools, name)
	}
	tool("trap", w.Unreachable)
	tool("exit", w.Call(exit, w.Const(3)))
	tool("recurse", w.Call(m.Next()), w.Drop)
	tool("hoard", w.Forever(w.Const(1), w.MemoryGrow, w.Const(-1), w.Equal, w.If(w.Unreachable)))
	// This one writes an answer of its own to the standard output.
	const forged = `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n"
	m.Data(page/2, forged)
	tool("forge", w.Const(0), w.Const(page/2), w.Store, w.Const(4), w.Const(int32(len(forged))), w.Store,
		w.Call(write, w.Const(1), w.Const(0), w.Const(1), w.Const(8)), w.Drop)
	p.module = m.Bytes()
	return p
}

// spinner never returns.
func spinner() *plugin {
	m := &w.Module{Pages: 1}
	m.Func("spin", "", w.I32, w.Forever(), w.Const(0))
	return &plugin{abi: "function", limits: `timeout = "20ms"`, tools: []string{"spin"}, module: m.Bytes()}
}
