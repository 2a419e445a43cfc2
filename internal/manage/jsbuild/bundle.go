package jsbuild

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

// maxReported is how many of the bundler's errors are worth reading at once.
const maxReported = 5

// A bundling is one server on its way through esbuild.
type bundling struct {
	Server
	// missing holds the imports that no installed package provides.
	missing map[imported]bool

	mu       sync.Mutex        // esbuild calls plugins from many goroutines
	builtins map[imported]bool // which file asks for which of Node's modules
	addons   map[string]bool   // the packages with native code
	located  map[string]bool   // the files that ask where they are

	script []byte
	lines  *jspack.Lines
	inputs []string
}

// An imported is a module's name as one file asks for it.
type imported struct{ name, by string }

func bundle(server Server) (*bundling, error) {
	server, err := server.resolved()
	if err != nil {
		return nil, err
	}
	b := &bundling{
		Server: server, missing: map[imported]bool{},
		builtins: map[imported]bool{}, addons: map[string]bool{}, located: map[string]bool{},
	}
	result := api.Build(b.options())
	if b.excuseMissing(result.Errors) {
		result = api.Build(b.options())
	}
	if len(result.Errors) > 0 {
		return nil, buildError(result.Errors)
	}
	var sourceMap []byte
	for _, file := range result.OutputFiles {
		switch filepath.Base(file.Path) {
		case jspack.BundleFile:
			b.script = file.Contents
		case jspack.BundleFile + ".map":
			sourceMap = file.Contents
		}
	}
	b.inputs = inputsOf(result)
	b.lines, err = b.lineTable(sourceMap)
	return b, err
}

func (b *bundling) options() api.BuildOptions {
	options := api.BuildOptions{
		AbsWorkingDir: b.Dir, Outfile: jspack.BundleFile, Bundle: true, Metafile: true,
		// Importing the entry, in place of being it, leaves the bundle without exports.
		Stdin:    &api.StdinOptions{Contents: `import "` + entryName + `"`, ResolveDir: b.Dir},
		Platform: api.PlatformNode, Format: api.FormatESModule, Charset: api.CharsetUTF8,
		// As a function's body the bundle can be compiled now and run later, and may await.
		Banner:    map[string]string{"js": "mcprunGuest.define(" + quote(b.guestPath(b.Entry)) + ", async function (require) {"},
		Footer:    map[string]string{"js": "});"},
		Supported: map[string]bool{"dynamic-import": false, "import-meta": false, "decorators": false},
		Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude,
		LegalComments: api.LegalCommentsNone, LogLevel: api.LogLevelSilent,
		Plugins: []api.Plugin{{Name: "mcprun", Setup: b.setUp}},
	}
	if b.Root != "" {
		options.TsconfigRaw = "{}" // a package's own could extend any file
	}
	return options
}

// excuseMissing notes the imports that failed, and reports whether to try
// again. Packages name optional dependencies that Node misses only if the line
// runs. In an author's own code a missing module stays an error.
func (b *bundling) excuseMissing(messages []api.Message) bool {
	for _, m := range messages {
		var name string
		if _, err := fmt.Sscanf(m.Text, "Could not resolve %q", &name); err != nil || m.Location == nil {
			continue
		}
		if b.Root != "" || strings.Contains(m.Location.File, "node_modules/") {
			b.missing[imported{name, filepath.Join(b.Dir, m.Location.File)}] = true
		}
	}
	return len(b.missing) > 0
}

func buildError(messages []api.Message) error {
	var lines []string
	hint := ""
	for _, m := range messages[:min(len(messages), maxReported)] {
		if at := m.Location; at != nil && at.File != "<stdin>" {
			m.Text = fmt.Sprintf("%s:%d:%d: %s", at.File, at.Line, at.Column+1, m.Text)
		}
		if _, name, ok := strings.Cut(m.Text, `Could not resolve "`); ok && !strings.HasPrefix(name, ".") {
			hint = "\nIf it is a package, run npm install."
		}
		lines = append(lines, m.Text)
	}
	if more := len(messages) - maxReported; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more errors", more))
	}
	return errors.New(strings.Join(lines, "\n") + hint)
}

// lineTable keeps of a source map where each line's first token came from.
func (b *bundling) lineTable(sourceMap []byte) (*jspack.Lines, error) {
	table := new(jspack.Lines)
	consumer, err := sourcemap.Parse("", sourceMap)
	if err != nil {
		return nil, fmt.Errorf("%s holds no code", b.nameOf(b.Entry))
	}
	indexes := map[string]int32{}
	for line := range bytes.Lines(b.script) {
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		source, _, sourceLine, _, ok := consumer.Source(len(table.Origins)+1, indent)
		if !ok {
			table.Origins = append(table.Origins, [2]int32{})
			continue
		}
		if _, seen := indexes[source]; !seen {
			indexes[source] = int32(len(table.Sources))
			table.Sources = append(table.Sources, b.nameOf(filepath.Join(b.Dir, source)))
		}
		table.Origins = append(table.Origins, [2]int32{indexes[source], int32(sourceLine)})
	}
	return table, nil
}

// quote returns text as a JavaScript string.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always has an encoding
	return string(quoted)
}
