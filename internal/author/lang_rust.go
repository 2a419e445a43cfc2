package author

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// distributionCrates is where Debian and Ubuntu keep the crates that suit their rustc.
const distributionCrates = "/usr/share/cargo/registry"

const rustLock = "Cargo.lock"

func init() {
	Register("rust", &Language{
		Markers: []string{"Cargo.toml"}, Templates: templates, SDK: "rust",
		Source: "src/lib.rs", UnitTest: "cargo test", Ignore: []string{"/target/"},
		Setup: []string{"rustup target add wasm32-wasip1"}, Compile: compileRust,
	})
}

// A rustToolchain is a cargo whose rustc has the standard library for WASI.
type rustToolchain struct{ cargo, rustc, target string }

// findRust looks along the whole PATH, since rustup's toolchain often hides a
// distribution's, and only one of them may have the target.
func findRust(ctx context.Context, job *Job) (*rustToolchain, error) {
	cargos := everyOnPath("cargo")
	if len(cargos) == 0 {
		return nil, errors.New("the Rust toolchain is missing: cargo is not on the PATH. " +
			"Get it from https://rustup.rs, then run: rustup target add wasm32-wasip1")
	}
	for _, cargo := range cargos {
		rustc := filepath.Join(filepath.Dir(cargo), "rustc")
		cmd := exec.CommandContext(ctx, rustc, "--print", "sysroot")
		cmd.Dir = job.Dir // a rust-toolchain.toml there chooses
		sysroot, err := cmd.Output()
		for _, target := range []string{"wasm32-wasip1", "wasm32-wasi"} {
			if err == nil && exists(strings.TrimSpace(string(sysroot)), "lib", "rustlib", target, "lib") {
				return &rustToolchain{cargo, rustc, target}, nil
			}
		}
	}
	return nil, errors.New("the Rust toolchain lacks its WASI target: run `rustup target add wasm32-wasip1`, " +
		"or with Debian's or Ubuntu's Rust, `apt install libstd-rust-dev-wasm32`")
}

func (t *rustToolchain) command(ctx context.Context, job *Job, args ...string) *exec.Cmd {
	cmd := job.Command(ctx, t.cargo, args...)
	cmd.Env = append(cmd.Env, "RUSTC="+t.rustc)
	return cmd
}

// registryFlags chooses a distribution's crates for its own rustc, if they are
// all that the plugin needs: the newest releases may not compile with it.
func (t *rustToolchain) registryFlags(ctx context.Context, job *Job) []string {
	if dir, _ := filepath.EvalSymlinks(filepath.Dir(t.rustc)); dir != "/usr/bin" || !exists(distributionCrates) {
		return nil
	}
	flags := []string{
		"--offline",
		"--config", `source.crates-io.replace-with="mcprun-distribution"`,
		"--config", `source.mcprun-distribution.directory="` + distributionCrates + `"`,
	}
	if exists(job.Dir, rustLock) {
		flags = append(flags, "--locked")
	}
	probe := t.command(ctx, job, append([]string{"tree", "--target", t.target}, flags...)...)
	probe.Stdout, probe.Stderr = nil, nil
	if probe.Run() != nil {
		return nil
	}
	return flags
}

func compileRust(ctx context.Context, job *Job) error {
	t, err := findRust(ctx, job)
	if err != nil {
		return err
	}
	args := []string{"build", "--release", "--target", t.target, "--message-format=json-render-diagnostics"}
	if entry := job.Manifest.Build.Entry; entry != "" {
		args = append(args, "--package="+entry)
	}
	locked := exists(job.Dir, rustLock)
	registry := t.registryFlags(ctx, job)
	if registry != nil && !locked {
		// A distribution's checksums would fail every later build from the usual registry.
		defer os.Remove(filepath.Join(job.Dir, rustLock))
	}
	var messages bytes.Buffer
	cmd := t.command(ctx, job, slices.Concat(args, registry)...)
	cmd.Stdout = &messages
	if err := run(cmd); err != nil {
		return withTokioAdvice(err, job)
	}
	built := lastModule(messages.Bytes())
	if built == "" {
		return errors.New(`cargo built no module: put crate-type = ["cdylib"] under [lib] in Cargo.toml`)
	}
	module, err := os.ReadFile(built)
	if err != nil {
		return err
	}
	return os.WriteFile(job.Output, module, 0o644)
}

// withTokioAdvice adds to a failed build what a server on Tokio must change for WASI.
func withTokioAdvice(err error, job *Job) error {
	crate, _ := os.ReadFile(filepath.Join(job.Dir, "Cargo.toml")) // cargo has said so if it is unreadable
	if !bytes.Contains(crate, []byte("tokio")) || bytes.Contains(crate, []byte("mcprun-stdio")) {
		return err
	}
	return fmt.Errorf(`%w
WASI has no threads or sockets, so a server on Tokio or rmcp needs three changes:
  - of Tokio's features, keep only rt, macros, time, sync and io-util, and drop rmcp's transport-io
  - start with #[tokio::main(flavor = "current_thread")]
  - serve mcprun_stdio::stdio(), from the dependency: mcprun-stdio = { path = "%s/stdio" }`, err, SDKFolder)
}

// lastModule finds the module in cargo's messages, which name dependencies first.
func lastModule(messages []byte) (path string) {
	for line := range bytes.Lines(messages) {
		var artifact struct{ Filenames []string }
		_ = json.Unmarshal(line, &artifact) // other lines name no files
		for _, name := range artifact.Filenames {
			if filepath.Ext(name) == ".wasm" {
				path = name
			}
		}
	}
	return path
}
