package author

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"strings"
)

// oldestGo is the first release that can export functions from a WASI module.
const oldestGo = "go1.24"

func init() {
	Register("go", &Language{
		Markers: []string{"go.mod", "*.go"}, Templates: templates, SDK: "go",
		Source: "main.go", UnitTest: "go test ./...", Compile: compileGo,
	})
}

func compileGo(ctx context.Context, job *Job) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("the Go toolchain is missing: go is not on the PATH. Get Go 1.24 or later from https://go.dev/dl")
	}
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", job.Output}
	if job.isLibrary() {
		args = append(args, "-buildmode=c-shared")
	}
	cmd := job.Command(ctx, "go", append(args, "./"+cmp.Or(job.Manifest.Build.Entry, "."))...)
	cmd.Env = append(cmd.Env, "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	err := run(cmd)
	if err == nil {
		if module, _ := os.ReadFile(job.Output); len(job.Manifest.Capabilities.HTTP) > 0 && dialsItself(module) {
			fmt.Fprintln(job.Log, `warning: net/http cannot connect from a plugin until you add: import _ "github.com/mcprun/mcprun/sdk-guest/go/hosthttp"`)
		}
		return nil
	}
	out, _ := exec.CommandContext(ctx, "go", "env", "GOVERSION").Output()
	if have := strings.TrimSpace(string(out)); version.IsValid(have) && version.Compare(have, oldestGo) < 0 {
		return fmt.Errorf("%s is too old to build a plugin: get Go 1.24 or later from https://go.dev/dl", have)
	}
	return err
}

// dialsItself reports whether a module has net/http's client and not the HTTP gate. On WASI that
// client dials a make-believe network, and says only that the connection was refused.
func dialsItself(module []byte) bool {
	return bytes.Contains(module, []byte("net/http.(*Client).do")) && !bytes.Contains(module, []byte("http_request"))
}
