package jsbuild

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

const (
	// maxLateCode is how much code is parsed ahead although the server may never
	// load it. Each byte takes some five of the guest's memory.
	maxLateCode = 4 << 20
	// maxVerboseCode is the code that a package may start with before its functions lose their text.
	maxVerboseCode = 12 << 20
)

func (c *contents) head() *jspack.Head {
	head := &jspack.Head{Entry: c.nameOf(c.units[0].path), Links: c.links}
	if c.asksForCommand() {
		head.Command = "node_modules/.bin/" + c.Command
		head.Links[head.Command] = head.Entry
	}
	if len(head.Links) > 0 {
		c.keep("node_modules/.links", nil) // a folder exists only if a file is in it
	}
	c.parseAhead(head)
	head.Aliases = c.aliases(head)
	return head
}

// asksForCommand reports whether the server looks for its command's name in
// argv[1], where npx puts a link. All others get the main file's real path
// there, which also passes the checks that forget about links.
func (c *contents) asksForCommand() bool {
	const nearby = 200
	if c.Command == "" || strings.ContainsAny(c.Command, `/\`) || strings.HasPrefix(c.Command, ".") {
		return false
	}
	for _, u := range c.units {
		at := bytes.LastIndex(u.content, []byte("argv[1]"))
		if at < 0 || c.dependencyOf(u.path) != "" {
			continue
		}
		around := string(u.content[max(0, at-nearby):min(len(u.content), at+nearby)])
		for _, quote := range []string{`"`, `'`} {
			if strings.Contains(around, c.Command+quote+")") && !strings.Contains(around, "import.meta") {
				return true
			}
		}
	}
	return false
}

// parseAhead lists what the top level loads, and then as much as is cheap of what
// the server's own functions load, since many a server starts in one.
func (c *contents) parseAhead(head *jspack.Head) {
	seen, sizes := map[*unit]bool{}, map[string]int{}
	var late []*unit
	take := func(units []*unit) {
		linked := map[*unit]bool{}
		for _, u := range units {
			seen[u] = true
			sizes[c.places[c.rootOf(u.path)]] += len(u.content)
			if u.format == jsload.Script && !u.isText {
				head.Scripts = append(head.Scripts, c.nameOf(u.path))
			} else if u.format == jsload.Module && !linked[u] {
				head.Modules = append(head.Modules, c.nameOf(u.path))
			}
			for _, e := range u.edges {
				if linked[e.to] = linked[e.to] || e.Static; e.Deferred && c.dependencyOf(u.path) == "" {
					late = append(late, e.to)
				}
			}
		}
	}
	first, _ := closure(c.units[0], seen)
	take(first)
	for i, room := 0, maxLateCode; i < len(late); i++ {
		if units, size := closure(late[i], seen); size <= room {
			room -= size
			take(units)
		}
	}
	for _, place := range slices.Sorted(maps.Keys(sizes)) {
		if sizes[place] > maxVerboseCode && place != "." {
			head.Terse = append(head.Terse, place)
		}
	}
}

// closure returns the files that are loaded with one, and have not been seen.
func closure(first *unit, seen map[*unit]bool) (found []*unit, size int) {
	taken := map[*unit]bool{first: true}
	for queue := []*unit{first}; len(queue) > 0 && !seen[first]; queue = queue[1:] {
		found, size = append(found, queue[0]), size+len(queue[0].content)
		for _, e := range queue[0].edges {
			if !e.Deferred && !seen[e.to] && !taken[e.to] {
				taken[e.to], queue = true, append(queue, e.to)
			}
		}
	}
	return found, size
}

// aliases resolves each traced reference again in the tree, and returns those that
// lead elsewhere than they did on disk.
func (c *contents) aliases(head *jspack.Head) map[string]map[string]string {
	tree := treeFiles{head: head, files: c.files, folders: map[string]bool{}}
	for name := range c.files {
		for dir := path.Dir(name); dir != "." && !tree.folders[dir]; dir = path.Dir(dir) {
			tree.folders[dir] = true
		}
	}
	resolver, aliases := jsload.Resolver{Files: tree, Top: "/"}, map[string]map[string]string{}
	for _, u := range c.units {
		from := c.nameOf(u.path)
		for _, e := range u.edges {
			want := c.nameOf(e.to.path)
			if e.to.isText {
				want += textSuffix
			}
			if got, _ := resolver.Resolve(e.Specifier, jspack.AppPath+"/"+from, e.Mode); got.Path != jspack.AppPath+"/"+want {
				if aliases[from] == nil {
					aliases[from] = map[string]string{}
				}
				aliases[from][e.Specifier] = want
			}
		}
	}
	return aliases
}

// treeFiles shows the tree as the server will see it.
type treeFiles struct {
	head    *jspack.Head
	files   map[string][]byte
	folders map[string]bool
}

func (t treeFiles) name(file string) string {
	if relative, ok := below(jspack.AppPath, file); ok {
		return path.Join(jspack.AppFolder, t.head.Follow(relative))
	}
	return ""
}

func (t treeFiles) Kind(file string) jsload.Kind {
	if name := t.name(file); t.files[name] != nil {
		return jsload.File
	} else if t.folders[name] {
		return jsload.Folder
	}
	return jsload.Absent
}

func (t treeFiles) RealPath(file string) string {
	return jspack.AppPath + strings.TrimPrefix(t.name(file), jspack.AppFolder)
}

func (t treeFiles) Read(file string, _ int) ([]byte, error) {
	if data := t.files[t.name(file)]; data != nil {
		return data, nil
	}
	return nil, fs.ErrNotExist
}
