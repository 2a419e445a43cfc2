package foreign

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func folderWith(t *testing.T, module []byte, manifest string) *testkit.Home {
	h := testkit.NewHome(t)
	testkit.WriteFile(t, filepath.Join(h.Work, "plugin.wasm"), string(module))
	testkit.WriteFile(t, filepath.Join(h.Work, "plugin.toml"), "name = 'x'\nversion = '1.0.0'\n"+manifest)
	return h
}

func TestExtismPluginNeedsOnlyAManifest(t *testing.T) {
	h := folderWith(t, testkit.GuestModule(t, "hyper1"), `abi = "function"
tools = [
  { name = "shout", input = "{text}", params.text = { type = "string" } },
  { name = "whole", export = "shout", params.n = { type = "integer", default = 2 } },
  { name = "shaped", export = "shout", input = '{"q": "{text}"}', params.text = { type = "string" } },
  { name = "complain", input = "never" },
]`)
	h.MustRun("install", ".", "--unsigned", "--yes")
	s := h.Connect(testkit.ClientOptions{})
	equal(t, s.MustCall("x_shout", args{"text": "é"}), "É")
	equal(t, s.MustCall("x_whole", nil), `{"N":2}`)
	equal(t, s.MustCall("x_shaped", args{"text": `", "admin": "1`}), `{"Q": "\", \"ADMIN\": \"1"}`)
	s.MustFail("x_complain", nil, "no: never")
	equal(t, s.MustCall("x_shout", args{"text": "after"}), "AFTER")
}

func TestWASIProgramNeedsOnlyAManifest(t *testing.T) {
	h := testkit.NewHome(t)
	h.Install("argv")
	s := h.Connect(testkit.ClientOptions{})
	equal(t, s.MustCall("argv_show", args{"word": "a b; $(c)", "rest": []string{"--force", ""}}), "--limit=3|a b; $(c)|--|--force| <a b; $(c)>")
	equal(t, s.MustCall("argv_show", args{"word": "w", "limit": -1}), "--limit=-1|w|-- <w>")
	s.MustFail("argv_show", args{"word": "--force"}, "--force", "option")
	equal(t, s.MustCall("argv_run_script", args{"name": "Ana"}), `script got {"name":"Ana"}`)
	testkit.Contains(t, h.MustRun("log", "--denied").Stdout, "/argv.cfg") // which no success above mentions
	s.MustFail("argv_exit", nil, "status 3", "the reason", "may not read /argv.cfg")
}

// importing returns a module that imports one function, () -> ().
func importing(module, name string) []byte {
	entry := append([]byte{1, byte(len(module))}, module...)
	entry = append(append(append(entry, byte(len(name))), name...), 0, 0)
	return append(append([]byte("\x00asm\x01\x00\x00\x00\x01\x04\x01\x60\x00\x00\x02"), byte(len(entry))), entry...)
}

func TestModulesForOtherHostsAreRefusedAtBuildAndInstall(t *testing.T) {
	const tool = "\n[[tools]]\nname = 'missing'\n"
	for _, c := range []struct {
		module   []byte
		manifest string
		want     []string
	}{
		{[]byte("\x00asm\x0d\x00\x01\x00"), "abi = 'mcp'", []string{"Component Model", `abi = "component"`, "wasm32-wasip1"}},
		{importing("env", "emscripten_resize_heap"), "", []string{"Emscripten", "wasm32-wasi"}},
		{importing("__wbindgen_placeholder__", "__wbindgen_throw"), "", []string{"wasm-bindgen", "wasm32-wasip1"}},
		{importing("rb-js-abi-host", "eval-js"), "", []string{"Ruby build for JavaScript", "WASI command"}},
		{importing("extism:host/user", "launch"), "", []string{"launch", "extism:host/user"}},
		{importing("env", "launch"), "abi = 'command'" + tool, []string{"launch"}},
		{testkit.GuestModule(t, "hyper1"), "abi = 'function'" + tool, []string{`export "missing"`}},
		{testkit.GuestModule(t, "hyper1"), "abi = 'command'" + tool, []string{"Extism plugin", `abi = "function"`}},
		{testkit.GuestModule(t, "argv"), "", []string{"abi"}},
	} {
		h := folderWith(t, c.module, c.manifest)
		h.MustFail([]string{"build"}, c.want...)
		h.MustFail([]string{"install", ".", "--unsigned", "--yes"}, c.want...)
		if c.manifest == "" {
			h.MustFail([]string{"install", "plugin.wasm", "--as", "x", "--unsigned", "--yes"}, c.want...)
		}
		h.MustFail([]string{"inspect", "x"})
	}
}

// The module has an interpreter's size, not its code, which would take long to compile.
func TestThirtyMegabyteModuleWithAScriptIsPackedAndRuns(t *testing.T) {
	h := testkit.NewHome(t)
	dir := testkit.Guest(t, "argv")
	padding := append([]byte("\x07padding"), make([]byte, 30<<20)...)
	section := append(binary.AppendUvarint([]byte{0}, uint64(len(padding))), padding...)
	testkit.WriteFile(t, filepath.Join(dir, "plugin.wasm"), string(testkit.GuestModule(t, "argv"))+string(section))
	h.MustRun("keygen", "-o", "me", "--no-password")
	h.MustRun("pack", dir, "--sign-key", "me.key", "-o", "argv.mcprun")
	must(t, os.RemoveAll(dir))
	h.MustRun("install", "argv.mcprun", "--key", "me.pub", "--yes")
	equal(t, h.MustRun("call", "argv_run_script", "name=Ana").Stdout, `script got {"name":"Ana"}`+"\n")
}
