package authoring

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// onTheWorld goes into a folder with a component that gives one answer to every request.
func onTheWorld(t *testing.T, codeType, answer string) *testkit.Home {
	h := testkit.NewHome(t)
	write(t, h, "plugin.toml", "name = 'ping'\nversion = '1.0.0'\ndescription = 'Answers.'\nabi = 'component'\ncapabilities.http = ['https://api.example.com']\n")
	write(t, h, "plugin.wat", fmt.Sprintf(`(component
		(core module $m (memory (export "memory") 1) (data (i32.const 16) %q)
			(func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 4096))
			(func (export "handle") (param i32 i32 i32 i32) (result i32)
				(i32.store (i32.const 4) (i32.const 16)) (i32.store (i32.const 8) (i32.const %d)) (i32.const 0)))
		(core instance $i (instantiate $m))
		(type $error (record (field "code" %s) (field "message" string)))
		(func $handle (param "method" string) (param "params" string) (result (result string (error $error)))
			(canon lift (core func $i "handle") (memory (core memory $i "memory")) (realloc (core func $i "realloc"))))
		(instance $server (export "error" (type $error)) (export "handle" (func $handle)))
		(export "mcprun:plugin/server@1.2.0" (instance $server)))`, answer, len(answer), codeType))
	testkit.Jco(t, "parse", filepath.Join(h.Work, "plugin.wat"), "--output", filepath.Join(h.Work, "plugin.wasm"))
	return h
}

func TestAnyComponentOnTheWorldRunsUnlessItStraysFromIt(t *testing.T) {
	t.Parallel()
	const answer = `{"tools":[{"name":"ping"}],"content":[{"type":"text","text":"pong"}]}`
	h := onTheWorld(t, "s32", answer)
	h.MustFail([]string{"lint"}, "declares http, but the module has no way to send a request")
	h.MustRun("install", ".", "--unsigned", "--yes")
	testkit.Contains(t, h.MustRun("call", "ping").Stdout, "pong")

	onTheWorld(t, "u32", answer).MustFail([]string{"build"}, "lacks handle: func(method: string")
	onTheWorld(t, "s32", "no JSON").MustFail([]string{"build"}, "result is malformed")
}
