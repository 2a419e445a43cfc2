package testkit

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Home is a new user of the built binary.
type Home struct {
	// Dir is mcprun's home. Its cache is a link to CompileCache: remove the
	// link for a cache of its own.
	Dir string
	// User is the user's home folder, and Work the commands' working folder.
	User, Work string
	// Env is the commands' environment. Of two values, the later one counts.
	Env []string
	// Launcher, if set, is what starts mcprun: an emulator and a build for it.
	Launcher []string

	t T
}

// NewHome returns an empty home.
func NewHome(t T) *Home {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	h := &Home{Dir: filepath.Join(base, "home"), User: filepath.Join(base, "user"), Work: filepath.Join(base, "work"), t: t}
	for _, dir := range []string{h.Dir, h.User, h.Work, CompileCache()} {
		check(t, os.MkdirAll(dir, 0o700))
	}
	// Where links need a privilege, each home compiles for itself.
	_ = os.Symlink(CompileCache(), filepath.Join(h.Dir, "cache"))
	path := strings.Join([]string{filepath.Dir(Binary(t)), condaBin(), os.Getenv("PATH")}, string(os.PathListSeparator))
	h.Env = append(toolchainEnv(), "PATH="+path, "MCPRUN_HOME="+h.Dir, "HOME="+h.User, "USERPROFILE="+h.User,
		"APPDATA="+filepath.Join(h.User, "AppData", "Roaming"), "LOCALAPPDATA="+filepath.Join(h.User, "AppData", "Local"))
	if Race() {
		h.Env = append(h.Env, watchRaces(t))
	}
	return h
}

// toolchainEnv is all that a command inherits: what lets Go, npm and Cargo find
// their caches and registries under another HOME.
func toolchainEnv() []string { return slices.Clone(inherited()) }

var inherited = sync.OnceValue(func() []string {
	var env []string
	goNames := []string{"CGO_ENABLED", "GOCACHE", "GOMODCACHE", "GOPATH", "GOPROXY", "GOSUMDB", "GOFLAGS", "GOTOOLCHAIN"}
	if values, err := goCommand(startDir, nil, append([]string{"env"}, goNames...)...); err == nil {
		for i, value := range strings.Split(values, "\n")[:len(goNames)] {
			env = append(env, goNames[i]+"="+strings.TrimSpace(value))
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		env = append(env, "npm_config_cache="+filepath.Join(home, ".npm"), "npm_config_userconfig="+filepath.Join(home, ".npmrc"),
			"RUSTUP_HOME="+filepath.Join(home, ".rustup"))
	}
	prefixes := []string{"TMPDIR=", "TMP=", "TEMP=", "SYSTEMROOT=", "PATHEXT=", "COMSPEC=", "NPM_CONFIG_", "RUSTUP_", "NODE_EXTRA_CA_CERTS=", "SSL_CERT_"}
	for _, variable := range startEnv {
		if slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(strings.ToUpper(variable), p) }) {
			env = append(env, variable)
		}
	}
	return env
})

// Command returns mcprun with args, not yet started.
func (h *Home) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary(h.t), args...)
	if h.Launcher != nil {
		cmd = exec.Command(h.Launcher[0], slices.Concat(h.Launcher[1:], args)...)
	}
	cmd.Dir, cmd.Env = h.Work, slices.Clone(h.Env)
	return cmd
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Output returns both streams.
func (r Result) Output() string { return r.Stdout + r.Stderr }

// Run runs mcprun with no input.
func (h *Home) Run(args ...string) Result {
	h.t.Helper()
	return h.RunInput("", args...)
}

// RunInput runs mcprun with the given stdin.
func (h *Home) RunInput(stdin string, args ...string) Result {
	h.t.Helper()
	cmd := h.Command(args...)
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		check(h.t, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// MustRun is Run for a command that must succeed.
func (h *Home) MustRun(args ...string) Result {
	h.t.Helper()
	r := h.Run(args...)
	if r.Code != 0 {
		h.t.Fatalf("mcprun %s: exit code %d\n%s", strings.Join(args, " "), r.Code, r.Output())
	}
	return r
}

// MustFail is Run for a command that must exit with 1 and say each of want.
func (h *Home) MustFail(args []string, want ...string) Result {
	h.t.Helper()
	r := h.Run(args...)
	if r.Code != 1 {
		h.t.Fatalf("mcprun %s: exit code %d, want 1\n%s", strings.Join(args, " "), r.Code, r.Output())
	}
	Contains(h.t, r.Output(), want...)
	return r
}

// Install builds a guest of testdata/guests and installs it, accepting all.
func (h *Home) Install(guest string, flags ...string) {
	h.t.Helper()
	h.MustRun(append([]string{"install", Guest(h.t, guest), "--unsigned", "--yes"}, flags...)...)
}

// Configure writes the home's config.toml.
func (h *Home) Configure(text string) {
	h.t.Helper()
	WriteFile(h.t, filepath.Join(h.Dir, "config.toml"), text)
}

// WriteFile writes a file and the folders above it, and returns its path.
func WriteFile(t T, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

// ReadFile returns a file's text.
func ReadFile(t T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

// Contains fails the test unless text holds each of want.
func Contains(t T, text string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%.4000s", part, text)
		}
	}
}
