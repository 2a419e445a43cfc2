package main

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/mcprun/mcprun/plugins/git/internal/glob"
	"github.com/mcprun/mcprun/plugins/git/internal/index"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// How much a scan says of untracked files.
const (
	noUntracked      = iota
	untrackedFolders // a folder with nothing tracked in it stands for its files
	untrackedFiles
)

// A scan compares the work tree with the index. It lists each folder once, and reads
// only the files whose size and times leave a doubt. It reports no hidden path.
type scan struct {
	*repo
	spec  pathspec
	depth int // one of the constants above

	changes []change
	// untracked holds files, and with a final slash, folders and other repositories.
	untracked []side
	// ignored holds the ignored paths that the scan came upon, if it has a pathspec.
	ignored []string
	folded  map[string]bool // the tracked paths in lower case, once they are needed
}

func (r *repo) scan(spec pathspec, depth int) (*scan, error) {
	x, err := r.readIndex()
	if err != nil {
		return nil, err
	}
	s := &scan{repo: r, spec: spec, depth: depth}
	err = s.folder("", x.Entries, ignores{rules: r.baseIgnores()})
	slices.SortFunc(s.untracked, func(a, b side) int { return strings.Compare(a.name, b.name) })
	return s, err
}

// ignores is what is ignored in a folder.
type ignores struct {
	rules glob.Rules
	all   bool
}

func (i ignores) has(name string, isFolder bool) bool {
	if i.all {
		return true
	}
	listed, _ := i.rules.Match(name, isFolder)
	return listed
}

// list returns the entries of a folder, and adds its own rules to ignored.
func (s *scan) list(folder string, tracked []index.Entry, ignored *ignores) (*listing, error) {
	details, err := mcprun.ReadDetails(s.onDisk(folder))
	if errors.Is(err, fs.ErrPermission) && len(tracked) == 0 {
		s.note("%s cannot be read, and is left out.", folder)
	} else if err != nil && !absent(err) {
		return nil, explain(err)
	}
	l := &listing{entries: details}
	if s.depth == noUntracked || ignored.all {
		return l, nil
	}
	name := folder + ".gitignore"
	if at := l.find(".gitignore", s.config); at >= 0 && details[at].Type.IsRegular() {
		ignored.rules = ignored.rules.With(folder, s.rulesFile(name, true), s.config.ignoreCase)
	} else if e := index.Find(tracked, name); e != nil && (e.SkipWorktree || s.hidden(name)) {
		ignored.rules = ignored.rules.With(folder, s.rulesFile(name, false), s.config.ignoreCase)
	}
	return l, nil
}

// folder scans one that has these entries of the index in it or below it.
func (s *scan) folder(folder string, tracked []index.Entry, ignored ignores) error {
	l, err := s.list(folder, tracked, &ignored)
	if err != nil {
		return err
	}
	entries, taken := l.entries, make([]bool, len(l.entries))
	for at := -1; len(tracked) > 0; {
		name, _, deeper := strings.Cut(tracked[0].Name[len(folder):], "/")
		if at++; at >= len(entries) || entries[at].Name != name { // the two orders mostly agree
			at = l.find(name, s.config)
		}
		var now *mcprun.Details
		if at >= 0 {
			now = &entries[at]
		}
		full, size := tracked[0].Name[:len(folder)+len(name)], 1
		if deeper {
			size = len(index.Under(tracked, full))
			err = s.trackedFolder(full, tracked[:size], now, ignored)
		} else {
			for size < len(tracked) && tracked[size].Stage != 0 && tracked[size].Name == full {
				size++
			}
			err = s.trackedFile(tracked[:size], now)
		}
		if err != nil {
			return err
		}
		// Like git, list a folder that has taken a tracked file's place only file by file.
		if now != nil && (deeper == now.Type.IsDir() || !deeper && (tracked[0].Mode == filemode.Submodule || s.depth != untrackedFiles)) {
			taken[at] = true
		}
		tracked = tracked[size:]
	}
	for i := 0; i < len(entries) && err == nil && s.depth != noUntracked; i++ {
		if !taken[i] {
			err = s.other(folder, &entries[i], ignored)
		}
	}
	return err
}

