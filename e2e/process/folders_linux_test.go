package process

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestOrdinaryProgramsWorkInAGrantedFolder(t *testing.T) {
	g := newGuest(t, true)
	testkit.Program(t, "flock")
	dir := g.home.Work
	g.start("--write", dir)
	// Each line gives what it gives on the machine's own disk.
	for _, command := range []string{
		"mkdir -p a/b && printf '#!/bin/sh\\necho ran' >a/b/run && chmod 750 a/b/run && a/b/run && stat -c %a a/b/run",
		"(umask 077; echo x >private; mkdir own) && stat -c %a private own",
		"echo one >log && echo two >>log && sed -i s/one/1/ log && cat log && truncate -s 2 log && wc -c <log",
		"ln -s a/b link && ln log second && ls link/ && stat -c %h log && readlink link && touch -d @86400 log && stat -c %Y second",
		"cp -a a copy && mv copy moved && tar cf t.tar moved && rm -r moved && tar xf t.tar && stat -c %a moved/b/run && find . | sort",
		"exec 3<>gone && rm gone && echo still >&3 && head -c 3000000 /dev/zero >big && cksum big && cp /bin/true . && ./true",
		"mkdir many && (cd many && seq 300 | xargs touch) && ls many | wc -l && rm -r many && ls -a | sort",
	} {
		if got, want := g.sh(command), onTheMachine(t, g.home.User, command); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", command, got, want)
		}
	}
	testkit.Contains(t, g.home.MustRun("log", "--json").Stdout, filepath.Join(dir, "private"))

	held, err := os.Open(filepath.Join(dir, "log"))
	must(t, err)
	defer held.Close()
	must(t, syscall.Flock(int(held.Fd()), syscall.LOCK_EX))
	g.refuses("flock -n log true", "flock -w 0.1 log true")
	must(t, syscall.Flock(int(held.Fd()), syscall.LOCK_UN))
	g.sh("flock -n log true && (flock log sh -c 'touch locked; sleep 999' >/dev/null 2>&1 &) && until test -e locked; do sleep 0.01; done")
	if err := syscall.Flock(int(held.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		t.Error("its lock does not hold outside")
	}
}

func TestAHiddenFileStaysHiddenWhenItIsSaved(t *testing.T) {
	g := newGuest(t, true)
	dir := g.home.Work
	g.start("--write", dir, "--read", g.home.User)
	testkit.WriteFile(t, filepath.Join(dir, "draft"), "KEY=1")
	testkit.Contains(t, g.sh("cat draft"), "KEY=1")
	must(t, os.Rename(filepath.Join(dir, "draft"), filepath.Join(dir, ".env")))
	g.refuses("cat .env", "cat draft", "ls -a | grep env", "echo {} >.mcp.json", "touch "+g.home.User+"/new")

	outside := testkit.WriteFile(t, filepath.Join(filepath.Dir(dir), "outside", "note"), "private")
	answer, ok := g.do("it_write", "sh", "cat "+outside)
	if ok || !strings.Contains(answer, "--read "+filepath.Dir(outside)) {
		t.Errorf("a file outside the grant: %s", answer)
	}
}

func TestAGrantMayLieAnywhere(t *testing.T) {
	g := newGuest(t, true)
	note := testkit.WriteFile(t, filepath.Join(g.home.Work, "note"), "readable")
	testkit.WriteFile(t, filepath.Join(g.home.Dir, "private"), "mcprun's own")
	link := filepath.Join(g.home.User, "link")
	must(t, os.Symlink(g.home.Work, link))
	for granted, path := range map[string]string{"/": note, os.TempDir(): note, note: note, link: link + "/note", "/etc": "/etc/passwd", "/usr/share": "/usr/bin/sh"} {
		g.start("--read", granted)
		g.sh("cat " + path + " >/dev/null && echo x >$TMPDIR/own && echo x >~/own && getent hosts a.example")
		g.refuses("cat "+g.home.Dir+"/private", "touch "+path)
		g.home.MustRun("remove", "it")
	}
}

