//go:build unix

package undo

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

var seeds = flag.Uint64("seeds", 3, "how many random histories to kill and undo")

func randomScript(r *rand.Rand, length int) (lines []string) {
	names := []string{"a", "b", "c", "big", "twin", "link", "d", "e", "d/a", "d/b", "d/e", "d/e/a", "e/a", "e/e"}
	operations := []string{
		"write $ T", "file_replace $ T", "truncate $ N", "touch $ N", "mkdir $", "unlink $", "rmdir $", "removeall $", "rename $ $", "rename $ $",
		"file_move $ $", "link $ $", "symlink $ $", "open $ +c", "open $ wa", "open $ wct", "put T", "putat T N", "putat T N", "resize N", "close",
	}
	for range length {
		words := strings.Fields(operations[r.IntN(len(operations))])
		for i, word := range words {
			switch word {
			case "$":
				words[i] = names[r.IntN(len(names))]
			case "T":
				words[i] = strings.Repeat(fmt.Sprint(r.IntN(100)), 1+r.IntN(40))
			case "N":
				words[i] = fmt.Sprint([]int{0, 3, 500, 200_000, 1_100_000}[r.IntN(5)])
			}
		}
		lines = append(lines, strings.Join(words, "\t"))
	}
	return lines
}

// await polls quickly, so that what follows comes in the midst of the work.
func await(t *testing.T, done func() bool) {
	for start := time.Now(); !done(); time.Sleep(100 * time.Microsecond) {
		if time.Since(start) > 5*time.Minute {
			t.Fatal("it never happened")
		}
	}
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// killDuring runs a script that never ends, and kills its server somewhere after a given line.
func killDuring(t *testing.T, h *testkit.Home, lines []string, after int, sign string) {
	s, ended := h.Connect(testkit.ClientOptions{}), make(chan error)
	script := strings.Join(lines[:after], "\n") + "\nmkdir\t" + sign + "\n" + strings.Join(lines[after:], "\n") + "\nsleep"
	go func() {
		_, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "fileops_write", Arguments: args{"script": script}})
		ended <- err
	}()
	await(t, func() bool { return exists(filepath.Join(h.Work, sign)) })
	if err := syscall.Kill(s.PID, syscall.SIGKILL); err != nil || <-ended == nil {
		t.Fatalf("the server was not killed: %v", err)
	}
	_ = s.Close() // which waits until it has gone
}

// undoWithKills kills an undo once it has taken a sign away, and then runs it again.
func undoWithKills(t *testing.T, h *testkit.Home, signs []string, args ...string) {
	for _, sign := range signs {
		cmd, ended := h.Command(args...), make(chan error, 1)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		go func() { ended <- cmd.Wait() }()
		await(t, func() bool { return !exists(filepath.Join(h.Work, sign)) || len(ended) > 0 })
		_ = cmd.Process.Kill() // it may have finished
		<-ended
	}
	h.MustRun(args...)
}

func TestRandomCallsAndKillsAreUndoneByteForByte(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h, r := newHome(t, "a", "first", "b", "second", "d/a", "third", "d/e/a", "fourth", "big", strings.Repeat("0123456789\n", 110_000)), rand.New(rand.NewPCG(seed, 9))
			if err := errors.Join(os.Link(h.Work+"/d/a", h.Work+"/twin"), os.Symlink("a", h.Work+"/link"), os.Chmod(h.Work+"/b", 0o751), os.Chmod(h.Work+"/d/e", 0o700)); err != nil {
				t.Fatal(err)
			}
			h.Install("fileops", "--write", h.Work)
			before := testkit.Tree(t, h.Work)
			for round := range 3 {
				h.MustRun("call", "fileops_write", "script="+strings.Join(randomScript(r, 20), "\n"))
				killDuring(t, h, randomScript(r, 150), r.IntN(40), fmt.Sprint("sign", round))
			}
			if listed := h.MustRun("changes").Stdout; strings.Count(listed, "interrupted") != 3 {
				t.Fatalf("three calls were killed:\n%s", listed)
			}
			undoWithKills(t, h, []string{"sign2", "sign1"}, "undo", "--since", "1h", "--yes")
			testkit.SameTree(t, h.Work, before)
		})
	}
}

func TestAKilledNativeProgramsStorageComesBack(t *testing.T) {
	t.Parallel()
	testkit.NeedJail(t, false)
	h, plugin := newHome(t), t.TempDir()
	testkit.WriteFile(t, plugin+"/server", string(testkit.NativeGuest(t, "fileops")))
	testkit.WriteFile(t, plugin+"/plugin.toml", "name = 'fileops'\nversion = '1.0.0'\ndescription = 'Does as told.'\nabi = 'process'\nmodule = 'server'\nargs = ['serve']\n"+
		"capabilities.storage = true\nlimits.timeout = '5m'")
	h.MustRun("install", plugin, "--unsigned", "--yes")
	h.Work = strings.TrimSpace(h.MustRun("storage", "fileops").Stdout)
	testkit.WriteFile(t, h.Work+"/db/rows", "remembered")
	before := testkit.Tree(t, h.Work)
	killDuring(t, h, []string{"removeall\tdb", "write\tdb\tnow a file"}, 2, "sign")
	h.MustRun("undo", "--yes")
	testkit.SameTree(t, h.Work, before)
}
