package jsbuild

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
)

// maxReported is how many mistakes are worth reading at once.
const maxReported = 5

var loaders = map[string]api.Loader{".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX, ".jsx": api.LoaderJSX}

func needsTranslation(file string) bool { return loaders[path.Ext(file)] != api.LoaderNone }

// TypeScript is written as ES modules, and often compiled to CommonJS or run by
// Bun, so it may use the names of both.
var (
	commonNames = map[string]string{
		"__dirname": "import.meta.dirname", "__filename": "import.meta.filename",
		"require": "__require$0", "require.main": "__main$0", "module": "import.meta",
	}
	commonPrelude = `const __require$0 = mcprunGuest.builtin("module").createRequire(import.meta.url), __main$0 = import.meta.main && import.meta;`
)

// translate makes JavaScript of a file that is not, and checks the syntax of an
// author's. All else is stored as it was published.
func (p *program) translate(u *unit) {
	isAuthors := p.isAuthors(u.path)
	if isAuthors {
		u.content = []byte(textfile.DecodeLossy(u.content))
	}
	switch extension := path.Ext(u.path); {
	case u.format == jsload.JSON:
		return
	case isAuthors && extension != "" && !isCode(u.path) && u != p.units[0]:
		u.isText = true
		return
	case !isAuthors && !needsTranslation(u.path):
		u.content = adapt(u.path, u.content)
		return
	}
	code, sourceMap := p.transform(u, nil)
	if !needsTranslation(u.path) && !bytes.Contains(code, []byte("__decoratorStart")) {
		return
	}
	usesCommonNames := regexp.MustCompile(`\b(require|__dirname|__filename)\b`).Match(code)
	if usesCommonNames && jsload.Scan(jsload.Source(slices.Clone(code))).IsModule {
		code, sourceMap = p.transform(u, commonNames)
	} else {
		usesCommonNames = false
	}
	if u.content, u.lines = jsload.Source(code), lineTable(code, sourceMap); usesCommonNames {
		u.content = append([]byte(commonPrelude), u.content...)
	}
}

// options are those of one step of esbuild's, which reads the author's tsconfig.json.
func (p *program) options(setUp func(api.PluginBuild)) api.BuildOptions {
	options := api.BuildOptions{
		AbsWorkingDir: p.Dir, Platform: api.PlatformNode, Charset: api.CharsetUTF8, LogLevel: api.LogLevelSilent,
		Plugins: []api.Plugin{{Name: "mcprun", Setup: setUp}},
	}
	if p.Root != "" {
		options.TsconfigRaw = "{}" // a package's own could extend any file
	}
	return options
}

func (p *program) transform(u *unit, define map[string]string) (code, sourceMap []byte) {
	// esbuild would open whatever file such a comment names.
	source := strings.NewReplacer("# sourceMappingURL=", "# sourceMappingURL ", "@ sourceMappingURL=", "@ sourceMappingURL ").Replace(string(u.content))
	options := p.options(func(build api.PluginBuild) {
		build.OnLoad(api.OnLoadOptions{Filter: "."}, func(api.OnLoadArgs) (api.OnLoadResult, error) {
			return api.OnLoadResult{Contents: &source, Loader: loaders[path.Ext(u.path)]}, nil
		})
	})
	options.EntryPoints, options.Outfile, options.Define = []string{native(u.path)}, "mcprun-translated.js", define
	options.Sourcemap, options.SourcesContent = api.SourceMapExternal, api.SourcesContentExclude
	options.Supported = map[string]bool{"decorators": false}
	if path.Ext(u.path) == ".cts" {
		options.Format = api.FormatCommonJS
	}
	result := api.Build(options)
	if p.isAuthors(u.path) || u == p.units[0] {
		p.mistakes = append(p.mistakes, describe(result.Errors)...)
	}
	code = u.content // so the engine reports a dependency's mistake, if the file is ever loaded
	for _, file := range result.OutputFiles {
		if filepath.Ext(file.Path) == ".map" {
			sourceMap = file.Contents
		} else {
			code = file.Contents
		}
	}
	return code, sourceMap
}

// resolveLoosely finds a file as TypeScript and bundlers do: without its extension,
// by the name that it would be compiled to, or through tsconfig.json's paths.
func (p *program) resolveLoosely(from string, r jsload.Reference) (file string) {
	kind := api.ResolveJSImportStatement
	if r.Mode == jsload.Require {
		kind = api.ResolveJSRequireCall
	}
	api.Build(p.options(func(build api.PluginBuild) {
		build.OnStart(func() (api.OnStartResult, error) {
			if found := build.Resolve(r.Specifier, api.ResolveOptions{ResolveDir: native(path.Dir(from)), Kind: kind}); found.Namespace == "file" && !found.External {
				file = p.disk.RealPath(slashed(found.Path))
			}
			return api.OnStartResult{}, nil
		})
	}))
	return file
}

// retainTypeExports gives a value to each type that another file imports or passes
// on by name. Translated alone, that file cannot know that the name is only a type.
func (p *program) retainTypeExports() {
	declared := regexp.MustCompile(`\bexport\s+(?:declare\s+)?(?:type|interface)\s+([\w$]+)`)
	wanted := map[string]bool{}
	for _, u := range p.units {
		for _, e := range u.edges {
			for _, name := range e.Names {
				wanted[name] = wanted[name] || needsTranslation(e.to.path)
			}
		}
	}
	for _, u := range p.units {
		if !needsTranslation(u.path) || path.Ext(u.path) == ".cts" {
			continue
		}
		source, _ := p.disk.Read(u.path, len(u.content)+maxTypesSize)
		for _, match := range declared.FindAllSubmatch(source, -1) {
			if name := string(match[1]); wanted[name] && !regexp.MustCompile(`(^|[^\w$])`+regexp.QuoteMeta(name)+`($|[^\w$])`).Match(jsload.Compact(u.content)) {
				u.content, u.format = fmt.Appendf(u.content, "export var %s;\n", name), jsload.Module
			}
		}
	}
}

// maxTypesSize is as much of a file as its types may be.
const maxTypesSize = 16 << 20

// lineTable keeps of a source map where each line's first token came from.
func lineTable(code, sourceMap []byte) (table []int32) {
	consumer, err := sourcemap.Parse("", sourceMap)
	if err != nil {
		return nil // the file holds only types
	}
	last := 1
	for line := range bytes.Lines(code) {
		if _, _, sourceLine, _, ok := consumer.Source(len(table)+1, len(line)-len(bytes.TrimLeft(line, " "))); ok {
			last = sourceLine
		}
		table = append(table, int32(last))
	}
	return table
}

func describe(messages []api.Message) (lines []string) {
	for _, m := range messages {
		if at := m.Location; at != nil {
			m.Text = fmt.Sprintf("%s:%d:%d: %s", at.File, at.Line, at.Column+1, m.Text)
		}
		lines = append(lines, m.Text)
	}
	return lines
}

func report(mistakes []string) error {
	if more := len(mistakes) - maxReported; more > 0 {
		mistakes = append(mistakes[:maxReported], fmt.Sprintf("and %d more errors", more))
	}
	return errors.New(strings.Join(mistakes, "\n"))
}

// quote returns text as a JavaScript string.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always has an encoding
	return string(quoted)
}
