package data

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcprun/mcprun/internal/testkit"
)

// accounts fills many pages, and its balances add up to 0 after every commit.
const accounts = `CREATE TABLE a(id INTEGER PRIMARY KEY, balance, pad);
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 400) INSERT INTO a SELECT i, 0, zeroblob(1000) FROM n;`

// A writer is a sqlite3 that keeps a database open.
type writer struct {
	*exec.Cmd
	input  io.Writer
	output *bufio.Scanner
}

func (f *fixture) startWriter(database string) *writer {
	cmd := f.sqliteCommand(database)
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	return &writer{cmd, input, bufio.NewScanner(output)}
}

// run reports whether the writer came to the end of a script.
func (w *writer) run(script string) bool {
	fmt.Fprintf(w.input, "%s\nSELECT 'done';\n", script)
	for w.output.Scan() && w.output.Text() != "done" {
	}
	return w.output.Text() == "done"
}

func TestCommitsInTheLogAreSeenAndOthersAreNot(t *testing.T) {
	f := newFixture(t)
	f.startWriter("app.db").run("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA cache_size = 1;" + accounts +
		"UPDATE a SET balance = 1; BEGIN; UPDATE a SET balance = 2;")
	f.wantRows("app.db", "SELECT count(*), sum(balance) FROM a", "400\t400")
	if os.Symlink("app.db", filepath.Join(f.dir, "link")) == nil {
		f.wantRows("link", "SELECT count(*), sum(balance) FROM a", "400\t400")
	}

	alone, path := testkit.NewHome(t), filepath.Join(f.dir, "app.db")
	call := []string{"call", "data_query", "path=" + path, "sql=SELECT sum(balance) FROM a"}
	alone.MustRun("install", "data", "--read", path, "--yes")
	alone.MustFail(call, "WAL mode", "grant its folder")
	alone.MustRun("grant", "data", "--read", f.dir)
	testkit.Contains(t, alone.MustRun(call...).Stdout, "400")
}

func TestABusyWriterNeverGivesATornState(t *testing.T) {
	f := newFixture(t)
	for _, mode := range []string{"WAL", "DELETE"} {
		name := mode + ".db"
		w := f.startWriter(name)
		w.run("PRAGMA journal_mode = " + mode + "; PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 50;" + accounts)
		stop, stopped := make(chan bool), make(chan bool)
		go func() {
			defer close(stopped)
			for i := 0; w.run(fmt.Sprintf("UPDATE a SET balance = balance + iif(id < 200, 1, -1) WHERE id IN (%d, %d);", 1+i%199, 400-i%199)); i++ {
				select {
				case <-stop:
					return
				case <-time.After(time.Millisecond):
				}
			}
		}()
		const sql = "SELECT count(*), sum(balance) FROM a"
		for range 8 {
			result := f.Call("data_query", arguments(name, sql))
			if text := testkit.Text(result); !strings.Contains(text, "\n400\t0\n") && (!result.IsError || !strings.Contains(text, "try again")) {
				t.Errorf("%s: %s", mode, text)
			}
		}
		close(stop)
		<-stopped
		f.wantRows(name, sql+" HAVING max(balance) > 0", "400\t0")
	}
}

func TestAHotJournalIsNamedAndLeftAlone(t *testing.T) {
	f := newFixture(t)
	w := f.startWriter("app.db")
	w.run(accounts + "PRAGMA cache_size = 1; BEGIN; UPDATE a SET balance = 5;")
	_ = w.Process.Kill()
	_ = w.Wait()
	journal := testkit.ReadFile(t, filepath.Join(f.dir, "app.db-journal"))
	f.wantError("app.db", "SELECT sum(balance) FROM a", "-journal", "open it once with sqlite3")
	if testkit.ReadFile(t, filepath.Join(f.dir, "app.db-journal")) != journal {
		t.Error("the journal was changed")
	}
	f.sqlite("app.db", "SELECT 1 FROM a LIMIT 1")
	f.wantRows("app.db", "SELECT sum(balance) FROM a", "0")
}
