package jsbuild

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// ownRequire matches how an ES module gets a require function. Without that
// line, the bundler sees the calls and bundles what they name.
var ownRequire = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(const|let|var) require = (\w+\.)?createRequire\(import\.meta\.url\);?`)
})

// load is the bundler's one way to a file's contents.
func (b *bundling) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	file, err := filepath.EvalSymlinks(args.Path)
	if err != nil {
		return api.OnLoadResult{}, err
	}
	if !b.holds(file) {
		return api.OnLoadResult{}, errors.New("it imports a file outside the package")
	}
	if filepath.Ext(file) == ".node" {
		return api.OnLoadResult{Contents: new(fmt.Sprintf(requireAddon, quote(b.noteAddon(file))))}, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return api.OnLoadResult{}, err
	}
	loader, source := loaderFor(file), textfile.DecodeLossy(data) // Node runs code with a stray byte in it
	if b.Root != "" {
		// The bundler would open whatever file such a comment names.
		source = strings.NewReplacer("# sourceMappingURL=", "# sourceMappingURL ", "@ sourceMappingURL=", "@ sourceMappingURL ").Replace(source)
	}
	if loader != api.LoaderJSON && loader != api.LoaderText {
		source, loader = b.locate(file, adapt(file, source), loader)
	}
	return api.OnLoadResult{Contents: &source, Loader: loader}, nil
}

func loaderFor(file string) api.Loader {
	switch filepath.Ext(file) {
	case ".ts", ".mts", ".cts":
		return api.LoaderTS
	case ".tsx":
		return api.LoaderTSX
	case ".jsx":
		return api.LoaderJSX
	case ".js", ".mjs", ".cjs", "":
		return api.LoaderJS
	case ".json":
		return api.LoaderJSON
	}
	return api.LoaderText
}

// locate gives a file that asks where it is an answer of its own, which it
// would lose by being bundled.
func (b *bundling) locate(file, source string, loader api.Loader) (string, api.Loader) {
	isMain := file == b.Entry
	asks := func(word string) bool { return strings.Contains(source, word) }
	if !asks("import.meta") && !asks("__dirname") && !asks("__filename") && (!isMain || !asks("require.main")) {
		return source, loader
	}
	b.locked(func() { b.located[file] = true })
	if !computesRequire(source) {
		source = ownRequire().ReplaceAllString(source, "")
	}
	name := b.guestPath(file)
	address := (&url.URL{Scheme: "file", Path: name}).String()
	define := map[string]string{
		"__filename": quote(name), "import.meta.filename": quote(name),
		"__dirname": quote(path.Dir(name)), "import.meta.dirname": quote(path.Dir(name)),
		"import.meta.url": quote(address), "import.meta.main": fmt.Sprint(isMain),
	}
	if isMain {
		define["require.main"] = "module"
	}
	result := api.Transform(source, api.TransformOptions{
		Loader: loader, Define: define, Platform: api.PlatformNode, Charset: api.CharsetUTF8, LogLevel: api.LogLevelSilent,
		Sourcefile: filepath.Base(file), Sourcemap: api.SourceMapInline, SourcesContent: api.SourcesContentExclude,
	})
	if len(result.Errors) > 0 {
		return source, loader // the build reports them, with the file's whole name
	}
	return string(result.Code), api.LoaderJS
}

var computedRequire = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\brequire\(\s*[^"'\s)]`) })

// computesRequire reports whether a file requires a name that it works out as
// it runs. Such a name is relative to the file, so it keeps its own function.
func computesRequire(source string) bool { return computedRequire().MatchString(source) }
