package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["git"] = benchGit }

func benchGit(b *bench) {
	dir, home := b.TempDir(), b.newHome()
	home.MustRun("install", "git", "--write", dir, "--yes")
	ours := mcprunServer(home, "git_", "--max-output", "0")
	git := func(repo string, args ...string) {
		cmd := exec.Command("git", append([]string{"-C", repo, "-c", "user.name=Ana", "-c", "user.email=ana@example.com", "-c", "gc.auto=0"}, args...)...)
		cmd.Env = home.Env
		_, err := cmd.Output()
		b.check(err)
	}
	compare := func(measure string, target float64, repo, tool string, arguments map[string]any, want string, command ...string) {
		arguments["repo_path"] = repo
		plugin := b.warm(func(c *client) float64 { return millis(func() { c.call(tool, arguments, want) }) }, ours)[0]
		b.compare(measure, "ms", target, plugin, side{"git", func() float64 { return millis(func() { git(repo, command...) }) }})
	}
	for _, size := range []struct {
		name  string
		files int
	}{{"5,000", 5000}, {"50,000", 50_000}} {
		repo := filepath.Join(dir, fmt.Sprint(size.files))
		name := func(i int) string {
			return filepath.Join(repo, fmt.Sprintf("pkg%d/part%d/file%d.go", i/400, i/20%20, i%20))
		}
		for i := range size.files {
			testkit.WriteFile(b, name(i), fmt.Sprintf("package part\n\nconst n = %d\n", i%100))
		}
		testkit.WriteFile(b, filepath.Join(repo, ".gitignore"), "*.o\n/dist/\nnode_modules/\n")
		for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "First"}, {"repack", "-d"}} {
			git(repo, args...)
		}
		for i := 0; i < size.files; i += size.files / 10 {
			testkit.WriteFile(b, name(i), "package changed\n")
			b.check(os.Rename(name(i+1), name(i+1)+".new"))
		}
		git(repo, "status")
		compare("`git_status`, "+size.name+" files, 30 changes", 5, repo, "status", map[string]any{}, "file1.go.new", "status")
		compare("`git_diff_unstaged`, the same", noTarget, repo, "diff_unstaged", map[string]any{}, "+package changed", "diff")
	}
}
