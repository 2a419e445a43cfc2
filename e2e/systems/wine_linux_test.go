package systems

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

type args = map[string]any

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr testkit.Buffer
	cmd.Stderr = &stderr
	text, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, text, stderr.String())
	}
	return string(text)
}

// ana is the user's folder.
const ana = `C:\users\Ana`

// A machine is a new Windows 10 under Wine.
type machine struct {
	wine, prefix, probe string
	env                 []string
}

func newMachine(t *testing.T) *machine {
	if runtime.GOARCH != "amd64" {
		t.Skip("Wine runs the Windows build on amd64 only")
	}
	wine, server, cc := testkit.Program(t, "wine"), testkit.Program(t, "wineserver"), testkit.Program(t, "x86_64-w64-mingw32-gcc")
	m := &machine{wine: wine, prefix: t.TempDir(), probe: filepath.Join(t.TempDir(), "probe.exe")}
	m.env = []string{
		"WINEPREFIX=" + m.prefix, "USER=Ana", "HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "WINEDEBUG=-all",
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=", // or Wine offers to download the first two
	}
	// Wine's own processes inherit the output of whatever starts them, so these have none.
	start := func(words ...string) {
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Env = m.env
		if err := cmd.Run(); err != nil {
			t.Errorf("%s: %v", cmd, err)
		}
	}
	start(server, "--persistent=600")
	t.Cleanup(func() { start(server, "--kill"); start(server, "--wait") })
	start(wine, "winecfg", "-v", "win10")

	output(t, exec.Command(cc, "-shared", "-Wl,--image-base=0x1f0000000", "-o", m.path(`C:\windows\system32\bcryptprimitives.dll`), "testdata/wine8.c", "-ladvapi32", "-lntdll"))
	testkit.DependOn("e2e/systems/testdata")
	output(t, goForWindows("build", "-o", m.probe, "./e2e/systems/testdata/probe"))
	check(t, os.Mkdir(m.path(`C:\Program Files\mcprun`), 0o777))
	binary := testkit.ReadFile(t, testkit.BinaryFor(t, "windows", "amd64"))
	check(t, os.WriteFile(m.path(program), []byte(binary), 0o777))
	return m
}

const program = `C:\Program Files\mcprun\mcprun.exe`

func goForWindows(words ...string) *exec.Cmd {
	cmd := exec.Command("go", words...)
	cmd.Dir, cmd.Env = testkit.Root(), append(os.Environ(), "GOOS=windows", "CGO_ENABLED=0")
	return cmd
}

// path returns where a path on drive C is on Linux.
func (m *machine) path(windows string) string {
	return filepath.Join(m.prefix, "drive_c", strings.ReplaceAll(windows[len("C:"):], `\`, "/"))
}

func (m *machine) write(t *testing.T, windows, text string) {
	t.Helper()
	testkit.WriteFile(t, m.path(windows), text)
}

func (m *machine) holds(t *testing.T, windows string, want ...string) {
	t.Helper()
	testkit.Contains(t, testkit.ReadFile(t, m.path(windows)), want...)
}

// user returns Ana at a prompt in her folder, with mcprun's default home.
func (m *machine) user(t *testing.T) *testkit.Home {
	h := testkit.NewHome(t)
	var env []string
	for _, variable := range h.Env {
		// npm's settings and the authorities for its registry are files of Linux, which is drive Z.
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(strings.ToLower(name), "npm_config_") || name == "NODE_EXTRA_CA_CERTS" {
			if filepath.IsAbs(value) {
				value = "Z:" + value
			}
			env = append(env, name+"="+value)
		}
	}
	h.Launcher, h.Work, h.Env = []string{m.wine, program}, m.path(ana), append(env, m.env...)
	return h
}

func (m *machine) command(words ...string) *exec.Cmd {
	cmd := exec.Command(m.wine, words...)
	cmd.Dir, cmd.Env = m.path(ana), m.env
	return cmd
}

// hold has another process keep a file open until release is called.
func (m *machine) hold(t *testing.T, windows string) (release func()) {
	t.Helper()
	cmd := m.command(m.probe, "hold", windows)
	input, err := cmd.StdinPipe()
	check(t, err)
	said, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = input.Close(); _ = cmd.Wait() })
	if line, err := bufio.NewReader(said).ReadString('\n'); err != nil {
		check(t, fmt.Errorf("holding %s: %q, %w", windows, line, err))
	}
	return func() { _ = input.Close() }
}
