package quickjs

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// The engine asks for the name of each import, and then for the source of a name
// that is new to it. An ES module's name is its URL. Anything else is imported
// through a facade: a made-up module that gets the value from the platform when
// its turn comes, and exports the names that the importer uses.

const (
	// ownName lets one of the platform's made-up modules import itself.
	ownName = "mcprun:self"
	// maxModuleName admits a data: URL that holds a bundled config.
	maxModuleName = 1 << 20
	// maxReexports bounds the files that are read to find the exports of one.
	maxReexports = 2000
	// maxPending bounds the declarations that await their turn, in all files together.
	maxPending = 200_000
)

// jsLinking is what the host knows of the imports that the engine is following.
type jsLinking struct {
	// pending holds, by module and specifier, what each declaration wants.
	pending map[[2]string]jsload.Reference
	// next makes the source of the module that was named last.
	next func() ([]byte, error)
	// trying is set while checkSyntax waits for the engine to ask for an import,
	// and sound holds the files that got so far.
	trying bool
	sound  map[string]bool
}

// cString returns the text at a pointer, up to its NUL.
func (s *script) cString(pointer uint64) string {
	memory := s.Memory()
	text := memory[min(int(uint32(pointer)), len(memory)):]
	end := bytes.IndexByte(text[:min(len(text), maxModuleName)], 0)
	if end < 0 {
		panic(errors.New("it imports a module whose name is too long"))
	}
	return string(text[:end])
}

// nameImport is the engine's normalize(importer, specifier).
func (s *script) nameImport(stack []uint64) {
	importer, specifier := s.cString(stack[0]), s.cString(stack[1])
	if name, err := s.loader.name(importer, specifier); err != nil {
		stack[0] = s.loader.throw(err)
	} else {
		stack[0] = s.store([]byte(name))
	}
}

// loadImport is the engine's load(name, &length).
func (s *script) loadImport(stack []uint64) {
	next := s.loader.linking.next
	if s.loader.linking.next = nil; next == nil {
		panic(errors.New("its engine asked for a module that it had not named"))
	}
	source, err := next()
	if err != nil {
		stack[0] = s.loader.throw(err)
		return
	}
	stack[0] = s.store(source)
	binary.LittleEndian.PutUint32(s.Bytes(stack[1], 4), uint32(len(source)))
}

func (l *jsLoader) describeFailure(err error) string {
	if failed, ok := errors.AsType[*jsload.Error](err); ok {
		err = &jsError{failed.Code, failed.Message}
	}
	return l.failure(err)
}

// throw makes err the engine's exception.
func (l *jsLoader) throw(err error) uint64 {
	thrown, _ := l.apply(l.entry("importError"), l.value(l.describeFailure(err)))
	return l.raise(thrown)
}

// fileOf returns the path of the file that the engine knows by a name. Code that
// came from no file, as eval's does, imports as the main file would.
func (l *jsLoader) fileOf(name string) string {
	if address, err := url.Parse(name); err == nil && address.Scheme == "file" {
		return address.Path
	} else if path.IsAbs(name) {
		return name
	}
	return path.Join(jspack.AppPath, l.module().head.Entry)
}

func (l *jsLoader) name(importer, specifier string) (string, error) {
	if specifier == ownName {
		return importer, nil
	} else if l.linking.trying {
		l.linking.trying = false
		return "", errors.New("only its syntax was asked about")
	}
	key := [2]string{importer, specifier}
	wanted, declared := l.linking.pending[key]
	delete(l.linking.pending, key)
	wanted.All = wanted.All || !declared
	if content, ok := strings.CutPrefix(specifier, "data:"); ok {
		return l.nameData(content)
	}

	target, err := l.resolve(specifier, l.fileOf(importer), jsload.Import)
	var source []byte
	var outline *jsload.Outline
	if err == nil && target.Format == jsload.Script {
		if source, err = l.source(target.Path); err == nil {
			outline = jsload.Scan(source)
		}
	}
	isModule := target.Format == jsload.Module || outline != nil && outline.IsModule
	if err == nil && isModule && declared {
		err = l.checkSyntax(target.Path)
	}
	switch {
	case err != nil && declared:
		// The engine does not recover from a failure in the middle of a cycle, so the
		// import fails as it runs.
		return l.facade("mcprunGuest.fail("+asText(l.describeFailure(err))+")", "value", wanted.Names), nil
	case err != nil:
		return "", err
	case isModule:
		name := target.URL()
		l.linking.next = func() ([]byte, error) { return l.moduleSource(name, target.Path, source, outline) }
		return name, nil
	case outline != nil && (wanted.All || wanted.Namespace):
		wanted.Names = append(wanted.Names, l.exportsOf(target.Path, outline, map[string]bool{})...)
	case target.Format == jsload.Builtin && wanted.All:
		wanted.Names = append(wanted.Names, l.builtinExports(target.Path)...)
	}
	expression := "mcprunGuest.imported(" + asText(target.Path) + ")"
	if from := l.fileOf(importer); path.Ext(from) == ".ts" && !l.resolver.IsModuleScope(from) {
		// Such a file is written to be compiled to CommonJS, where a default import is this.
		return l.facade(expression, "value?.__esModule ? value.default : value", wanted.Names), nil
	}
	return l.facade(expression, "value", wanted.Names), nil
}