func TestBetweenCallsAProgramReachesNothing(t *testing.T) {
	g := newGuest(t, true)
	testkit.Program(t, "curl")
	site := newSite(t, false)
	g.start("--write", g.home.Work, "--http", site.URL)
	testkit.WriteFile(t, filepath.Join(g.home.Work, "note"), "private")
	try := "{ cat note; cat <&3; echo x >&4; touch new; curl -s " + site.URL + "/later; } >~/seen 2>&1; touch ~/tried"
	storage := filepath.Dir(findFile(t, g.home.Dir, g.sh("touch ~/here; echo here")))
	// The test's word to go ahead must come before the jail is frozen, so it may take several turns.
	testkit.Eventually(t, "it has tried between two calls", func() bool {
		g.connect()
		g.sh("rm -f ~/go ~/tried; (exec 3<note 4>>note; until test -e ~/go; do sleep 0.01; done; " + try + "; sleep 999) >/dev/null 2>&1 & sleep 0.2")
		testkit.WriteFile(t, filepath.Join(storage, "go"), "")
		return appearsSoon(filepath.Join(storage, "tried"))
	})
	seen := testkit.ReadFile(t, filepath.Join(storage, "seen"))
	if _, err := os.Stat(filepath.Join(g.home.Work, "new")); err == nil || strings.Contains(seen, "private") || site.heard.String() != "" ||
		testkit.ReadFile(t, filepath.Join(g.home.Work, "note")) != "private" {
		t.Errorf("it saw %q, and the site heard %q", seen, site.heard.String())
	}
	testkit.Contains(t, g.sh("exec 3<note 4>>note; "+try+"; cat ~/seen"), "private")
	testkit.Contains(t, site.heard.String(), "/later")
}

// locking prints whether each lock is given, to this process and to a child that shares its descriptors.
const locking = `
import fcntl, os, sqlite3
def lock(fd, how, start=0):
    try:
        fcntl.lockf(fd, how | fcntl.LOCK_NB, 1, start)
        return "given"
    except OSError:
        return "refused"
def child(*args):
    if os.fork() == 0:
        os.write(1, lock(*args).encode() + b" ")
        os._exit(0)
    os.wait()
a, b, reader = os.open("f", os.O_RDWR | os.O_CREAT), os.open("f", os.O_RDWR), os.open("f", os.O_RDONLY)
print(lock(reader, fcntl.LOCK_SH, 5), lock(a, fcntl.LOCK_EX), lock(b, fcntl.LOCK_EX), flush=True)
child(a, fcntl.LOCK_EX)
child(a, fcntl.LOCK_EX, 5)
child(a, fcntl.LOCK_EX, 6)
fcntl.lockf(a, fcntl.LOCK_UN, 1)
child(a, fcntl.LOCK_EX)
os.close(os.open("f", os.O_RDONLY))
child(a, fcntl.LOCK_EX, 5)

one, two = (sqlite3.connect("db", timeout=0, isolation_level=None) for _ in "12")
one.executescript("create table t(x); begin; select * from t")
two.executescript("begin; select * from t")
one.execute("commit")
two.execute("insert into t values (1)")
two.execute("commit")
print(one.execute("select * from t").fetchall())
`

func TestALockOnARangeBelongsToItsProcess(t *testing.T) {
	g := newGuest(t, true)
	testkit.Program(t, "/usr/bin/python3")
	g.start("--write", g.home.Work)
	command := "python3 " + testkit.WriteFile(t, filepath.Join(g.home.Work, "locking.py"), locking)
	if got, want := g.sh(command), onTheMachine(t, g.home.User, command); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	g.sh(`python3 -c 'import fcntl, time; f = open("f", "w"); fcntl.lockf(f, fcntl.LOCK_EX); open("locked", "w"); time.sleep(999)' >/dev/null 2>&1 & ` +
		`echo $! >pid; until test -e locked; do sleep 0.01; done`)
	outside, err := os.Open(filepath.Join(g.home.Work, "f"))
	must(t, err)
	defer outside.Close()
	free := func() bool {
		return syscall.FcntlFlock(outside.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_RDLCK}) == nil
	}
	if free() {
		t.Error("its lock does not hold outside")
	}
	g.sh("kill -9 $(cat pid)")
	testkit.Eventually(t, "its lock has gone with it", free)
}

func TestALookForSettingsIsNotReportedWithASuccess(t *testing.T) {
	g := newGuest(t, true)
	g.start("--read", g.home.Work)
	if answer, ok := g.do("it_write", "sh", "e=env; test ! -e .$e"); !ok || strings.Contains(answer, "may not") {
		t.Errorf("unasked: %s", answer)
	}
	answer, _ := g.do("it_write", "sh", "cat .env")
	testkit.Contains(t, answer, "may hold credentials")
}
