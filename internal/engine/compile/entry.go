package compile

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/tetratelabs/wazero"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

// An entry is the folder that holds one compiled module:
//
//	index        JSON and its checksum: the module's interface, and the other files' checksums
//	module.wasm  the module's outline, without its functions' bodies or its data
//	image        that data
//	wazero-*/*   the native code of the whole module, filed under the outline's key; and the kernel's
//
// wazero decodes, validates and hashes a module before it looks in its cache,
// which takes longer than loading the code. Given the outline it does that in
// a fraction of the time, finds the real code, and keeps no bodies in memory.
type entry string

const (
	// entryFormat is part of an entry's name, so versions never meet each other's entries.
	entryFormat = 3

	indexFile   = "index"
	moduleFile  = "module.wasm"
	imageFile   = "image"
	codeFiles   = "wazero-*/*"
	entryPrefix = "code-"
	draftPrefix = "draft-"
	lockSuffix  = ".lock"
)

type index struct {
	Format    int               `json:"format"`
	Interface admit.Interface   `json:"interface"`
	Module    uint32            `json:"module"`
	Image     uint32            `json:"image"`
	Code      map[string]uint32 `json:"code"`
}

var errDamaged = errors.New("the cache entry is damaged")

func (c Compiler) entryFor(source Source) (entry, bool) {
	if c.Dir == "" || source.Digest == "" {
		return "", false
	}
	if source.part || source.Split != nil {
		source.Digest = fmt.Sprintln(source.Digest, source.part, assemblyFormat, admit.PartVersion)
	}
	key := sha256.Sum256(fmt.Appendln(nil, entryFormat, source.Digest, admit.Version, engineVersions(), runtime.GOOS, runtime.GOARCH))
	return entry(filepath.Join(c.Dir, fmt.Sprintf("%s%.16x", entryPrefix, key))), true
}

// engineVersions names the libraries whose code an entry holds.
func engineVersions() (versions []string) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "github.com/tetratelabs/wazero" || module.Path == "github.com/extism/go-sdk" {
				versions = append(versions, module.Version)
			}
		}
	}
	return versions
}

func (e entry) path(name string) string { return filepath.Join(string(e), name) }

func (e entry) exists() bool {
	_, err := os.Stat(e.path(indexFile))
	return err == nil
}

// lock waits until no other process or goroutine is building the entry.
func (e entry) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(string(e)), 0o700); err != nil {
		return nil, err
	}
	// A holder that outlasts the limit on compiling has been suspended.
	ctx, cancel := context.WithTimeout(ctx, maxCompileTime)
	defer cancel()
	lock := flock.New(string(e) + lockSuffix)
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { lock.Close() }, nil
}

// code lists the files that wazero has put in the entry, sorted.
func (e entry) code() []string {
	names, _ := fs.Glob(os.DirFS(string(e)), codeFiles) // the pattern is well formed
	return names
}

func (e entry) compile(ctx context.Context, wasm []byte, module *admit.Interface, link Linker) (*Code, error) {
	engine, err := wazero.NewCompilationCacheWithDir(string(e))
	if err != nil {
		return nil, storageError(err)
	}
	return compileWith(ctx, wazero.NewRuntimeConfig(), engine, wasm, module, link)
}

func (e entry) load(ctx context.Context, link Linker) (*Code, error) {
	idx, err := e.readIndex()
	if err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(e.path(moduleFile))
	if err != nil || checksum(wasm) != idx.Module {
		return nil, errDamaged
	}
	image, err := os.ReadFile(e.path(imageFile))
	if err != nil || checksum(image) != idx.Image {
		return nil, errDamaged
	}
	before := map[string]fs.FileInfo{}
	for name, want := range idx.Code {
		sum, info, err := checksumFile(e.path(name))
		if err != nil || sum != want {
			return nil, errDamaged
		}
		before[name] = info
	}
	if !e.holdsOnly(before) {
		return nil, errDamaged
	}
	code, err := e.compile(ctx, wasm, &idx.Interface, link)
	if err != nil {
		return nil, err
	}
	// If wazero did not find the code (its key includes the CPU's features), it
	// has compiled the outline and written that.
	if !e.holdsOnly(before) {
		code.Close(ctx)
		return nil, errDamaged
	}
	code.Image = image
	e.markUsed()
	return code, nil
}

// holdsOnly reports whether the entry's code is in these very files.
func (e entry) holdsOnly(files map[string]fs.FileInfo) bool {
	for name, before := range files {
		now, err := os.Stat(e.path(name))
		if err != nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime()) {
			return false
		}
	}
	return slices.Equal(e.code(), slices.Sorted(maps.Keys(files)))
}

func (e entry) readIndex() (*index, error) {
	data, err := os.ReadFile(e.path(indexFile))
	if err != nil {
		return nil, err
	}
	body := len(data) - crc32.Size
	if body < 0 || checksum(data[:body]) != binary.BigEndian.Uint32(data[body:]) {
		return nil, errDamaged
	}
	var idx index
	return &idx, json.Unmarshal(data[:body], &idx)
}

// write admits and compiles wasm into an empty entry.
func (e entry) write(ctx context.Context, wasm []byte, part bool) error {
	pass, mark := admit.Admit, []byte(nil)
	if part {
		pass, mark = admit.AdmitPart, partMark(wasm)
	}
	admitted, err := pass(wasm)
	if err != nil {
		return err
	}
	wasm, image, err := e.writeCode(ctx, admitted, mark)
	if err == nil && !part {
		err = e.store(ctx, wasm, withKernel)
	}
	if err != nil {
		return err
	}
	return e.seal(admitted.Interface, wasm, image)
}

// seal completes an entry that has its code.
func (e entry) seal(module admit.Interface, wasm []byte, image admit.Image) (err error) {
	idx := index{Format: entryFormat, Interface: module, Code: map[string]uint32{}}
	idx.Module, idx.Image = checksum(wasm), checksum(image)
	for _, name := range e.code() {
		if idx.Code[name], _, err = checksumFile(e.path(name)); err != nil {
			return storageError(err)
		}
	}
	return storageError(errors.Join(
		os.WriteFile(e.path(moduleFile), wasm, 0o600),
		os.WriteFile(e.path(imageFile), image, 0o600),
		e.writeIndex(&idx),
	))
}

func (e entry) writeIndex(idx *index) error {
	data, err := json.Marshal(idx)
	if err != nil {
		return err
	}
	return os.WriteFile(e.path(indexFile), binary.BigEndian.AppendUint32(data, checksum(data)), 0o600)
}

// writeCode stores the module's native code, and returns the module that finds
// it, which ends in mark.
func (e entry) writeCode(ctx context.Context, admitted *admit.Module, mark []byte) ([]byte, admit.Image, error) {
	if err := e.store(ctx, admitted.Wasm, alone); err != nil {
		return nil, nil, err
	}
	whole := e.code()
	outline, image := admitted.Outline()
	outline = append(outline, mark...)
	if err := e.store(ctx, outline, alone); err != nil {
		return nil, nil, err
	}
	for _, name := range e.code() {
		if len(whole) == 1 && name != whole[0] {
			return outline, image, storageError(os.Rename(e.path(whole[0]), e.path(name)))
		}
	}
	return admitted.Wasm, nil, nil // wazero has no compiler for this platform, and interprets
}

// store has wazero compile wasm into the entry.
func (e entry) store(ctx context.Context, wasm []byte, link Linker) error {
	code, err := e.compile(ctx, wasm, new(admit.Interface), link)
	if err == nil {
		return code.Close(ctx)
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return storageError(err)
	}
	return invalid(err)
}
