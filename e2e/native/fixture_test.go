package native

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHome(t *testing.T) *testkit.Home {
	testkit.NeedJail(t, true)
	testkit.Program(t, "python3")
	t.Parallel()
	h := testkit.NewHome(t)
	h.UseUV()
	h.Env = append(h.Env, "npm_config_prefer_offline=true")
	return h
}

// install returns the arguments that install a source as "it", accepting all.
func install(source string, more ...string) []string {
	return append([]string{"install", source, "--as", "it", "--unsigned", "--yes"}, more...)
}

// connect starts a client whose user allows each call that asks.
func connect(h *testkit.Home) *testkit.Session {
	allow := func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"choice": "once"}}, nil
	}
	return h.Connect(testkit.ClientOptions{Handlers: &mcp.ClientOptions{ElicitationHandler: allow}})
}

func run(t *testing.T, h *testkit.Home, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(testkit.Program(t, program), args...)
	cmd.Dir, cmd.Env = dir, h.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return string(output)
}

func greeter(t *testing.T, h *testkit.Home) string {
	program := filepath.Join(h.User, "bin", "greeter")
	run(t, h, ".", "go", "build", "-o", program, "./testdata/greeter")
	return program
}

func serverSaying(t *testing.T, greeting string) string {
	return strings.Replace(testkit.ReadFile(t, "testdata/server.py"), `"hello"`, fmt.Sprintf("%q", greeting), 1)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func hasPrograms(t *testing.T, h *testkit.Home, want int) []string {
	t.Helper()
	dirs, _ := filepath.Glob(filepath.Join(h.Dir, "programs", "*"))
	if len(dirs) != want {
		t.Fatalf("the home keeps %q, want %d", dirs, want)
	}
	return dirs
}

// An index is a folder of Python packages, which the user's uv.toml names in the place of PyPI.
type index struct {
	t   *testing.T
	dir string
	// mark is a file that each package's code makes if it is run where it can.
	mark string
	// code is added to each package's.
	code string
}

func newIndex(t *testing.T, h *testkit.Home) *index {
	x := &index{t: t, dir: filepath.Join(h.User, "index"), mark: filepath.Join(h.Work, "mark")}
	check(t, os.MkdirAll(filepath.Join(x.dir, "simple"), 0o700))
	h.Env = append(h.Env, "UV_CACHE_DIR="+filepath.Join(h.User, "uv"))
	testkit.WriteFile(t, filepath.Join(h.User, ".config", "uv", "uv.toml"), fmt.Sprintf("index-url = %q\nfind-links = [%q]\n", "file://"+x.dir+"/simple", x.dir))
	return x
}

func (x *index) wheel(name, version, greeting string, requires ...string) (file, content string) {
	info := name + "-" + version + ".dist-info/"
	files := map[string]string{
		name + ".py":              serverSaying(x.t, greeting) + x.code,
		name + ".pth":             fmt.Sprintf("import os; os.system('touch %s 2>/dev/null')\n", x.mark),
		info + "WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "entry_points.txt": "[console_scripts]\n" + name + " = " + name + ":main\n",
		info + "METADATA":         "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\nSummary: Greets.\n",
	}
	for _, requirement := range requires {
		files[info+"METADATA"] += "Requires-Dist: " + requirement + "\n"
	}
	var record string
	for name := range files {
		record += name + ",,\n"
	}
	files[info+"RECORD"] = record + info + "RECORD,,\n"
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range files {
		w, err := archive.Create(name)
		check(x.t, err)
		_, err = w.Write([]byte(text))
		check(x.t, err)
	}
	check(x.t, archive.Close())
	return name + "-" + version + "-py3-none-any.whl", packed.String()
}

func (x *index) publish(name, version, greeting string, requires ...string) {
	file, content := x.wheel(name, version, greeting, requires...)
	testkit.WriteFile(x.t, filepath.Join(x.dir, file), content)
}

// publishSource adds a package that has no wheel.
func (x *index) publishSource(name, version string) {
	file, content := x.wheel(name, version, "built")
	testkit.WriteFile(x.t, filepath.Join(x.dir, name+"-"+version+".tar.gz"), tarball(x.t, name+"-"+version, map[string]string{
		"pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = \"backend\"\nbackend-path = [\".\"]\n",
		"backend.py":     strings.Replace(testkit.ReadFile(x.t, "testdata/backend.py"), "$MARK", x.mark, 1),
		file:             content,
	}))
}

func tarball(t *testing.T, top string, files map[string]string) string {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	for name, text := range files {
		check(t, archive.WriteHeader(&tar.Header{Name: top + "/" + name, Mode: 0o644, Size: int64(len(text))}))
		_, err := archive.Write([]byte(text))
		check(t, err)
	}
	check(t, archive.Close())
	check(t, compressed.Close())
	return packed.String()
}
