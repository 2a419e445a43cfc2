package compile

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

// Each core module of a component has an entry of its own, under the digest of
// its bytes, so an interpreter is compiled once for all components that embed
// it. The component's entry links to their code, since wazero reads one folder,
// and has in place of a module all else that loading needs:
//
//	the note, then each part's interface, outline and image; each after its length
const assemblyFormat = 1

// An Assembly is a component, taken apart.
type Assembly struct {
	// Modules are admitted as parts, and compiled.
	Modules [][]byte
	// Glue are modules of the host's own making, which the Linker compiles too.
	Glue [][]byte
	// Note is kept for the Linker.
	Note []byte
}

// A Part is one of an Assembly's Modules, for a Linker to compile.
type Part struct {
	admit.Interface
	Wasm  []byte
	Image admit.Image
}

// Unpack returns the note and the parts that the Linker of a component was given.
func Unpack(packed []byte) (note []byte, parts []Part, err error) {
	var fields [][]byte
	for len(packed) > 0 {
		size, n := binary.Uvarint(packed)
		if n <= 0 || size > uint64(len(packed)-n) {
			return nil, nil, errDamaged
		}
		fields, packed = append(fields, packed[n:][:size]), packed[n:][size:]
	}
	if len(fields)%3 != 1 {
		return nil, nil, errDamaged
	}
	for rest := fields[1:]; len(rest) > 0; rest = rest[3:] {
		part := Part{Wasm: rest[1], Image: rest[2]}
		if err := json.Unmarshal(rest[0], &part.Interface); err != nil {
			return nil, nil, err
		}
		parts = append(parts, part)
	}
	return fields[0], parts, nil
}

// pack is the reverse of Unpack, for the parts that prepare makes.
func (a *Assembly) pack(prepare func(wasm []byte) (Part, error)) ([]byte, error) {
	var packed []byte
	add := func(field []byte) { packed = append(binary.AppendUvarint(packed, uint64(len(field))), field...) }
	add(a.Note)
	for i, wasm := range a.Modules {
		part, err := prepare(wasm)
		if err != nil {
			return nil, fmt.Errorf("in core module %d of the component: %w", i, err)
		}
		sizes, _ := json.Marshal(part.Interface) // it has only numbers
		add(sizes)
		add(part.Wasm)
		add(part.Image)
	}
	return packed, nil
}

// admitAll is what stands for a component's admitted module where there is no cache.
func admitAll(source Source, wasm []byte) (*admit.Module, error) {
	assembly, err := source.Split(wasm)
	if err != nil {
		return nil, err
	}
	packed, err := assembly.pack(func(wasm []byte) (Part, error) {
		admitted, err := admit.AdmitPart(wasm)
		if err != nil {
			return Part{}, err
		}
		return Part{Interface: admitted.Interface, Wasm: admitted.Wasm}, nil
	})
	return &admit.Module{Wasm: packed}, err
}

var errAssemblyTime = fmt.Errorf("compiling the component took longer than the limit of %v; build a smaller or optimised one", maxCompileTime)

// assemble fills an empty folder with a component's entry.
func (c Compiler) assemble(ctx context.Context, source Source, wasm []byte, draft entry) error {
	assembly, err := source.Split(wasm)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxCompileTime, errAssemblyTime)
	defer cancel()
	packed, err := assembly.pack(func(wasm []byte) (Part, error) { return c.addPart(ctx, wasm, draft) })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return err
	}
	for _, glue := range assembly.Glue {
		if err := draft.store(ctx, glue, alone); err != nil {
			return err
		}
	}
	return draft.seal(admit.Interface{}, packed, nil)
}

// addPart puts a core module's code in draft, compiling it unless it has a sound entry.
func (c Compiler) addPart(ctx context.Context, wasm []byte, draft entry) (Part, error) {
	digest := sha256.Sum256(wasm)
	source := Source{Digest: hex.EncodeToString(digest[:]), Read: func() ([]byte, error) { return wasm, nil }, part: true}
	cached, _ := c.entryFor(source)
	unlock, err := cached.lock(ctx)
	if err != nil {
		return Part{}, storageError(err)
	}
	defer unlock()
	var outline []byte
	code, err := c.rebuild(ctx, source, cached, func(ctx context.Context, config wazero.RuntimeConfig, wasm []byte, module *admit.Interface) (api.Closer, error) {
		outline = wasm
		return alone(ctx, config, wasm, module)
	})
	if err != nil {
		return Part{}, err
	}
	defer code.Close(ctx)
	for _, name := range cached.code() {
		if err := linkFile(cached.path(name), draft.path(name)); err != nil {
			return Part{}, storageError(err)
		}
	}
	return Part{code.Interface, outline, code.Image}, nil
}

// linkFile makes a hard link or, on a file system that has none, a copy.
func linkFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}

// partMark is a custom section that tells a part's outline from any other. Two
// parts that differ only in their code would else be filed under one key.
func partMark(wasm []byte) []byte {
	digest := sha256.Sum256(wasm)
	return append([]byte{0, 1 + 4 + sha256.Size, 4, 'p', 'a', 'r', 't'}, digest[:]...)
}
