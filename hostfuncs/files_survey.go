package hostfuncs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/base/places"
)

// Rules go by name, and a link gives a file a second name: ~/.config/gh may
// really be ~/dotfiles/config/gh. A survey finds the real locations.

const (
	// maxSurveyed bounds the folders that are searched for links in one protected
	// folder, nearest first, or for one deny glob. Each is checked at every call.
	maxSurveyed = 64
	// maxSurveyedNames bounds the names that are read from one folder.
	maxSurveyedNames = 1 << 14
	// maxSurveyAge is how long a change that no folder's time shows goes unseen,
	// as one to a link halfway along a chain of links.
	maxSurveyAge = 5 * time.Second
	// clockTick is more than the step of the clock that stamps a folder, within
	// which a second change can leave its time the same.
	clockTick = 20 * time.Millisecond
	// maxSurveys is far more than the distinct grants of one process.
	maxSurveys = 256
)

// An anchor is a ruling for one place on this machine and all below it.
type anchor struct {
	folded string
	ruling ruling
}

// A survey holds the rules that depend on the links now on the disk. Once it is
// taken, it does not change.
type survey struct {
	anchors []anchor
	denied  []denyRule
	// links are those that it followed, folded. Without one, the next survey
	// would not find what lies behind it, so no guest may remove it.
	links []string

	taken    time.Time
	folders  map[string]fs.FileInfo // those that it looked into; nil for a missing one
	listings map[string][]fs.DirEntry
	// quiet, if set, can tell that none of the folders has changed.
	quiet *folderEvents
}

// surveys lets gates share them, since a command plugin gets a new gate for every call.
var surveys = struct {
	sync.Mutex
	byKey map[string]*survey
}{byKey: map[string]*survey{}}

// currentSurvey returns the survey for key, and takes it again if it is out of date.
func currentSurvey(key string, take func(*survey)) *survey {
	surveys.Lock()
	s := surveys.byKey[key]
	surveys.Unlock()
	if s != nil && s.current() {
		return s
	}
	s = &survey{taken: time.Now(), folders: map[string]fs.FileInfo{}, listings: map[string][]fs.DirEntry{}}
	take(s)
	s.listings = nil
	surveys.Lock()
	defer surveys.Unlock()
	if len(surveys.byKey) >= maxSurveys {
		clear(surveys.byKey)
	}
	surveys.byKey[key] = s
	return s
}

func (s *survey) current() bool {
	return time.Since(s.taken) < maxSurveyAge && s.quiet.still(s.folders, s.foldersUnchanged)
}

func (s *survey) foldersUnchanged() bool {
	for dir, then := range s.folders {
		now := statFolder(dir)
		if (now == nil) != (then == nil) ||
			now != nil && (!os.SameFile(now, then) || !now.ModTime().Equal(then.ModTime()) || s.taken.Sub(then.ModTime()).Abs() < clockTick) {
			return false
		}
	}
	return true
}

func statFolder(dir string) fs.FileInfo {
	if info, err := os.Stat(nativeForm(dir)); err == nil && info.IsDir() {
		return info
	}
	return nil
}

// watch makes s depend on the names in dir, and reports whether that is a folder.
func (s *survey) watch(dir string) bool {
	info, seen := s.folders[dir]
	if !seen {
		info = statFolder(dir)
		s.folders[dir] = info
	}
	return info != nil
}

// list returns the entries of dir, and watches it.
func (s *survey) list(dir string) []fs.DirEntry {
	entries, seen := s.listings[dir]
	if !seen && statFolder(dir) != nil && s.watch(dir) {
		if folder, err := os.OpenFile(nativeForm(dir), os.O_RDONLY|openNonblocking, 0); err == nil {
			entries, _ = folder.ReadDir(maxSurveyedNames)
			_ = folder.Close()
		}
		s.listings[dir] = entries
	}
	return entries
}

// resolve returns where a relative path leads from the real folder dir, as far
// as it exists. passed, unless nil, is told of each link, and of the whole path
// with that link replaced.
func resolve(dir, rest string, passed func(link, next string)) string {
	for links := 0; rest != "" && links <= maxLinks; {
		name, after, _ := strings.Cut(rest, "/")
		at := path.Join(dir, longName(dir, name))
		target, err := os.Readlink(nativeForm(at))
		if errors.Is(err, fs.ErrNotExist) && !onWindows {
			break
		} else if err != nil || strings.HasPrefix(target, `\\?\Volume{`) && onWindows { // a disk's only name may be such a folder
			dir, rest = at, after
			continue
		}
		if links++; filepath.IsAbs(target) {
			dir, target = "/", slashForm(target)[1:]
		}
		if rest = filepath.ToSlash(target) + "/" + after; passed != nil {
			passed(at, path.Join(dir, rest))
		}
	}
	return path.Join(dir, rest)
}

