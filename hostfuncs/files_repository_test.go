//go:build unix

package hostfuncs

import (
	"encoding/binary"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	experimental "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/manifest"
)

const anObject = "objects/ab/cdef0123456789abcdef0123456789abcdef01"

// committer is grant for a plugin that declares the git capability.
func (b *fileBench) committer(accepted bool, paths ...manifest.PathGrant) *fileBench {
	m := &manifest.Manifest{Name: "test", Capabilities: manifest.Capabilities{Files: manifest.FilesWrite, Git: true}}
	access, err := manifest.Intersect(m, manifest.Grant{Paths: paths, Accepted: manifest.Capabilities{Git: accepted}})
	b.must(err)
	files, err := NewFiles(FilesConfig{Access: access, Descriptors: NewDescriptors(4)})
	b.must(err)
	b.Cleanup(func() { _ = files.Close() })
	granted := &fileBench{T: b.T, wasiFS: wasiFS{files}, base: b.base}
	granted.begin(manifest.RiskWrite)
	return granted
}

func newRepositoryBench(t *testing.T, names ...string) *fileBench {
	b := newFileBench(t, append(names, "r/.git/config", "r/.git/HEAD", "r/.git/refs/heads/main", "r/.git/"+anObject, "r/file")...)
	return b.committer(true, manifest.PathGrant{Path: b.abs("@/r"), Write: true})
}

func TestOnlyTheDataOfARepositoryIsWritable(t *testing.T) {
	open := strings.Fields(`refs/heads/a/b refs/heads/config refs/heads/a.lock refs/tags/v1 refs/stash logs/HEAD logs/refs/heads/a index.lock HEAD.lock
		ORIG_HEAD MERGE_HEAD MERGE_MSG COMMIT_EDITMSG packed-refs.lock objects/00/tmp_obj_x objects/00/0123
		worktrees/w/index.lock worktrees/w/logs/HEAD worktrees/w/refs/bisect/bad`)
	closed := strings.Fields(`config.lock config.worktree CONFIG hooks/pre-commit info/attributes info/grafts info/sparse-checkout
		objects/info/alternates objects/INFO/alternates objects/pack/pack-1.idx objects/00/x/y objects/00/config commondir gitdir shallow packed-refs
		refs/replace/0123 refs/Replace/0123 reftable/tables.list rebase-merge/git-rebase-todo rebase-apply/next sequencer/todo sharedindex.0123
		modules/m/config modules/m/index.lock modules/m/refs/heads/a remotes/origin branches/origin FETCH_HEAD MERGE_AUTOSTASH
		worktrees/w/commondir worktrees/w/gitdir worktrees/w/config.worktree worktrees/w/rebase-merge/git-rebase-todo worktrees/index.lock
		worktrees/w/refs/replace/0123 refs/heads/x/.git/config refs/heads/x/.git/index.lock refs/heads/.mcp.json
		../sub/.git ../.husky/.git/index.lock`)
	var folders []string
	for _, name := range slices.Concat(open, closed) {
		folders = append(folders, path.Dir("r/.git/"+name)+"/")
	}
	b := newRepositoryBench(t, folders...)
	granted := manifest.PathGrant{Path: b.abs("@/r"), Write: true}
	revoked, readOnly := b.committer(false, granted), b.committer(true, manifest.PathGrant{Path: granted.Path})
	for _, name := range slices.Concat(open, closed) {
		full := b.abs("@/r/.git/" + name)
		b.expect(name+" without the capability", revoked.Replace(full, nil) == nil, false)
		b.expect(name+" in a folder granted for reading", readOnly.Replace(full, nil) == nil, false)
		b.expect(name, b.Replace(full, nil) == nil, slices.Contains(open, name))
	}
	b.expect("the remedy", strings.Join(revoked.current.Denials()[0].Flag, " "), "--git")
	b.expect("config", b.rights("@/r/.git/config"), "r")
	b.begin(manifest.RiskRead)
	b.expect("a tool that only reads", b.rights("@/r/.git/refs/heads/main"), "r")
}

func TestNothingIsLinkedOrMovedIntoARepository(t *testing.T) {
	b := newRepositoryBench(t, "r/dir/f", "r/.git/refs/tags/v1", "r/.git/refs/heads/old -> ../../config", "r/.git/objects/00/tmp_obj_1", "r/.git/objects/ab/tmp_obj_2")
	at := func(name string) string { return b.abs("@/r/" + name) }
	main, object := at(".git/refs/heads/main"), at(".git/"+anObject)
	for what, errno := range map[string]experimental.Errno{
		"a link among refs":      b.Symlink("../../config", at(".git/refs/heads/new")),
		"a hard link in":         b.Link(at("file"), at(".git/refs/heads/new")),
		"a hard link out":        b.Link(main, at("alias")),
		"a file moved in":        b.Rename(at("file"), main),
		"a folder moved in":      b.Rename(at("dir"), at(".git/refs/dir")),
		"a ref moved out":        b.Rename(main, at("out")),
		"a ref moved to config":  b.Rename(main, at(".git/config")),
		"tags moved to replace":  b.Rename(at(".git/refs/tags"), at(".git/refs/replace")),
		"a folder moved within":  b.Rename(at(".git/refs/tags"), at(".git/refs/other")),
		"refs moved":             b.Rename(at(".git/refs"), at(".git/logs")),
		"HEAD moved":             b.Rename(at(".git/HEAD"), at(".git/ORIG_HEAD")),
		"HEAD removed":           b.Unlink(at(".git/HEAD")),
		"HEAD's mode":            errnoOf(b.Files.Chmod(at(".git/HEAD"), 0)),
		"the mode of objects":    errnoOf(b.Files.Chmod(at(".git/objects"), 0)),
		"an object removed":      b.Unlink(object),
		"an object moved":        b.Rename(object, at(".git/objects/ab/tmp_obj_3")),
		"an object moved over":   b.Rename(at(".git/objects/ab/tmp_obj_2"), object),
		"an object replaced":     errnoOf(b.Replace(object, nil)),
		"a link that leads away": errnoOf(b.Replace(at(".git/refs/heads/old"), nil)),
		"a new work tree":        b.Mkdir(at(".git/worktrees"), 0),
	} {
		b.expect(what, errno, experimental.EACCES)
	}
	b.expect("an object added", b.Rename(at(".git/objects/00/tmp_obj_1"), at(".git/objects/00/0123")), noErrno)
	b.expect("a ref moved", b.Rename(main, at(".git/refs/heads/renamed")), noErrno)
	b.expect("a ref removed", b.Unlink(at(".git/refs/tags/v1")), noErrno)
	b.expect("a folder of refs", b.Mkdir(at(".git/refs/heads/topic"), 0), noErrno)
}

