package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

// lastLine ends every text, so that a reply shows that it is whole.
const lastLine = "end-of-text"

// prose returns about size bytes of seeded words, in lines, with some that JSON
// must escape and some beyond ASCII.
func prose(size int, seed uint64) string {
	words := strings.Fields(`the of and a to in is that it for was on are as with they be at one have this from
		plugin folder sandbox "quoted" naïve request server model notes review AI budget meeting`)
	random := rand.New(rand.NewPCG(seed, 1))
	var b strings.Builder
	for n := 1; b.Len() < size-len(lastLine)-1; n++ {
		b.WriteString(words[random.IntN(len(words))])
		b.WriteByte("\n           "[n%12])
	}
	return b.String() + lastLine + "\n"
}

// tree makes count files of the given size, three folders deep. One in a hundred
// is a .md file, and the last is needle.md.
func (b *bench) tree(dir string, count, perFolder, size int) string {
	for i := range count {
		name := fmt.Sprintf("file%d.txt", i)
		if i == count-1 {
			name = "needle.md"
		} else if i%100 == 0 {
			name = fmt.Sprintf("file%d.md", i)
		}
		testkit.WriteFile(b, filepath.Join(dir, fmt.Sprint("area", i/perFolder/100), fmt.Sprint("group", i/perFolder/10), fmt.Sprint("folder", i/perFolder), name), prose(size, uint64(i)))
	}
	return dir
}

// toolsPerPlugin is about what a small server has.
const toolsPerPlugin = 5

// installSigned packs, signs and installs count plugins. They are never called,
// so their module does nothing but list its tools.
func (b *bench) installSigned(home *testkit.Home, count int) {
	var tools []any
	for i := range toolsPerPlugin {
		tools = append(tools, map[string]any{
			"name":        fmt.Sprint("get_record_", i),
			"description": "Returns one record by its ID, with the fields asked for. Use it when the user names a record.",
			"annotations": map[string]any{"readOnlyHint": true},
			"inputSchema": json.RawMessage(`{"type":"object","required":["id"],"properties":{` +
				`"id":{"type":"string","description":"The record's ID."},"limit":{"type":"integer","description":"The most fields to return."}}}`),
		})
	}
	listing, err := json.Marshal(map[string]any{"tools": tools})
	b.check(err)
	module := wasmtest.Module{Pages: 1}
	output := module.Import("mcprun:v1", "output", wasmtest.I32+wasmtest.I32, "")
	module.Data(0, string(listing))
	for _, export := range []string{"list_tools", "call_tool"} {
		module.Func(export, "", wasmtest.I32, wasmtest.Call(output, wasmtest.Const(0), wasmtest.Const(int32(len(listing)))), wasmtest.Const(0))
	}

	dir := b.TempDir()
	key, folder, pkg := filepath.Join(dir, "publisher"), filepath.Join(dir, "plugin"), filepath.Join(dir, "plugin.mcprun")
	home.MustRun("keygen", "-o", key, "--no-password")
	testkit.WriteFile(b, filepath.Join(folder, "plugin.wasm"), string(module.Bytes()))
	for i := range count {
		testkit.WriteFile(b, filepath.Join(folder, "plugin.toml"), fmt.Sprintf(`name = "plugin%d"
version = "1.0.0"
description = "Reads the records of service %[1]d."
module = "plugin.wasm"
abi = "mcp"

[capabilities]
http = ["GET https://api%[1]d.example.com/v1/*"]
`, i))
		home.MustRun("pack", folder, "--sign-key", key+".key", "-o", pkg)
		home.MustRun("install", pkg, "--key", key+".pub", "--yes")
	}
}