// protect gives a ruling to the path rest below the real folder dir, in each
// spelling that links give it, and returns the real one.
func (s *survey) protect(r ruling, dir, rest string) string {
	s.anchor(r, child(dir, rest))
	for rest != "" && s.watch(dir) {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		dir = resolve(dir, name, func(link, next string) {
			appendNew(&s.links, fold(link))
			s.anchor(r, child(next, rest))
		})
		if rest != "" && s.folders[dir] == nil && statFolder(dir) == nil {
			break // its parent is watched
		}
	}
	return child(dir, rest)
}

// protectTree is protect, and does the same for the links in the nearest folders
// below it. Tools such as GNU Stow make a real folder and link each file.
func (s *survey) protectTree(r ruling, dir, rest string, folders int) {
	top := s.protect(r, dir, rest)
	queue, before := []string{top}, len(s.anchors)
	if name := path.Base(rest); name == ".git" || name == ".hg" { // large and busy
		s.protect(r, top, "config")
		queue[0] = s.protect(r, top, "hooks")
	}
	for i := 0; i < min(len(queue), folders); i++ {
		for _, entry := range s.list(queue[i]) {
			if entry.IsDir() {
				queue = append(queue, child(queue[i], entry.Name()))
			} else if !entry.Type().IsRegular() {
				queue = append(queue, s.protect(r, queue[i], entry.Name()))
			}
		}
	}
	// A grant that names the folder names all in it.
	s.anchors = append(s.anchors[:before], slices.DeleteFunc(s.anchors[before:], func(a anchor) bool { return within(a.folded, fold(top)) })...)
}

// anchor adds a ruling for host, unless its name gives one as strict.
func (s *survey) anchor(r ruling, host string) {
	folded := fold(host)
	if r == credential && hasName(folded, 0, isCredential) || r == executed && hasName(folded, 0, isExecuted) {
		return
	}
	appendNew(&s.anchors, anchor{folded, r})
}

// surveyMachine finds the protected places that this process's environment
// decides: mcprun's homes and binary, the folders on PATH, and the user's files.
func surveyMachine(hidden []string) *survey {
	home, _ := os.UserHomeDir()
	m := places.Machine{OS: runtime.GOOS, Home: home, Getenv: os.Getenv, Exists: func(name string) bool { return statFolder(slashForm(name)) != nil }}
	key := strings.Join(slices.Concat([]string{home, os.Getenv("PATH")}, m.Variables(), hidden), "\x00")
	return currentSurvey(key, func(s *survey) {
		s.quiet = new(folderEvents) // not for grants, which are few, and may be on another machine's disk
		realHome := slashForm(realPath(home))
		add := func(r ruling, folders int, paths ...string) {
			for _, native := range paths {
				host := slashForm(native)
				switch {
				case !filepath.IsAbs(native):
				case home != "" && within(host, slashForm(home)):
					s.anchor(r, host)
					s.protectTree(r, realHome, below(host, slashForm(home)), folders)
				case folders == 0:
					s.anchor(r, host)
					s.anchor(r, slashForm(realPath(native)))
				default:
					s.anchor(r, host)
					dir := resolve("/", parent(host), func(link, _ string) { appendNew(&s.links, fold(link)) })
					s.protectTree(r, dir, path.Base(host), folders)
				}
			}
		}
		add(reserved, 1, hidden...)
		if binary, err := os.Executable(); err == nil {
			add(ownBinary, 0, binary)
		}
		credentials, commands := m.Protected()
		add(credential, maxSurveyed, credentials...)
		add(executed, maxSurveyed, commands...)
		for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
			if home != "" && within(slashForm(folder), slashForm(home)) {
				add(executed, 1, folder)
			} else {
				add(executed, 0, folder) // the system's have hundreds of links, to more of the system's files
			}
		}
		s.protectEnvFiles(realHome)
	})
}

// surveyGrants finds what the deny globs hide, and where the protected names at
// the top of each granted folder lead.
func surveyGrants(key string, grants []*mount, deny []glob) *survey {
	return currentSurvey(key, func(s *survey) {
		for _, g := range deny {
			s.deny(g, grants)
		}
		for _, m := range grants {
			s.protectEnvFiles(m.real)
			present := map[string]bool{}
			for _, entry := range s.list(m.real) {
				present[fold(entry.Name())] = true
			}
			for i, name := range slices.Concat(places.Credentials, places.ProjectCommands) {
				r := executed
				if i < len(places.Credentials) {
					r = credential
				}
				if first, _, _ := strings.Cut(name, "/"); present[first] || len(present) >= maxSurveyedNames {
					s.protectTree(r, m.real, name, maxSurveyed)
				}
			}
		}
	})
}

// protectEnvFiles covers the credentials that no list can name, such as .env.staging.
func (s *survey) protectEnvFiles(dir string) {
	for _, entry := range s.list(dir) {
		if !entry.Type().IsRegular() && isCredential("/"+fold(entry.Name())) {
			s.protect(credential, dir, entry.Name())
		}
	}
}

// appendNew appends item unless the list has it, and reports whether it did.
func appendNew[T comparable](list *[]T, item T) bool {
	if slices.Contains(*list, item) {
		return false
	}
	*list = append(*list, item)
	return true
}
