// Command git is the bundled plugin for the user's repositories. Its tools and their
// arguments are those of mcp-server-git, plus blame and log by path. It runs no
// other program. mcprun's file gate decides what it may read and write; what it adds
// to that is keeping the history of a hidden path out of its answers.
package main

import (
	"context"
	"errors"
	"runtime/debug"
	"strings"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

func init() {
	// A collection stops a guest, which has one thread, so have few while memory is plentiful.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(112 << 20)

	read := func(name, description string) mcprun.Tool {
		return mcprun.Tool{Name: name, Description: description, Risk: mcprun.RiskRead}
	}
	write := func(name string, idempotent bool, description string) mcprun.Tool {
		return mcprun.Tool{Name: name, Description: description, Risk: mcprun.RiskWrite, WritesFiles: true, Idempotent: idempotent}
	}
	addTool(status, read("status",
		"Shows the branch, and the staged, changed and untracked files. Use it when you need to know what has changed, and before a commit."))
	addTool(diffUnstaged, read("diff_unstaged",
		"Shows the changes in tracked files that are not yet staged. Use it when you review edits."))
	addTool(diffStaged, read("diff_staged",
		"Shows the changes that are staged. Use it when you check what a commit would hold."))
	addTool(diffTarget, read("diff",
		"Compares the working tree with a branch or commit, or two of them given as A..B or A...B. Use it when you review a branch."))
	addTool(log, read("log",
		"Lists commits, newest first, perhaps only those of a period or that changed a path. Use it when you need history."))
	addTool(show, read("show",
		"Shows a commit with its diff, or a file or folder as it was, given as REVISION:PATH. Use it when you know the commit."))
	addTool(blame, read("blame",
		"Shows, for each line of a file, the commit that last changed it. Use it when you need to know who wrote a line, or when."))
	addTool(listBranches, read("branch",
		"Lists branches, and marks the current one. Use it when you need a branch's name, or those that hold a commit."))
	addTool(add, write("add", true,
		"Stages new, changed and deleted files. Use it when changes should go into the next commit."))
	addTool(reset, write("reset", true,
		"Unstages everything, and leaves the files as they are. Use it when the wrong changes are staged."))
	addTool(commit, write("commit", false,
		"Commits what is staged, and concludes a merge. Use it when git_add has staged the changes."))
	addTool(createBranch, write("create_branch", false,
		"Creates a branch, without switching to it. Use it when work should go on a new branch, then call git_checkout."))
	addTool(checkout, write("checkout", false,
		"Switches to a branch or commit, unless that would overwrite a change. Use it when work should go on elsewhere."))
}

func main() {}

// inRepo is the argument that every tool has.
type inRepo struct {
	RepoPath string `json:"repo_path" description:"The repository's folder."`
}

func (in inRepo) repoPath() string { return in.RepoPath }

func addTool[In interface{ repoPath() string }](run func(*repo, In) (string, error), tool mcprun.Tool) {
	mcprun.AddTool(tool, func(_ context.Context, in In) (string, error) {
		r, err := discover(mcprun.Path(in.repoPath()))
		if err != nil {
			return "", err
		}
		defer r.objects.Close()
		text, err := run(r, in)
		if err != nil {
			return "", errors.New(strings.ToValidUTF8(err.Error(), "\ufffd"))
		}
		if len(r.notes) > 0 {
			text = strings.TrimSuffix(text, "\n") + "\n\nNote: " + strings.Join(r.notes, "\nNote: ")
		}
		return strings.ToValidUTF8(text, "\ufffd"), nil
	})
}