// indexOf returns an index of version 2 with these paths.
func indexOf(hashSize int, names ...string) string {
	data := binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), uint32(len(names)))
	for _, name := range names {
		entry := append(binary.BigEndian.AppendUint16(make([]byte, 40+hashSize), uint16(len(name))), name...)
		data = append(append(data, entry...), make([]byte, 8-len(entry)%8)...)
	}
	return string(append(data, make([]byte, hashSize)...))
}

func TestHeadAndIndexAreReadBeforeTheyAreInstalled(t *testing.T) {
	b := newRepositoryBench(t)
	install := func(name, text string) bool {
		name = b.abs("@/r/.git/" + name)
		b.must(b.Replace(name+".lock", []byte(text)))
		lock, _ := b.OpenFile(name+".lock", experimental.O_WRONLY, 0)
		defer lock.Close()
		renamed := b.Rename(name+".lock", name) == noErrno
		_, _ = lock.Write([]byte("later"))
		data, _ := os.ReadFile(name)
		b.expect("what "+name+" holds is what was judged", string(data) == text, renamed)
		b.expect("replacing "+name, b.Replace(name, []byte(text)) == nil, renamed)
		return renamed
	}
	for text, want := range map[string]bool{"ref: refs/heads/a\n": true, strings.Repeat("a", 40) + "\n": true, "": false, "junk\n": false, "ref: config\n": false} {
		b.expect("HEAD "+text, install("HEAD", text), want)
	}
	for name, want := range map[string]bool{"a/b": true, "a..b/.github": true, "../x": false, "/etc/x": false, ".git/hooks/x": false, "a/.GIT./config": false, "": false} {
		b.expect("an index with "+name, install("index", indexOf(20, "first", name)), want)
	}
	b.expect("a cut index", install("index", indexOf(20, "first", "second")[:100]), false)
	_, errno := b.OpenFile(b.abs("@/r/.git/HEAD"), experimental.O_WRONLY|experimental.O_TRUNC, 0)
	b.expect("emptying HEAD", errno, experimental.EACCES)

	b.must(os.WriteFile(b.abs("@/r/.git/config"), []byte("[extensions]\n\tobjectFormat = sha256\n"), 0o666))
	b.expect("an index of longer hashes", install("index", indexOf(32, "a")), true)
	b.expect("an index that git would read otherwise", install("index", indexOf(20, "a")), false)
}

func TestAllowsTellsHiddenFromMissingAndDetailsLeaveHiddenOut(t *testing.T) {
	b := newFileBench(t, "a/f", "a/.env", "a/key.pem", "a/l -> f").grant("write @/a", "deny *.pem")
	for name, want := range map[string][2]bool{"a/f": {true, true}, "a/gone": {true, true}, "a/.git/config": {true, false}, "a/.env": {}, "a/gone.pem": {}, "b": {}} {
		read, write := b.Allows(b.abs("@/" + name))
		b.expect(name, [2]bool{read, write}, want)
	}
	b.expect("denials", len(b.current.Denials()), 0)
	details, err := b.ReadDetails(b.abs("@/a"))
	b.must(err)
	info, _ := os.Stat(b.abs("@/a/f"))
	b.expect("entries", len(details), 2)
	b.expect("a file", [3]any{details[0].Size, details[0].Modified, details[0].Perm}, [3]any{info.Size(), info.ModTime().UnixNano(), info.Mode()})
	b.expect("a link", details[1].Type, os.ModeSymlink)
}

func TestALockDoesNotOutlastTheGuestThatHoldsIt(t *testing.T) {
	b := newRepositoryBench(t, "r/.git/HEAD.lock")
	for _, name := range []string{".git/index.lock", ".git/HEAD.lock", ".git/refs/heads/main.lock", "Cargo.lock"} {
		_, errno := b.OpenFile(b.abs("@/r/"+name), experimental.O_WRONLY|experimental.O_CREAT, 0)
		b.expect(name, errno, noErrno)
	}
	b.expect("committing one", b.Rename(b.abs("@/r/.git/refs/heads/main.lock"), b.abs("@/r/.git/refs/heads/main")), noErrno)
	b.must(b.Close())
	for name, want := range map[string]bool{".git/index.lock": false, ".git/HEAD.lock": true, ".git/refs/heads/main": true, "Cargo.lock": true} {
		_, err := os.Stat(b.abs("@/r/" + name))
		b.expect(name+" is there", err == nil, want)
	}
}
