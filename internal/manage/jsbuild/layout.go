package jsbuild

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

// A layout gives each package one place in the module's tree, from which Node's
// search finds the packages that it found on disk. So npm's, pnpm's and a
// workspace's folders all become the same kind of tree, with the server at its
// top, and no path of this machine is kept.
type layout struct {
	*program
	// base is the folder that becomes the top: the server's, or one above it that holds all of its own files.
	base string
	// roots lists the real folders of packages, base first, and places says where each goes.
	roots  []string
	places map[string]string
	// slots leads from each node_modules/NAME of the tree to the real folder that it shows.
	slots map[string]string
	links map[string]string
}

// A need is a package that another finds under a name.
type need struct{ name, root string }

func lay(p *program) *layout {
	l := &layout{program: p, base: p.dir, places: map[string]string{}, slots: map[string]string{}, links: map[string]string{}}
	traced := l.tracedNeeds()
	l.roots, l.places[l.base] = []string{l.base}, "."
	if folder, name := packageOf(p.dir); folder == p.dir {
		l.satisfy(".", need{name, p.dir}) // an installed package can find itself by its name
	}
	for i := 0; i < len(l.roots); i++ {
		root := l.roots[i]
		for _, n := range append(traced[root], l.declaredNeeds(root)...) {
			l.satisfy(l.places[root], n)
		}
	}
	return l
}

// tracedNeeds returns, by package, those that its code names. It also settles the base.
func (l *layout) tracedNeeds() map[string][]need {
	roots, named := map[string]bool{}, map[*unit][]need{}
	for _, u := range l.units {
		for _, e := range u.edges {
			n := need{name: l.dependencyOf(e.to.path)}
			if n.root, _ = packageOf(e.to.path); !jsload.IsPath(e.Specifier) {
				name, _ := jsload.SplitName(e.Specifier)
				if found := l.find(name, path.Dir(u.path)); found != "" {
					n = need{name, found}
				}
			}
			if _, holdsServer := below(n.root, l.dir); n.name != "" && !holdsServer {
				roots[n.root], named[u] = true, append(named[u], n)
			}
		}
	}
	needs, own := map[string][]need{}, []need{}
	for _, u := range l.units {
		if root := nearest(u.path, func(dir string) bool { return roots[dir] }); root != "" {
			needs[root] = append(needs[root], named[u]...)
			continue
		}
		own = append(own, named[u]...)
		l.base = nearest(l.base+"/.", func(dir string) bool { _, ok := below(dir, u.path); return ok })
	}
	needs[l.base] = own
	return needs
}

// nearest returns the first folder above a file that fits, or "".
func nearest(file string, fits func(dir string) bool) string {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if fits(dir) {
			return dir
		} else if dir == path.Dir(dir) {
			return ""
		}
	}
}

// find returns the real folder of the package that code in dir means by a name, or "".
func (l *layout) find(name, dir string) string {
	if plain, _, err := SplitSpec(name); err != nil || plain != name {
		return ""
	}
	for _, modules := range l.resolver.ModuleFolders(dir) {
		if folder := path.Join(modules, name); l.disk.Kind(folder) == jsload.Folder {
			return l.disk.RealPath(folder)
		}
	}
	return ""
}

// declaredNeeds returns the installed packages that a package.json lists.
func (l *layout) declaredNeeds(root string) (needs []need) {
	if root == l.base {
		if root = l.dir; l.Loose {
			return nil
		}
	}
	var declared struct{ Dependencies, OptionalDependencies, PeerDependencies map[string]any }
	data, _ := l.disk.Read(path.Join(root, PackageFile), jspack.MaxFileSize)
	_ = json.Unmarshal(jsload.Source(data), &declared) // what the code names is placed regardless
	for _, names := range []map[string]any{declared.Dependencies, declared.OptionalDependencies, declared.PeerDependencies} {
		for _, name := range slices.Sorted(maps.Keys(names)) {
			_, isBuiltin := jsload.BuiltinName(name)
			if found := l.find(name, root); found != "" && !isBuiltin {
				needs = append(needs, need{name, found})
			}
		}
	}
	return needs
}

// satisfy makes the search from a place find a package: at the top if its name is
// free there, and else close by.
func (l *layout) satisfy(place string, n need) {
	slot := path.Join("node_modules", n.name)
	for _, modules := range new(jsload.Resolver).ModuleFolders(place) {
		if root, taken := l.slots[path.Join(modules, n.name)]; root == n.root {
			return
		} else if taken {
			slot = path.Join(place, "node_modules", n.name)
			break
		}
	}
	if _, taken := l.slots[slot]; taken {
		// Two folders of the server mean different packages by one name. Aliases lead here.
		slot = fmt.Sprintf("node_modules/.other/%d/node_modules/%s", len(l.slots), n.name)
	}
	l.slots[slot] = n.root
	if _, isOwn := below(n.root, l.dir); isOwn {
		l.links[slot] = l.nameOf(l.dir)
	} else if first, placed := l.places[n.root]; placed {
		l.links[slot] = first
	} else {
		l.roots, l.places[n.root] = append(l.roots, n.root), slot
	}
}

// rootOf returns the real folder of the package that holds a file.
func (l *layout) rootOf(file string) string {
	return nearest(file+"/.", func(dir string) bool { return l.places[dir] != "" })
}

// nameOf returns a file's path in the tree.
func (l *layout) nameOf(file string) string {
	root := l.rootOf(file)
	relative, _ := below(root, file)
	return path.Join(l.places[root], relative)
}
