package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// pages returns the text of each page of the manual, by its path from the root.
func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/guides/*.md"} {
		names, err := fs.Glob(os.DirFS(testkit.Root()), pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("no pages match %s: %v", pattern, err)
		}
		for _, name := range names {
			texts[name] = testkit.ReadFile(t, filepath.Join(testkit.Root(), name))
		}
	}
	return texts
}

func TestEveryPageWithCommandsHasATestThatRunsThem(t *testing.T) {
	var tests strings.Builder
	files, _ := filepath.Glob("*/*_test.go")
	for _, file := range append(files, "readme_test.go", "docs_test.go") {
		tests.WriteString(testkit.ReadFile(t, file))
	}
	for name, text := range pages(t) {
		var run []string
		for _, match := range regexp.MustCompile(`RunDoc\(.*"`+regexp.QuoteMeta(name)+`#?([^"]*)"`).FindAllStringSubmatch(tests.String(), -1) {
			run = append(run, testkit.ShellBlocks(testkit.Section(text, match[1]))...)
		}
		for _, block := range testkit.ShellBlocks(text) {
			if !slices.Contains(run, block) {
				t.Errorf("no test runs these commands of %s:\n%s", name, block)
			}
		}
	}
}

func TestEveryLinkLeadsSomewhereAndTheReadmeListsEveryPage(t *testing.T) {
	texts := pages(t)
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	for name, text := range texts {
		if strings.HasPrefix(name, "docs/") && !strings.Contains(texts["README.md"], "("+name+")") {
			t.Errorf("README.md does not list %s", name)
		}
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := name
			if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
			}
			_, err := os.Stat(filepath.Join(testkit.Root(), target))
			if err != nil || match[2] != "" && testkit.Section(texts[target], match[2]) == "" {
				t.Errorf("%s links to %s, which is not there", name, match[0])
			}
		}
	}
}

func TestTheClaudeDesktopGuide(t *testing.T) {
	t.Parallel()
	testkit.Contains(t, testkit.RunDoc(t, testkit.NewHome(t), "docs/guides/claude-desktop.md"), "claude_desktop_config.json")
}

func TestTheRepositoryGuide(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "git")
	h := testkit.NewHome(t)
	testkit.WriteFile(t, filepath.Join(h.User, ".gitconfig"), "[user]\nname = Ana\nemail = ana@example.com\n")
	output := testkit.RunDoc(t, h, "docs/guides/change-a-repository.md")
	testkit.Contains(t, output, "+def find_user", "Changes committed successfully")
	if !regexp.MustCompile(`Undone.*\n\w+ Start\nold.py\nusers.py\n$`).MatchString(output) {
		t.Errorf("the repository is not as it began:\n%s", output)
	}
}

func TestTheImportGuide(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	// An entry is judged only once its program is found, and none of these is run.
	bin := t.TempDir()
	for _, program := range []string{"docker", "npx", "uvx"} {
		if err := os.WriteFile(filepath.Join(bin, program), []byte("#!/bin/sh\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	path := []string{filepath.Dir(testkit.Binary(t)), bin, os.Getenv("PATH")}
	h.Env = append(h.Env, "PATH="+strings.Join(path, string(os.PathListSeparator)))
	notes := filepath.Dir(testkit.WriteFile(t, filepath.Join(h.User, "notes", "todo.md"), "Buy milk"))
	servers := fmt.Sprintf(`{"mcpServers": {
		"db": {"command": "docker", "args": ["run", "-i", "--rm", "example/db"]},
		"notes": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", %q]},
		"web": {"command": "uvx", "args": ["mcp-server-fetch"]}}}`, notes)
	config := testkit.WriteFile(t, filepath.Join(h.User, ".cursor", "mcp.json"), servers)
	proposal := strings.ReplaceAll(firstBlock(t, "docs/guides/move-your-servers.md", "text"), "/home/ana/notes", notes)
	testkit.Contains(t, testkit.RunDoc(t, h, "docs/guides/move-your-servers.md"), proposal, "now the plugin fs", "now the plugin fetch")
	if got := testkit.ReadFile(t, config); got != servers {
		t.Errorf("after the undo, the host's file is:\n%s", got)
	}
}

func firstBlock(t *testing.T, page, language string) string {
	match := regexp.MustCompile("(?ms)^```" + language + "\n(.*?)^```").FindStringSubmatch(pages(t)[page])
	if match == nil {
		t.Fatalf("%s has no %s block", page, language)
	}
	return match[1]
}
