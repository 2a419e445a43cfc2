//go:build unix

package git

import (
	"strings"
	"testing"
)

func TestAHiddenPathIsLeftAloneAndItsHistoryIsNotShown(t *testing.T) {
	u := newHome(t, "")
	r := u.newRepo(t, `mkdir private keys; seq 100 140 | sed 's/^/SECRET/' > draft; echo SECRET1 > .env; echo SECRET2 > private/notes; echo SECRET3 > keys/a.pem; echo open > open
		c first; git branch start; echo SECRET4 >> .env; echo SECRET5 >> private/notes; echo more >> open; c second
		git mv draft private/draft; c moved; git branch same; git worktree add -q --detach "$PWD-linked"
		echo SECRET6 >> .env; echo SECRET7 > new.pem; echo SECRET8 > private/new; rm keys/a.pem; echo edit >> open
		mkdir -p fake/refs fake/objects/info; git rev-parse HEAD > fake/HEAD; echo "$PWD/.git/objects" > fake/objects/info/alternates; echo fake > .gitignore
		ln -s "$PWD" "$PWD-alias"`)
	u.install("--deny", r.dir+"/private", "--deny", "*.pem")
	hash := func(revision string) string { return strings.TrimSpace(r.git("rev-parse", revision)) }
	linked, alias := u.folder(t, r.dir[len(u.base):]+"-linked"), u.folder(t, r.dir[len(u.base):]+"-alias")

	var seen strings.Builder
	for _, each := range []*repo{r, linked, alias, r.at(".git"), r.at("keys")} {
		seen.WriteString(each.call("status", nil) + each.call("diff_unstaged", nil) + each.call("diff", args{"target": "start"}, "+more"))
		seen.WriteString(each.call("diff", args{"target": "HEAD..start"}) + each.call("show", args{"revision": "HEAD:"}, "open") + each.call("show", args{"revision": "HEAD:keys"}))
		for _, revision := range []string{"HEAD", "HEAD~1", "HEAD~2"} {
			seen.WriteString(each.call("show", args{"revision": revision}, "hidden path"))
		}
		for _, revision := range []string{
			"HEAD:.env", "HEAD:private/notes", "HEAD:private", "HEAD:keys/../private/notes", ":.env", ":0:keys/a.pem", "start:draft",
			hash("HEAD:.env"), hash("start:.env")[:8], hash("HEAD:private"), hash("HEAD:private") + ":notes",
		} {
			if text := each.refuse("show", args{"revision": revision}); strings.Contains(text, "SECRET") {
				t.Errorf("%s: %s", revision, text)
			}
		}
	}
	for _, word := range []string{"SECRET", ".env", "private", ".pem", "deleted:"} {
		if strings.Contains(seen.String(), word) {
			t.Errorf("a result has %q:\n%s", word, &seen)
		}
	}
	r.at("fake").refuse("show", args{"revision": "HEAD:private/notes"})
	r.refuse("blame", args{"path": "private/notes"}, "hidden by --deny")
	r.refuse("blame", args{"path": "draft", "revision": "start"}, "those of a hidden file")
	r.refuse("log", args{"path": ".env"}, "may hold credentials")
	r.refuse("add", args{"files": []string{".env"}}, "may hold credentials")
	r.refuse("diff", args{"target": hash("HEAD:private") + ".." + hash("start:private")}, "not a commit")
	r.call("show", args{"revision": hash("HEAD:open")}, "open\nmore")

	const hiddenState = "git ls-files -s .env private keys '*.pem'; git ls-tree -r HEAD .env private keys; cat .env new.pem private/*; ls keys"
	before := r.sh(hiddenState)
	r.call("add", args{"files": []string{".", "*"}})
	r.equal("what is staged", r.git("diff", "--cached", "--name-only"), ".gitignore\nopen")
	r.call("commit", args{"message": "Edit"})
	r.call("checkout", args{"branch_name": "same"})
	r.refuse("checkout", args{"branch_name": "start"}, "a hidden path differs")
	r.equal("the hidden files", r.sh(hiddenState), before)

	// What the user staged themselves is theirs: it is not shown, not undone, and not committed in silence.
	r.git("add", ".env")
	r.call("status", nil, "Staged changes to 1 hidden path")
	r.call("reset", nil, "left as they are")
	r.call("commit", args{"message": "Theirs"}, "includes changes to 1 hidden path")
	r.fsck()

	u.MustRun("grant", "git", "--read", r.dir+"/.env")
	u.connect()
	r.call("show", args{"revision": "start:.env"}, "SECRET1")
}
