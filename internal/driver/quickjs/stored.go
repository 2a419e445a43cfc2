package quickjs

import (
	"crypto/sha256"
	"fmt"
	"sync"
	"weak"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jstune"
	"github.com/mcprun/mcprun/internal/engine/compile"
)

// A storedModule shares one copy of a module, which may be tens of megabytes,
// among a plugin's instances, and holds it no longer than they do. A server that
// resumes from an image seldom needs it at all.
type storedModule struct {
	read func() ([]byte, error)

	mu       sync.Mutex
	wasm     weak.Pointer[[]byte]
	unpacked weak.Pointer[unpacked]
}

type unpacked struct {
	*jspack.Module
	head *jspack.Head
}

func (m *storedModule) bytes() ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.load()
}

func (m *storedModule) load() ([]byte, error) {
	if wasm := m.wasm.Value(); wasm != nil {
		return *wasm, nil
	}
	wasm, err := m.read()
	if err == nil {
		m.wasm = weak.Make(&wasm)
	}
	return wasm, err
}

func (m *storedModule) unpack() (*unpacked, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if u := m.unpacked.Value(); u != nil {
		return u, nil
	}
	wasm, err := m.load()
	if err != nil {
		return nil, err
	}
	u := new(unpacked)
	if u.Module, err = jspack.Open(wasm); err != nil {
		return nil, err
	}
	if u.head, err = u.Head(); err != nil {
		return nil, err
	}
	m.unpacked = weak.Make(u)
	return u, nil
}

func extractEngine(source compile.Source) (compile.Source, error) {
	wasm, err := source.Read()
	if err == nil {
		wasm, err = jspack.Engine(wasm)
	}
	digest := fmt.Sprintf("%x tuned %s", sha256.Sum256(wasm), jstune.Version)
	return compile.Source{Digest: digest, Read: func() ([]byte, error) { return jstune.Tune(wasm), nil }}, err
}
