package testkit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// T is the part of testing.TB that the package needs, so that a benchmark
// command or a testscript can stand in for a test.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
	TempDir() string
	Cleanup(func())
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// The working folder and the environment are read before a test can change them.
var (
	startDir, _ = os.Getwd()
	startEnv    = os.Environ()
	cacheDir    = findCacheDir()
)

func findCacheDir() string {
	if dir := os.Getenv("MCPRUN_TEST_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "mcprun-test")
}

// Root returns the repository's root.
func Root() string {
	dir := startDir
	for {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "mcprun")); err == nil || dir == filepath.Dir(dir) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

// CompileCache returns the folder of compiled modules that all tests share.
func CompileCache() string { return filepath.Join(cacheDir, "compiled") }

// workspace returns a folder for what is built from this checkout.
func workspace(parts ...string) string {
	sum := sha256.Sum256([]byte(Root()))
	return filepath.Join(append([]string{cacheDir, "built", fmt.Sprintf("%x", sum[:6])}, parts...)...)
}

var made sync.Map

// once fills dir at most once in this process, and never while another does.
func once(dir string, fill func() error) error {
	run, _ := made.LoadOrStore(dir, sync.OnceValue(func() error {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		lock := flock.New(dir + ".lock")
		if err := lock.Lock(); err != nil {
			return err
		}
		return errors.Join(fill(), lock.Unlock())
	}))
	return run.(func() error)()
}

func goCommand(dir string, env []string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(append([]string{}, startEnv...), env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, stderr.String())
	}
	return string(output), nil
}

// unlessCurrent makes file, unless it was last made from the same inputs.
func unlessCurrent(file, inputs string, build func() error) error {
	stamp := file + ".inputs"
	last, _ := os.ReadFile(stamp)
	if _, err := os.Stat(file); err == nil && string(last) == inputs {
		return nil
	}
	if err := os.RemoveAll(stamp); err != nil {
		return err
	}
	if err := build(); err != nil {
		return err
	}
	return os.WriteFile(stamp, []byte(inputs), 0o666)
}

// DependOn makes `go test` forget a cached result when a file in dirs changes.
// It watches what the test itself looks at, not what a child process reads.
func DependOn(dirs ...string) { survey(dirs...) }

// survey is DependOn, and lists the files with their sizes and times.
func survey(dirs ...string) string {
	var list strings.Builder
	for _, dir := range dirs {
		_ = filepath.WalkDir(filepath.Join(Root(), dir), func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == "target") {
				return fs.SkipDir
			}
			if info, err := os.Stat(file); err == nil {
				fmt.Fprintln(&list, file, info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return list.String()
}
