package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/testkit"
)

//go:embed typescript/client.mjs
var typeScriptClient string

// A job is one call that the official TypeScript client makes count times.
type job struct {
	tool            string
	arguments       map[string]any
	want            string
	count, inFlight int
}

// throughTypeScript is warm, for the official TypeScript client. That one parses and
// validates each reply, as a host does, and so competes with the server for the cores.
func (b *bench) throughTypeScript(j job, servers ...server) (sides []side) {
	script := testkit.WriteFile(b, filepath.Join(testkit.NodeDir(b), "client.mjs"), typeScriptClient)
	for _, s := range servers {
		served, stderr := s.command(), new(testkit.Buffer)
		cmd := exec.Command(testkit.Node(b), append([]string{script}, served.Args...)...)
		cmd.Dir, cmd.Env, cmd.Stderr = served.Dir, served.Env, stderr
		in, err := cmd.StdinPipe()
		b.check(err)
		out, err := cmd.StdoutPipe()
		b.check(err)
		b.check(cmd.Start())
		b.Cleanup(func() {
			_ = in.Close()
			_ = cmd.Wait()
		})
		sample := func() (millis float64) {
			b.check(json.NewEncoder(in).Encode(map[string]any{
				"call": map[string]any{"name": s.prefix + j.tool, "arguments": j.arguments}, "want": j.want, "count": j.count, "inFlight": j.inFlight,
			}))
			if _, err := fmt.Fscanln(out, &millis); err != nil {
				b.Fatalf("%s: %v\n%s", cmd, err, stderr.String())
			}
			return millis
		}
		sample()
		sides = append(sides, side{s.name, sample})
	}
	return sides
}
