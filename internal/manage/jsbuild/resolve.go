package jsbuild

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

const (
	entryName = "mcprun:entry"
	// standIn is the namespace of modules that the bundle only refers to.
	standIn = "mcprun"
)

// builtinNames lists the modules of sdk-guest/js/src/builtins.ts that need no
// "node:" before them.
const builtinNames = `assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector inspector/promises
	module net os path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl
	stream stream/consumers stream/promises stream/web string_decoder timers timers/promises tls tty undici url util
	util/types v8 vm wasi worker_threads zlib`

// addonLoaders are the packages through which others find their native code.
const addonLoaders = `bindings node-gyp-build node-gyp-build-optional-packages @mapbox/node-pre-gyp node-pre-gyp`

func (b *bundling) setUp(build api.PluginBuild) {
	builtins, loaders := strings.Fields(builtinNames), strings.Fields(addonLoaders)
	build.OnResolve(api.OnResolveOptions{Filter: "."}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		name, prefixed := strings.CutPrefix(args.Path, "node:")
		switch {
		case args.Path == entryName:
			return api.OnResolveResult{Path: b.Entry}, nil
		case prefixed || slices.Contains(builtins, name):
			b.locked(func() { b.builtins[imported{name, b.ownerOf(args.Importer)}] = true })
			return refer(name, "module.exports = mcprunGuest.builtin(%s)", name), nil
		case slices.Contains(loaders, name):
			return b.referToAddon(args, "module.exports = () => mcprunGuest.requireAddon(%s)"), nil
		case strings.HasSuffix(name, ".node") && b.missing[imported{name, args.Importer}]:
			return b.referToAddon(args, requireAddon), nil
		case b.missing[imported{name, args.Importer}]:
			const fail = `module.exports = null; throw Object.assign(new Error(%s), {code: "MODULE_NOT_FOUND"})`
			return refer("missing "+name, fail, "Cannot find module '"+name+"'"), nil
		}
		return api.OnResolveResult{}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: standIn}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		return api.OnLoadResult{Contents: new(args.PluginData.(string))}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: "file"}, b.load)
}

const requireAddon = "module.exports = mcprunGuest.requireAddon(%s)"

// refer resolves an import to one line of code, which takes one string.
func refer(name, code, argument string) api.OnResolveResult {
	return api.OnResolveResult{Path: name, Namespace: standIn, PluginData: fmt.Sprintf(code, quote(argument))}
}

func (b *bundling) referToAddon(args api.OnResolveArgs, code string) api.OnResolveResult {
	owner := b.noteAddon(args.Importer)
	return refer(args.Path+" of "+owner, code, owner)
}

func (b *bundling) noteAddon(file string) (owner string) {
	owner = b.ownerOf(file)
	b.locked(func() { b.addons[owner] = true })
	return owner
}

// ownerOf names the dependency that holds a file, or the file if it is the server's own.
func (b *bundling) ownerOf(file string) string {
	name := b.nameOf(filepath.Clean(file))
	if _, dependency := packageOf(name); dependency != "" {
		return dependency
	}
	return name
}

func (b *bundling) locked(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}
