package jsbuild

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

// everyServerUses lists the packages that are compiled with the platform. Code
// takes the engine eight times the memory of its text, so the others stay text
// until a server needs them (sdk-guest/js/src/packages.ts).
var everyServerUses = []string{"events", "path-unified"}

// A platformBundling is sdk-guest/js on its way through esbuild.
type platformBundling struct {
	dir string

	mu       sync.Mutex // esbuild calls plugins from many goroutines
	packages map[string]string
	inputs   []string
}

// bundlePlatform returns the platform's script, and the files that it was made of.
func bundlePlatform(dir string) (script []byte, inputs []string, err error) {
	b := &platformBundling{dir: dir, packages: map[string]string{}}
	if script, err = b.build(`import "./src/main.ts"`, api.FormatIIFE, b.deferPackages); err != nil {
		return nil, nil, err
	}
	// Outside any function, the engine keeps no second copy of the text.
	packages, _ := json.Marshal(b.packages) // strings always have an encoding
	slices.Sort(b.inputs)
	return slices.Concat([]byte("globalThis.mcprunPackages="), packages, []byte(";\n"), script), slices.Compact(b.inputs), nil
}

func (b *platformBundling) build(entry string, format api.Format, setUp func(api.PluginBuild)) ([]byte, error) {
	result := api.Build(api.BuildOptions{
		AbsWorkingDir: b.dir, Stdin: &api.StdinOptions{Contents: entry, ResolveDir: b.dir}, Outfile: jspack.PlatformFile,
		Bundle: true, Platform: api.PlatformBrowser, Format: format, Metafile: true,
		MinifyWhitespace: true, MinifySyntax: true, LineLimit: 200, LegalComments: api.LegalCommentsNone,
		// Reading the environment while a package loads would tie it to one launch.
		Define:  map[string]string{"process.env.NODE_DEBUG": "false", "process.env.NODE_ENV": `"production"`},
		Pure:    []string{"console.warn"}, // unenv warns of what Node 22 does not
		Plugins: []api.Plugin{{Name: "platform", Setup: setUp}}, LogLevel: api.LogLevelSilent,
	})
	if len(result.Errors) > 0 {
		return nil, report(describe(result.Errors))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.inputs = append(b.inputs, inputsOf(result)...)
	return result.OutputFiles[0].Contents, nil
}

// deferPackages bundles by itself each package that the platform's own code imports.
func (b *platformBundling) deferPackages(build api.PluginBuild) {
	src := filepath.Join(b.dir, "src")
	build.OnResolve(api.OnResolveOptions{Filter: `^[^.]`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		if !strings.HasPrefix(args.Importer, src) || slices.Contains(everyServerUses, args.Path) {
			return api.OnResolveResult{}, nil
		}
		return api.OnResolveResult{Path: args.Path, Namespace: "package"}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: "package"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		text, err := b.build(fmt.Sprintf("module.exports = require(%q)", args.Path), api.FormatCommonJS, b.provideBuiltins)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.packages[args.Path] = string(text)
		return api.OnLoadResult{Contents: new(fmt.Sprintf(`module.exports = require("./packages").load(%q)`, args.Path)), ResolveDir: src}, err
	})
}

// provideBuiltins gives a package the platform's modules in place of its own stand-ins for them.
func (b *platformBundling) provideBuiltins(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: `^tr46$`}, func(api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{Path: filepath.Join(b.dir, "src", "node", "idna.ts")}, nil
	})
	// Node mended this after the package was made of it: a write could pass those that waited for _construct.
	build.OnLoad(api.OnLoadOptions{Filter: `readable-stream.lib.internal.streams.destroy\.js$`}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		source, err := os.ReadFile(args.Path)
		return api.OnLoadResult{Contents: new(strings.Replace(string(source), "process.nextTick(emitConstructNT, stream)", "emitConstructNT(stream)", 1))}, err
	})
	const provided = `^(node:\w+|(buffer|events|process|stream|string_decoder|util)/?)$`
	build.OnResolve(api.OnResolveOptions{Filter: provided}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{Path: strings.TrimSuffix(args.Path, "/"), External: true}, nil
	})
}
