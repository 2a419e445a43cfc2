package console

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestJobAInChromiumFromTheBundlesOwnCommand(t *testing.T) {
	testkit.NodeModule(t, "axe-core") // before the bundle is packed for nothing
	f := newFixture(t)
	dir, notes, papers := t.TempDir(), filepath.Join(f.User, "My Notes"), filepath.Join(f.User, "Papers, 2026")
	pack := exec.Command("go", "run", "./packaging", "mcpb", "1.2.3", runtime.GOOS, filepath.Join(dir, "mcprun.mcpb"), testkit.Binary(t), "LICENSE")
	pack.Dir = testkit.Root()
	if output, err := pack.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	testkit.WriteFile(t, filepath.Join(notes, "diary.md"), "# Sunday\n\nRain until noon.\nThen a long walk by the river.\nSoup for dinner.\n")
	testkit.WriteFile(t, filepath.Join(notes, "recipe.pdf"), testkit.PDF("Take two leeks"))
	testkit.WriteFile(t, filepath.Join(papers, "lease.pdf"), testkit.PDF("The rent is 900 a month"))
	testkit.WriteFile(t, filepath.Join(papers, "bills.csv"), "what,amount\nrent,900\npower,120\n")
	f.inChromium("job.mjs", args{"bundle": filepath.Join(dir, "mcprun.mcpb"), "extensionPath": filepath.Join(dir, "Claude Extensions"), "notes": notes, "papers": papers})
}

func TestEveryViewInChromium(t *testing.T) {
	f := newFixture(t)
	const token = "ghp_0123456789abcdefghij"
	projects := filepath.Join(f.User, "Notes", "Projects")
	for _, dir := range []string{projects, filepath.Join(f.User, "Pictures"), filepath.Join(f.User, ".cursor")} {
		check(t, os.MkdirAll(dir, 0o700))
	}
	letter := testkit.WriteFile(t, filepath.Join(f.User, "Documents", "letter.txt"), "Dear Ana")
	claude := testkit.WriteFile(t, filepath.Join(f.User, ".claude.json"),
		`{"mcpServers":{"memory":{"command":"npx","args":["-y","@modelcontextprotocol/server-memory"]},"boxed":{"command":"docker","args":["run","-i","example/tool"]}}}`)
	f.MustRun("grant", "github", "--declared")
	registry := testkit.NewMCPRegistry(t)
	registry.Publish(`{"name":"com.example/jira","version":"1.0.0","description":"<b>Reads issues.</b>","remotes":[{"type":"sse","url":"https://mcp.example.com"}]}`, "deprecated")
	f.Configure(registry.Config())
	f.inChromium("tour.mjs", args{
		"binary": testkit.Binary(t), "plugin": testkit.Guest(t, "guarded"), "token": token, "outside": letter, "effects": filepath.Join(projects, "effects"),
	})

	// The command line sees what was done in the browser.
	testkit.Contains(t, f.MustRun("inspect", "guarded").Stdout, "guarded 1.1.0", "guarded_send (disabled)", "read from https://docs.example.com",
		"read, change and delete your files in "+projects+"\n", "read your files in "+letter+"\n")
	testkit.Contains(t, f.MustRun("secret", "list", "github", "--json").Stdout, `"source": "file"`)
	testkit.Contains(t, testkit.ReadFile(t, filepath.Join(f.User, ".cursor", "mcp.json")), `"mcprun"`)
	lacks(t, testkit.ReadFile(t, claude), "server-memory")
}