// nameData names the module in a data: URL.
func (l *jsLoader) nameData(content string) (string, error) {
	kind, text, _ := strings.Cut(content, ",")
	if mediaType, _, _ := strings.Cut(kind, ";"); mediaType != "text/javascript" && mediaType != "application/javascript" {
		return "", &jsError{"ERR_UNKNOWN_MODULE_FORMAT", fmt.Sprintf("Unknown module format: %.100s", mediaType)}
	}
	text, _, _ = strings.Cut(text, "#")
	text, err := url.PathUnescape(text)
	source := []byte(text)
	if err == nil && strings.HasSuffix(kind, ";base64") {
		source, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	}
	name := fmt.Sprintf("data:%.8x", sha256.Sum256([]byte(content)))
	l.linking.next = func() ([]byte, error) {
		source = jsload.Source(source)
		return l.moduleSource(name, l.fileOf(name), source, jsload.Scan(source))
	}
	return name, err
}

// moduleSource returns an ES module's code, and notes what its declarations want.
func (l *jsLoader) moduleSource(name, file string, source []byte, outline *jsload.Outline) (_ []byte, err error) {
	if outline == nil {
		if source, err = l.source(file); err != nil {
			return nil, err
		}
		outline = jsload.Scan(source)
	}
	if l.linking.pending == nil || len(l.linking.pending) > maxPending {
		l.linking.pending = map[[2]string]jsload.Reference{}
	}
	for _, r := range outline.References {
		if key := [2]string{name, strings.Clone(r.Specifier)}; r.Static {
			before := l.linking.pending[key]
			l.linking.pending[key] = jsload.Reference{Names: append(before.Names, r.Names...), All: before.All || r.All, Namespace: before.Namespace || r.Namespace}
		}
	}
	if bytes.Contains(source, []byte("import.meta")) {
		source = append(fmt.Appendf(nil, "mcprunGuest.describe(import.meta, %s, %s);", asText(name), asText(file)), source...)
	}
	return source, nil
}

// facade names a module whose named exports are properties of an expression's value.
func (l *jsLoader) facade(expression, byDefault string, names []string) string {
	slices.Sort(names)
	source := fmt.Appendf(nil, "const value = %s; export default %s;", expression, byDefault)
	for i, name := range slices.Compact(names) {
		if name != "default" {
			source = fmt.Appendf(source, "const $%d = mcprunGuest.pick(value, %s); export { $%[1]d as %[2]s };", i, asText(name))
		}
	}
	l.linking.next = func() ([]byte, error) { return source, nil }
	return fmt.Sprintf("mcprun:%.8x", sha256.Sum256(source))
}

// exportsOf returns the names that a CommonJS file exports, with those that it passes on.
func (l *jsLoader) exportsOf(file string, outline *jsload.Outline, seen map[string]bool) []string {
	names := outline.Exports
	for _, specifier := range outline.Reexports {
		if l.Ctx.Err() != nil || len(seen) >= maxReexports || len(names) > maxPending {
			break
		}
		if target, err := l.resolve(specifier, file, jsload.Require); err == nil && target.Format == jsload.Script && !seen[target.Path] {
			seen[target.Path] = true
			if source, err := l.source(target.Path); err == nil {
				names = append(names, l.exportsOf(target.Path, jsload.Scan(source), seen)...)
			}
		}
	}
	return names
}

// builtinExports asks the platform for the names in one of its modules.
func (l *jsLoader) builtinExports(name string) (names []string) {
	result, threw := l.apply(l.entry("builtinExports"), l.value(name))
	defer l.free(result)
	if !threw {
		_ = json.Unmarshal(l.text(result, sandbox.MaxRequestHead), &names) // without them, the default export is all
	}
	return names
}
