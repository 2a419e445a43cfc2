package hostfuncs

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/mcprun/mcprun/manifest"
)

const (
	// maxRecorded bounds each list of a Call, so that a guest cannot grow the
	// host's memory, or a line of the audit log, by touching ever more names.
	maxRecorded = 64
	// maxRecordedName is longer than a real path or address needs to be.
	maxRecordedName = 1024
)

// A Call carries one call's risk level to the gates, and collects what they
// saw. Set its fields before the call. Its methods are safe for concurrent use,
// and do nothing on a nil Call.
type Call struct {
	Risk manifest.Risk
	// OnPrivate, if set, is told when the guest first gets private data.
	OnPrivate func()
	// BeforeWildcard, if set, can stop a request to a host that only a
	// wildcard allows. It runs before the name is resolved.
	BeforeWildcard func(ctx context.Context, host string) error
	// Watcher, if set, follows the call's changes to files.
	Watcher Watcher
	// Explain, if set, can reword each denial before it is recorded.
	Explain func(*Denial)

	mu      sync.Mutex
	private bool
	files   []string
	hosts   []string
	posts   []string
	denials []*Denial
	failed  []string
	omitted int
	used    usage // of the granted folders
}

type callKey struct{}

// WithCall returns a context that carries c to the network gates.
func WithCall(ctx context.Context, c *Call) context.Context {
	return context.WithValue(ctx, callKey{}, c)
}

// CallFrom returns the Call in ctx, or nil.
func CallFrom(ctx context.Context) *Call {
	c, _ := ctx.Value(callKey{}).(*Call)
	return c
}

// Deny records d, unless it repeats an earlier denial, and returns it.
func (c *Call) Deny(d *Denial) error {
	if c != nil && c.Explain != nil {
		c.Explain(d)
	}
	d.Resource = shorten(d.Resource)
	c.locked(func() {
		repeats := func(e *Denial) bool { return e.Action == d.Action && e.Resource == d.Resource }
		if !slices.ContainsFunc(c.denials, repeats) {
			c.denials = keep(c, c.denials, d)
		}
	})
	return d
}

// touchFile records a path that the guest opened or changed.
func (c *Call) touchFile(path string) { c.locked(func() { c.files = c.touch(c.files, path) }) }

// TouchHost records a host that the guest reached.
func (c *Call) TouchHost(host string) { c.locked(func() { c.hosts = c.touch(c.hosts, host) }) }

func (c *Call) touch(list []string, name string) []string {
	if name = shorten(name); slices.Contains(list, name) {
		return list
	}
	return keep(c, list, name)
}

func keep[T any](c *Call, list []T, item T) []T {
	if len(list) == maxRecorded {
		c.omitted++
		return list
	}
	return append(list, item)
}

func shorten(name string) string {
	if len(name) <= maxRecordedName {
		return name
	}
	return strings.ToValidUTF8(name[:maxRecordedName], "") + "…"
}

// ReadPrivate records that the guest got the user's own data: a granted file,
// its storage, a reply that needed a secret, or anything over TCP.
func (c *Call) ReadPrivate() {
	first := false
	c.locked(func() { first, c.private = !c.private, true })
	if first && c.OnPrivate != nil {
		c.OnPrivate()
	}
}

// Files returns the paths touched, in order.
func (c *Call) Files() (files []string) {
	c.locked(func() { files = slices.Clone(c.files) })
	return files
}

// Hosts returns the hosts reached, in order.
func (c *Call) Hosts() (hosts []string) {
	c.locked(func() { hosts = slices.Clone(c.hosts) })
	return hosts
}

// Posts returns the origins that got a POST, in order.
func (c *Call) Posts() (origins []string) {
	c.locked(func() { origins = slices.Clone(c.posts) })
	return origins
}

func (c *Call) touchPost(origin string) {
	c.locked(func() {
		if len(c.posts) < maxRecorded && !slices.Contains(c.posts, origin) {
			c.posts = append(c.posts, origin)
		}
	})
}

// Denials returns the denials, in order.
func (c *Call) Denials() (denials []*Denial) {
	c.locked(func() { denials = slices.Clone(c.denials) })
	return denials
}

// Unreached records why a host that the guest may reach did not answer. It is for
// a guest that cannot be told, and sees only a closed connection or a 502.
func (c *Call) Unreached(host string, cause error) {
	c.locked(func() { c.failed = c.touch(c.failed, host+": "+cause.Error()) })
}

// Failures returns what Unreached recorded, in order, each as "HOST: CAUSE".
func (c *Call) Failures() (failures []string) {
	c.locked(func() { failures = slices.Clone(c.failed) })
	return failures
}

// Omitted counts the touches and denials that found their list full.
func (c *Call) Omitted() (n int) {
	c.locked(func() { n = c.omitted })
	return n
}

func (c *Call) locked(f func()) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		f()
	}
}