func (s *scan) trackedFolder(name string, tracked []index.Entry, now *mcprun.Details, ignored ignores) error {
	if !s.spec.reaches(name) {
		return nil
	} else if now != nil && now.Type.IsDir() {
		ignored.all = ignored.has(name, true)
		return s.folder(name+"/", tracked, ignored)
	}
	for len(tracked) > 0 {
		size := len(tracked) - len(index.From(tracked, tracked[0].Name+"\x00"))
		if err := s.trackedFile(tracked[:size], nil); err != nil {
			return err
		}
		tracked = tracked[size:]
	}
	return nil
}

// trackedFile compares a path, which has several entries in a conflict.
func (s *scan) trackedFile(entries []index.Entry, now *mcprun.Details) error {
	e := &entries[0]
	isModule := e.Mode == filemode.Submodule && now != nil && now.Type.IsDir()
	switch {
	case e.SkipWorktree || e.AssumeUnchanged || !s.spec.picks(e.Name):
		return nil
	case e.Stage == 0 && now != nil && !isModule && s.matches(e, now):
		return nil
	case s.hidden(e.Name):
		return nil
	}
	c := change{old: sideOf(e)}
	if e.Stage != 0 {
		c = conflictOf(entries)
	} else if e.IntentToAdd && now != nil {
		c.old = side{}
	}
	if isModule {
		if c.new = s.submodule(c.old); c.new == c.old && c.conflict == 0 {
			return nil
		}
		c.new.mode, c.new.checkedOut = filemode.Submodule, true
	} else if now != nil && now.Type&^fs.ModeSymlink == 0 {
		c.new = side{name: e.Name, mode: s.modeOf(now, e.Mode), disk: now, staged: c.old.id}
	}
	s.changes = append(s.changes, c)
	return nil
}

// other looks at an entry that is not tracked.
func (s *scan) other(folder string, d *mcprun.Details, ignored ignores) error {
	name, isFolder := folder+s.config.composed(d.Name), d.Type.IsDir()
	switch {
	case d.Type == fs.ModeIrregular || isDotGit(d.Name) || !s.spec.picks(name) && !s.spec.reaches(name) || len(s.homes) > 1 && s.hidden(name):
	case ignored.has(name, isFolder):
		if s.spec != nil {
			s.ignored = append(s.ignored, name)
		}
	case isFolder:
		return s.otherFolder(name+"/", ignored)
	case s.spec.picks(name) && !s.trackedInAnotherCase(name):
		s.untracked = append(s.untracked, side{name: name, mode: s.modeOf(d, filemode.Empty), disk: d})
	}
	return nil
}

// trackedInAnotherCase is for an index that spells one folder in two ways, where the file system has it once.
func (s *scan) trackedInAnotherCase(name string) bool {
	if !s.config.ignoreCase {
		return false
	} else if s.folded == nil {
		s.folded = make(map[string]bool, len(s.index.Entries))
		for i := range s.index.Entries {
			s.folded[strings.ToLower(s.index.Entries[i].Name)] = true
		}
	}
	return s.folded[strings.ToLower(name)]
}

func (s *scan) otherFolder(folder string, ignored ignores) error {
	l, err := s.list(folder, nil, &ignored)
	if err != nil {
		return err
	} else if l.find(".git", s.config) >= 0 && (isFile(s.onDisk(folder+".git")) || exists(s.onDisk(folder+".git/HEAD"))) {
		if s.spec.picks(folder[:len(folder)-1]) {
			s.untracked = append(s.untracked, side{name: folder, mode: filemode.Submodule})
		}
		return nil
	}
	before := len(s.untracked)
	for i := 0; i < len(l.entries) && err == nil; i++ {
		if err = s.other(folder, &l.entries[i], ignored); s.depth == untrackedFolders && len(s.untracked) > before {
			s.untracked = append(s.untracked[:before], side{name: folder, mode: filemode.Dir})
			break
		}
	}
	return err
}

// isDotGit knows the spellings that some file system takes for ".git", which git never tracks.
func isDotGit(name string) bool {
	name = strings.TrimRight(name, ". ")
	return strings.EqualFold(name, ".git") || strings.EqualFold(name, "git~1")
}
