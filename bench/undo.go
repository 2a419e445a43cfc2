package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/state/journal"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["undo"] = benchUndo }

// benchUndo compares mcprun with itself when it keeps no journal.
func benchUndo(b *bench) {
	dir, plugin := b.TempDir(), testkit.Guest(b, "fileopslib")
	testkit.WriteFile(b, filepath.Join(plugin, "plugin.toml"), "name = 'fileops'\nversion = '1.0.0'\ndescription = 'Does as told.'\nabi = 'mcp'\ncapabilities.files = 'write'")
	var servers []server
	for _, setup := range [][2]string{{"with the journal", ""}, {"without", "undo.size = 0\n"}} {
		home := testkit.NewHome(b)
		home.Configure("rate = 100000000\n" + setup[1])
		home.MustRun("install", plugin, "--unsigned", "--yes", "--write", dir)
		s := mcprunServer(home, "", "--write", dir)
		s.name = setup[0]
		servers = append(servers, s)
	}
	small, big := testkit.WriteFile(b, filepath.Join(dir, "small.txt"), prose(2000, 0)), testkit.WriteFile(b, filepath.Join(dir, "big.log"), "")
	b.check(os.Truncate(big, 1e9))
	turn := 0
	each := func(tool, want string, arguments func(text string) map[string]any) []side {
		return b.warm(func(c *client) float64 {
			return medianMillis(40, func() {
				turn++
				c.call(tool, arguments(strconv.Itoa(turn)), want)
			})
		}, servers...)
	}
	text := prose(2000, 0)
	script := func(format string) func(string) map[string]any {
		return func(turn string) map[string]any { return map[string]any{"script": fmt.Sprintf(format, turn)} }
	}
	// A twentieth is the noise between two servers that do the same.
	b.compare("read of a small file", "ms", 1.05, each("fs_read_text_file", lastLine, func(string) map[string]any { return map[string]any{"path": small} })...)
	b.compare("`fs_write_file` over 2 KB", "ms", 1.5, each("fs_write_file", "Successfully", func(turn string) map[string]any {
		return map[string]any{"path": small, "content": turn + text}
	})...)
	b.compare("append to 1 GB, flushed", "ms", 1.5, each("fileops_write", "ok", script("open\t"+big+"\twa\nput\t%s\nsync"))...)
	b.compare("append to 1 GB, never flushed", "ms", 1.5, each("fileops_write", "ok", script("open\t"+big+"\twa\nput\t%s"))...)
	b.compare("small write in place, never flushed", "ms", 1.5, each("fileops_write", "ok", script("write\t"+small+"\t%s"))...)
	b.listChanges(dir)
}

func (b *bench) listChanges(dir string) {
	const entries = 100_000
	home := testkit.NewHome(b)
	j := journal.Open(home.Dir, store.DefaultConfig().Undo.Limits())
	info, err := os.Stat(dir)
	b.check(err)
	for i := range entries { // as the gate would tell it, without the folders themselves
		r := j.Record(journal.Call{Plugin: "fs", Owner: "fs.0123456789abcdef0123456789abcdef", Tool: "fs_create_directory", Server: "0123456789AB"}, "", nil)
		stop := r.Watch(context.Background())
		b.check(r.Before(hostfuncs.Change{Kind: hostfuncs.ChangeMkdir, Root: dir, Path: filepath.Join(dir, strconv.Itoa(i))}, nil))
		r.After(info, nil)
		stop()
	}
	j.Close()
	for _, run := range []struct {
		lines int
		args  []string
	}{{51, []string{"changes"}}, {entries + 1, []string{"changes", "--limit", "0"}}, {entries, []string{"changes", "--json"}}} {
		var samples []float64
		for range min(b.rounds, 3) {
			cmd := home.Command(run.args...)
			printed, err := cmd.Output()
			if b.check(err); bytes.Count(printed, []byte("\n")) != run.lines {
				b.Fatalf("%s printed %.1000s", cmd, printed)
			}
			samples = append(samples, float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())/float64(time.Second))
		}
		b.row(fmt.Sprintf("`%s` with 100,000 entries", strings.Join(run.args, " ")), []string{"CPU", "budget"}, []string{figure(median(samples)) + " s", "1 s"}, median(samples), 1)
	}
}
