package jail

import (
	"maps"
	"os"
	"slices"
	"strings"
)

const (
	// Hostname is the machine's name inside, and Resolver the address of Jail.DNS.
	Hostname = "sandbox"
	Resolver = "127.0.0.53"
	// MaxTasks is the number of processes and threads that a jail should stay
	// within: three times a browser's. The kernel stops it soon after.
	MaxTasks = 1000
	// hardMaxTasks allows for the process ids below 300, which Linux uses only once.
	hardMaxTasks = MaxTasks + 400
)

// A Plan is all that a jail holds. Its root is otherwise empty and read-only.
type Plan struct {
	Command, Env []string
	Dir          string
	Mounts       []Mount
	// Files are read-only, and lie over any mount.
	Files map[string][]byte
	// Ports are listened on, for every address, by Jail.Listeners.
	Ports []int
	// TempSize bounds all Temporary mounts together, and FileSize each file that is written.
	TempSize, FileSize int64
}

// A Mount puts something at a path. Of two at one path, the later is seen.
type Mount struct {
	Kind           Kind
	Target, Source string
	File           bool
}

// A Kind says where a mount's contents come from.
type Kind int

// ReadOnly and Writable show the host's Source. Temporary is an empty folder in
// memory. Gated is the same path of the FUSE file system that the parent serves.
const (
	ReadOnly Kind = iota
	Writable
	Temporary
	Gated
	// inline is one of Plan.Files.
	inline
)

// Add appends a mount.
func (p *Plan) Add(kind Kind, target, source string) {
	info, err := os.Stat(source)
	p.Mounts = append(p.Mounts, Mount{kind, target, source, err == nil && !info.IsDir()})
}

// all returns the mounts and the files, each after those that it lies in.
func (p *Plan) all() []Mount {
	mounts := slices.Clone(p.Mounts)
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		mounts = append(mounts, Mount{Kind: inline, Target: name, File: true})
	}
	slices.SortStableFunc(mounts, func(a, b Mount) int { return strings.Count(a.Target, "/") - strings.Count(b.Target, "/") })
	return mounts
}

// MountPoints returns the paths that must always exist, and whether each is a file.
func (p *Plan) MountPoints() map[string]bool {
	points := map[string]bool{}
	for _, m := range p.all() {
		points[m.Target] = m.File
	}
	return points
}

func (p *Plan) gated() bool {
	return slices.ContainsFunc(p.Mounts, func(m Mount) bool { return m.Kind == Gated })
}

// An Identity is a user and a group.
type Identity struct{ UID, GID int }

// Owner returns who a program is inside: the user, but never root, as which many refuse to run.
func Owner() Identity {
	const ordinary = 1000
	if os.Geteuid() == 0 {
		return Identity{ordinary, ordinary}
	}
	return Identity{os.Geteuid(), os.Getegid()}
}
