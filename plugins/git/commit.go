package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/index"
	"github.com/mcprun/mcprun/plugins/git/internal/objects"
)

type commitArgs struct {
	inRepo
	Message string `json:"message" description:"The commit message."`
}

func commit(r *repo, in commitArgs) (string, error) {
	c := &objects.Commit{Message: cleanMessage(in.Message)}
	if c.Message == "" || strings.ContainsRune(c.Message, 0) {
		return "", errors.New("nothing was committed: the message is empty, or holds a zero byte")
	} else if err := r.needWorkTree(); err != nil {
		return "", err
	}
	indexLock, err := r.lockIndex()
	if err != nil {
		return "", err
	}
	defer indexLock.release()
	head, err := r.head()
	if err != nil {
		return "", err
	}
	kind, err := r.draft(c, head)
	if err != nil {
		return "", err
	}
	files, planned := r.index.Entries, func(e index.Entry) bool { return e.IntentToAdd }
	if slices.ContainsFunc(files, planned) {
		files = slices.DeleteFunc(slices.Clone(files), planned)
	}
	if name := fileAndFolder(files); name != "" {
		return "", fmt.Errorf("nothing was committed: the index has %s both as a file and as a folder", name)
	}
	if c.Tree, err = r.writeTree(files, 0); err != nil {
		return "", err
	}
	made, err := r.objects.Write(plumbing.CommitObject, c.Encode())
	if err != nil {
		return "", err
	}
	subject, _, _ := strings.Cut(c.Message, "\n")
	if err := r.advance(head, made, "commit"+kind+": "+subject); err != nil {
		return "", err
	}
	r.endOperation()
	r.noteHooks("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "reference-transaction")
	if head.detached() {
		r.note("HEAD is detached, so no branch has this commit. git_create_branch makes one.")
	}
	return "Changes committed successfully with hash " + made.String(), nil
}

// draft checks that there is something to commit, and fills in the people and the parents.
// It returns the words by which the log tells the kind of commit.
func (r *repo) draft(c *objects.Commit, head ref) (kind string, err error) {
	merged := r.mergeHeads()
	if err := r.checkStaged(head, len(merged) > 0); err != nil {
		return "", err
	} else if err := r.checkCommit(); err != nil {
		return "", err
	}
	if c.Author, err = r.signature("author"); err == nil {
		c.Committer, err = r.signature("committer")
	}
	picked, errPicked := r.readRef("CHERRY_PICK_HEAD")
	switch err = cmp.Or(err, errPicked); {
	case err != nil || head.id.IsZero():
		return " (initial)", err
	case len(merged) > 0:
		for i := 0; i < len(merged) && err == nil; i++ {
			merged[i], err = r.asCommit(merged[i], "MERGE_HEAD")
		}
		kind = " (merge)"
	case !picked.id.IsZero():
		original, err := r.objects.Commit(picked.id)
		if err != nil {
			return "", err
		}
		c.Author, kind = original.Author, " (cherry-pick)"
	}
	c.Parents = append([]id{head.id}, merged...)
	return kind, err
}

func (r *repo) checkStaged(head ref, merging bool) error {
	changes, err := r.stagedChanges(head.id)
	if err != nil {
		return err
	} else if len(changes) == 0 && !merging {
		return errors.New("no changes are staged for commit: stage them with git_add first; git_status shows what there is")
	}
	hidden := 0
	for _, c := range changes {
		name := c.name()
		if r.hidden(name) {
			name, hidden = "a hidden path", hidden+1
		}
		if c.conflict != 0 {
			return fmt.Errorf("nothing was committed: %s is unmerged. Resolve its conflict, and stage it", name)
		} else if c.new.present() && c.new.mode != filemode.Submodule && !r.objects.Has(c.new.id) && r.config.get("extensions.partialclone") == "" {
			return fmt.Errorf("nothing was committed: the staged contents of %s are missing from the repository", name)
		}
	}
	if hidden > 0 {
		r.note("The commit includes changes to %s, which another program had staged.", count(hidden, "hidden path"))
	}
	return nil
}

// advance moves HEAD, and the branch that it is on, to a commit.
func (r *repo) advance(head ref, to id, message string) error {
	names := slices.Compact([]string{"HEAD", head.name})
	var last *lock
	for _, name := range names {
		l, err := r.lockRef(name, head)
		if err != nil {
			return err
		}
		defer l.release()
		last = l
	}
	for _, name := range names {
		if err := r.logMove(name, head.id, to, message); err != nil {
			return err
		}
	}
	return last.commit([]byte(to.String() + "\n"))
}

// signature returns the "author" or the "committer" of now. With its error it returns one that will do for a log.
func (r *repo) signature(role string) (s objects.Signature, err error) {
	part := func(key string) string {
		value := cmp.Or(r.config.get(role+"."+key), r.config.get("user."+key))
		value = strings.NewReplacer("<", "", ">", "", "\n", "", "\x00", "").Replace(value)
		return strings.TrimFunc(value, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`,:;"\'`, r) })
	}
	t := now()
	if s = (objects.Signature{Name: part("name"), Email: part("email"), Seconds: t.Unix(), Zone: t.Format("-0700")}); s.Name == "" || s.Email == "" {
		s.Name, s.Email = cmp.Or(s.Name, "unknown"), cmp.Or(s.Email, "unknown")
		err = errors.New("nothing was committed: the author is not known. The user can set user.name and user.email with git config --global and run " +
			"mcprun update git, or run: mcprun config git name=NAME email=ADDRESS")
	}
	return s, err
}

// cleanMessage does what git commit -m does: it trims the end of each line, and joins runs of empty ones.
func cleanMessage(message string) string {
	var out strings.Builder
	gap := false
	for line := range strings.Lines(message) {
		if line = strings.TrimRight(line, " \t\r\n"); line == "" {
			gap = out.Len() > 0
			continue
		} else if gap {
			out.WriteString("\n")
		}
		out.WriteString(line + "\n")
		gap = false
	}
	return out.String()
}
