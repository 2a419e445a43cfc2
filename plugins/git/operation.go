package main

import (
	"os"
	"strings"

	"github.com/mcprun/mcprun/plugins/git/internal/objects"
)

// underWay names the operation that git has begun and not finished, or returns "".
func (r *repo) underWay() string {
	for _, marker := range [][2]string{
		{"MERGE_HEAD", "merge"}, {"rebase-merge", "rebase"}, {"rebase-apply/applying", "git am"}, {"rebase-apply", "rebase"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick or revert"},
	} {
		if exists(r.gitDir + "/" + marker[0]) {
			return marker[1]
		}
	}
	return ""
}

// mergeHeads returns the commits that are being merged into HEAD.
func (r *repo) mergeHeads() (commits []id) {
	text, _ := readText(r.gitDir + "/MERGE_HEAD")
	for _, hex := range strings.Fields(text) {
		commit, _ := objects.ParseID(hex) // a damaged one is reported as missing
		commits = append(commits, commit)
	}
	return commits
}

// endOperation removes what marks a merge, a cherry-pick or a revert as under way.
func (r *repo) endOperation() {
	for _, name := range strings.Fields("MERGE_HEAD MERGE_MSG MERGE_MODE AUTO_MERGE SQUASH_MSG CHERRY_PICK_HEAD REVERT_HEAD") {
		if file := r.gitDir + "/" + name; exists(file) {
			if err := os.Remove(file); err != nil {
				r.note("%s could not be removed: %v", name, err)
			}
		}
	}
}

// onlyGitCanEnd reports whether the operation under way has further steps, which are in protected files.
func (r *repo) onlyGitCanEnd() bool {
	return exists(r.gitDir+"/sequencer") || exists(r.gitDir+"/MERGE_AUTOSTASH")
}
