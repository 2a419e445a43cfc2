package main

import (
	"cmp"
	"fmt"
	"strings"
)

type checkoutArgs struct {
	inRepo
	BranchName string `json:"branch_name" description:"The branch. A tag or a commit detaches HEAD."`
}

// A destination is where a checkout goes.
type destination struct {
	ref          // named HEAD if it is no branch
	typed string // as the log gives it
	// remote is the branch from which a new local one starts, if any.
	remote string
}

func checkout(r *repo, in checkoutArgs) (string, error) {
	if err := r.needWorkTree(); err != nil {
		return "", err
	} else if operation := r.underWay(); operation != "" {
		return "", fmt.Errorf("a %s is in progress, so nothing was changed: conclude or abort it first", operation)
	}
	head, err := r.head()
	if err != nil {
		return "", err
	}
	to, err := r.findDestination(in.BranchName, head)
	if err != nil {
		return "", err
	} else if folder := r.checkedOutElsewhere()[to.name]; folder != "" && to.name != head.name {
		return "", fmt.Errorf("'%s' is already checked out at %s", to.typed, folder)
	}
	if err := r.switchTo(head, to); err != nil {
		return "", err
	}
	r.noteHooks("post-checkout", "reference-transaction")
	if head.detached() && strings.HasPrefix(r.lastButOneMove(), "commit") {
		r.note("HEAD was detached at %s, which may be on no branch. git_create_branch can keep it.", r.objects.Short(head.id))
	}
	if to.detached() {
		return "HEAD is now detached at " + to.id.String()[:7], nil
	}
	return fmt.Sprintf("Switched to branch '%s'", to.typed), nil
}

func (r *repo) lastButOneMove() string {
	if moves := r.movesOf("HEAD"); len(moves) > 1 {
		return moves[1].message
	}
	return ""
}

func (r *repo) findDestination(typed string, head ref) (to destination, err error) {
	if typed == "@{-1}" || typed == "-" {
		typed = cmp.Or(r.previousBranch(1), "@{-1}")
	} else if (typed == "HEAD" || typed == "@") && !head.detached() {
		typed = strings.TrimPrefix(head.name, branches)
	}
	isName := validRef(branches+typed) && typed[0] != '-'
	if to.typed = typed; isName {
		if to.ref, err = r.readRef(branches + typed); err != nil || !to.id.IsZero() {
			return to, err
		}
	}
	to.name = "HEAD"
	if to.id, err = r.commitAt(typed); err == nil || !isName {
		return to, err
	}
	// Like git, take a name that one remote alone has for a new branch.
	names, _ := r.refNames(remotes)
	for _, name := range names {
		if _, branch, _ := strings.Cut(name[len(remotes):], "/"); branch == typed && to.remote != "" {
			return to, fmt.Errorf("several remotes have a branch '%s': make a local one with git_create_branch", typed)
		} else if branch == typed {
			to.name, to.remote = branches+typed, name
		}
	}
	if to.remote != "" {
		to.id, err = r.commitAt(to.remote)
	} else {
		err = fmt.Errorf("%w; git_create_branch makes a new branch, and git_show with HEAD:PATH gives a file as it was", err)
	}
	return to, err
}

// switchTo takes every lock and makes every check before it touches a file.
func (r *repo) switchTo(head ref, to destination) error {
	indexLock, err := r.lockIndex()
	if err != nil {
		return err
	}
	defer indexLock.release()
	headLock, err := r.lockRef("HEAD", head)
	if err != nil {
		return err
	}
	defer headLock.release()
	var branchLock *lock
	if to.remote != "" {
		if branchLock, err = r.lockNewBranch(to.typed); err != nil {
			return err
		}
		defer branchLock.release()
	}
	u, err := r.planUpdate(head.id, to.id)
	if err == nil {
		err = u.apply(indexLock)
	}
	if err == nil && branchLock != nil {
		r.note("The new branch starts at %s, but does not track it, as the config is protected: git branch -u %[1]s", shortName(to.remote))
		err = r.startBranch(branchLock, to.typed, to.id, to.remote)
	}
	if err != nil {
		return err
	}
	left, text := strings.TrimPrefix(head.name, branches), "ref: "+to.name
	if head.detached() {
		left = head.id.String()
	}
	if to.detached() {
		text = to.id.String()
	}
	if err := r.logMove("HEAD", head.id, to.id, switched+left+" to "+to.typed); err != nil {
		r.note("The switch is not in HEAD's log: %v", err)
	}
	return headLock.commit([]byte(text + "\n"))
}
