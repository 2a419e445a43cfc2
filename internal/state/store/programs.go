package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/manifest"
)

// ProgramPath is where a native server finds its own files.
const ProgramPath = "/.mcprun/app"

// A Program is the part of a native server that is particular to this machine. It is
// kept in the record, so that no package can name a host's folder or leave the sandbox.
type Program struct {
	// Process takes the place of the manifest's.
	Process manifest.Process `json:"process"`
	// Files is the TreeDigest of its own files, if mcprun keeps any.
	Files string `json:"files,omitempty"`

	// draft is where those are until it is installed.
	draft string
}

func (s *Store) programsDir() string { return filepath.Join(s.home, "programs") }

// ProgramDir returns the folder that holds p's files, or "".
func (s *Store) ProgramDir(p *Program) string {
	if p == nil || !isDigest(p.Files) {
		return ""
	} else if p.draft != "" {
		return p.draft
	}
	return filepath.Join(s.programsDir(), strings.TrimPrefix(p.Files, "sha256:"))
}

// Unconfined reports whether the user let this release run with no sandbox.
func (r *Release) Unconfined() bool { return r.Program != nil && r.Program.Process.Unconfined }

// SetProgram makes p the native server that program starts. nil changes nothing.
func (p *Plugin) SetProgram(program *Program) {
	if p.Program = program; program != nil {
		p.Manifest = new(*p.Manifest)
		p.Manifest.Process = program.Process
	}
}

// Runnable returns p's manifest with the place of its own files filled in. Manifest
// lacks that, or every update would seem to let it read something new.
func (p *Plugin) Runnable() *manifest.Manifest {
	dir := p.Store.ProgramDir(p.Program)
	if dir == "" {
		return p.Manifest
	}
	m, was := new(*p.Manifest), p.Manifest.Process
	if !was.Unconfined {
		m.Process.Mounts = map[string]string{ProgramPath: dir}
		maps.Copy(m.Process.Mounts, was.Mounts)
		return m
	}
	onHost := strings.NewReplacer(ProgramPath, dir).Replace
	m.Process = manifest.Process{Dir: onHost(was.Dir), Env: map[string]string{}, Unconfined: true}
	for _, word := range was.Command {
		m.Process.Command = append(m.Process.Command, onHost(word))
	}
	for name, value := range was.Env {
		m.Process.Env[name] = onHost(value)
	}
	return m
}

// TreeDigest names all that a folder holds: paths, contents, links, and what may be run.
func TreeDigest(dir string) (string, error) {
	tree, buffer := sha256.New(), make([]byte, 64<<10)
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		fmt.Fprintf(tree, "%q ", filepath.ToSlash(name[len(dir):]))
		if entry.Type() == fs.ModeSymlink {
			target, err := os.Readlink(name)
			fmt.Fprintf(tree, "-> %q\n", target)
			return err
		} else if !entry.Type().IsRegular() {
			return fmt.Errorf("%s is neither a file nor a link", name)
		}
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		sum := sha256.New()
		_, err = io.CopyBuffer(sum, struct{ io.Reader }{file}, buffer) // os.File's WriteTo would make its own
		fmt.Fprintf(tree, "%x %t\n", sum.Sum(nil), info.Mode()&0o100 != 0)
		return err
	})
	return "sha256:" + hex.EncodeToString(tree.Sum(nil)), err
}

// VerifyProgram checks every one of p's files.
func (s *Store) VerifyProgram(p *Program) error {
	dir := s.ProgramDir(p)
	if dir == "" {
		return nil
	}
	digest, err := TreeDigest(dir)
	if err == nil && digest != p.Files {
		err = fmt.Errorf("something in %s was changed", dir)
	}
	return err
}

// putProgram moves p's files into place, unless they are there whole. The caller holds the lock.
func (s *Store) putProgram(p *Program) error {
	if p == nil || p.Files == "" {
		return nil
	}
	stored := &Program{Files: p.Files}
	if p.draft == "" {
		_, err := os.Stat(s.ProgramDir(stored))
		return err
	} else if s.VerifyProgram(stored) == nil {
		return nil
	}
	if err := os.RemoveAll(s.ProgramDir(stored)); err != nil {
		return err
	}
	defer atomicfile.SyncDir(s.programsDir())
	return atomicfile.Rename(p.draft, s.ProgramDir(stored))
}

const (
	draftPrefix = ".new-"
	draftLock   = "lock"
)

// sweepPrograms removes the folders that are not needed, but no running command's draft.
func (s *Store) sweepPrograms(needed map[string]bool) {
	entries, _ := os.ReadDir(s.programsDir())
	for _, entry := range entries {
		dir := filepath.Join(s.programsDir(), entry.Name())
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			lock := flock.New(filepath.Join(dir, draftLock))
			free, err := lock.TryLock()
			_ = lock.Unlock()
			needed[dir] = !free && err == nil
		}
		if !needed[dir] {
			_ = os.RemoveAll(dir) // the next sweep tries again
		}
	}
}

// Drafts are the folders in which one command prepares native servers.
type Drafts struct {
	store *Store
	locks []*flock.Flock
}

// Drafts returns none so far. Close them when the command ends.
func (s *Store) Drafts() *Drafts { return &Drafts{store: s} }

// New returns an empty folder. The one above it is the caller's too, for scratch files.
func (d *Drafts) New() (dir string, err error) {
	err = d.store.locked(func() error {
		if err := os.MkdirAll(d.store.programsDir(), dirMode); err != nil {
			return err
		}
		parent, err := os.MkdirTemp(d.store.programsDir(), draftPrefix)
		if err != nil {
			return err
		}
		lock := flock.New(filepath.Join(parent, draftLock))
		d.locks, dir = append(d.locks, lock), filepath.Join(parent, "app")
		return errors.Join(lock.Lock(), os.Mkdir(dir, dirMode))
	})
	return dir, err
}

// Seal returns the program whose files are in a draft, which must not change any more.
func Seal(draft string, process manifest.Process) (*Program, error) {
	digest, err := TreeDigest(draft)
	return &Program{Process: process, Files: digest, draft: draft}, err
}

// Close removes whatever was not installed.
func (d *Drafts) Close() {
	for _, lock := range d.locks {
		_ = lock.Unlock()
		_ = os.RemoveAll(filepath.Dir(lock.Path())) // or the next sweep does
	}
}
