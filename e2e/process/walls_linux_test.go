package process

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAProgramSeesTheSystemAndNothingOfTheUsers(t *testing.T) {
	asEitherUser(t, func(t *testing.T, g *guest) {
		private := testkit.WriteFile(t, filepath.Join(g.home.User, "diary"), "dear diary")
		socket, err := net.Listen("unix", filepath.Join(g.home.Work, "s"))
		must(t, err)
		defer socket.Close()
		g.home.Env = append(g.home.Env, "HOST_SECRET=hunter2")
		g.start()

		testkit.Contains(t, g.sh("cat /proc/self/status"), "CapEff:\t0000000000000000", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2")
		if seen := g.sh("env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>&1; ls -l /proc/$PPID/fd; id -u"); strings.Contains(seen, "hunter2") ||
			strings.Contains(seen, g.home.Dir) || strings.Contains(seen, "socket:") || strings.HasSuffix(seen, "\n0") {
			t.Errorf("it sees:\n%s", seen)
		}
		g.refuses("cat "+private, "ls "+g.home.Dir, "test -S "+socket.Addr().String(), "cat /etc/shadow", "ls /run", "test -e /dev/tty",
			"touch /new", "touch /usr/new", "touch /etc/hosts", "chmod 666 /dev/null", "test -w /proc/sys/kernel/core_pattern", "cat /proc/1/environ",
			fmt.Sprint("kill -0 ", g.PID))
		for _, call := range [][2]int{
			{unix.SYS_UNSHARE, unix.CLONE_NEWUSER}, {unix.SYS_CLONE, unix.CLONE_NEWUSER | int(syscall.SIGCHLD)}, {unix.SYS_KEYCTL, unix.KEYCTL_JOIN_SESSION_KEYRING},
			{unix.SYS_PTRACE, unix.PTRACE_TRACEME},
		} {
			if answer, _ := g.do("it_write", "syscall", fmt.Sprint(call[0]), fmt.Sprint(call[1])); !strings.Contains(answer, "not permitted") {
				t.Errorf("system call %d: %s", call[0], answer)
			}
		}
		for family, want := range map[int]bool{unix.AF_INET: true, unix.AF_VSOCK: false, unix.AF_PACKET: false} {
			if answer, ok := g.do("it_write", "syscall", fmt.Sprint(unix.SYS_SOCKET), fmt.Sprint(family)); ok != want {
				t.Errorf("a socket of family %d: %s", family, answer)
			}
		}

		// What it keeps in HOME lasts, and what it puts in /tmp is its own.
		mark := "/tmp/" + rand.Text()
		g.sh("ls /usr/bin >/dev/null && echo kept > ~/note && touch " + mark)
		g.connect()
		testkit.Contains(t, g.sh("cat ~/note && test ! -e "+mark), "kept")
		if _, err := os.Stat(mark); err == nil {
			t.Error("it wrote to the machine's /tmp")
		}
		g.sh("mkdir -p ~/a/b && mv ~/note ~/a/b && chmod 0 ~/a/b ~/a ~")
		if g.home.MustRun("remove", "it", "--purge"); findFile(t, g.home.Dir, "note") != "" {
			t.Error("its data is left")
		}
	})
}

func TestNothingOutlivesItsServerOrMcprun(t *testing.T) {
	asEitherUser(t, func(t *testing.T, g *guest) {
		g.start()
		for _, end := range []func(){
			func() { g.MustFail("it_write", op("exit", "3"), "exited with status 3") },
			func() { must(t, syscall.Kill(g.PID, syscall.SIGKILL)) },
		} {
			mark := rand.Text()
			g.sh("setsid sh -c 'while :; do sleep 1; done' " + mark + " >/dev/null 2>&1 &")
			testkit.Eventually(t, "its child is frozen between calls", func() bool { return slices.Contains(running(mark), "T") })
			end()
			testkit.Eventually(t, "its child has ended", func() bool { return len(running(mark)) == 0 })
		}
		if mounts := testkit.ReadFile(t, "/proc/self/mountinfo"); strings.Contains(mounts, " fuse mcprun ") {
			t.Errorf("a mount is left:\n%s", mounts)
		}
	})
}

func TestABadProgramCostsOneCall(t *testing.T) {
	asEitherUser(t, func(t *testing.T, g *guest) {
		g.start()
		g.home.MustRun("limit", "it", "--memory", "512MiB")
		g.connect()
		g.MustCall("it_write", op("print", "junk {"))
		mark := rand.Text()
		for command, want := range map[string]string{
			"(while :; do sleep 999 & done); sleep 999 # " + mark:       "process and thread limit of 1000",
			"cat /dev/zero >/tmp/fill; sleep 999":                       "memory limit of 512MiB",
			"for i in 1 2 3; do truncate -s 500M ~/$i; done; sleep 999": "storage limit of 1GiB",
			"kill -9 $PPID": "status 137",
		} {
			g.sh("true")
			g.MustFail("it_write", op("sh", command), want)
			g.sh("rm -f ~/*")
		}
		if left := running(mark); len(left) > 0 {
			t.Errorf("%d processes are left", len(left))
		}
		missing := strings.Replace(pluginFile, `module = "server"`, `process.command = ["no-such-program"]`, 1)
		g.home.MustFail([]string{"install", g.source(missing), "--as", "other", "--unsigned", "--yes"}, "no-such-program", "not found")
	})
}

func TestWithoutFUSEAFolderIsRefusedWithTheFix(t *testing.T) {
	g := newGuest(t, false)
	if info, err := os.Stat("/dev/fuse"); os.Geteuid() != 0 || err == nil && info.Mode().Perm()&0o006 != 0 {
		t.Skip("it needs a user to whom /dev/fuse is closed")
	}
	g.home.DropRoot()
	g.start()
	g.sh("true")
	g.home.MustRun("grant", "it", "--read", g.home.Work)
	g.MustFail("it_write", op("sh", "true"), "FUSE", "To mend that")
}

func TestWithoutUserNamespacesNothingRuns(t *testing.T) {
	g := newGuest(t, false)
	g.start()
	// The setting is each namespace's own, so this changes nothing outside.
	g.home.Launcher = []string{
		testkit.Program(t, "unshare"), "--map-root-user", "sh", "-c", `echo 0 >/proc/sys/user/max_user_namespaces && exec "$0" "$@"`, testkit.Binary(t),
	}
	g.connect()
	g.MustFail("it_write", op("sh", "true"), "does not allow the user namespaces", "user.max_user_namespaces")
}

func TestAProgramCanMakeTerminalsOfItsOwn(t *testing.T) {
	asEitherUser(t, func(t *testing.T, g *guest) {
		testkit.Program(t, "/usr/bin/python3")
		g.start()
		testkit.Contains(t, g.sh(`ls /dev/pts | xargs echo only; python3 -c 'import pty; pty.spawn("tty")'`), "only ptmx", "/dev/pts/0")
		g.refuses(`python3 -c 'import fcntl, os, termios; fcntl.ioctl(os.openpty()[1], termios.TIOCSETD, bytes(4))'`)
	})
}
