package main

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/mcprun/mcprun/internal/bundled/reloop"
	"github.com/mcprun/mcprun/internal/bundled/sources"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

func (g generator) buildPlugin(name string) (map[string][]byte, error) {
	dir := filepath.Join(g.root, "plugins", name)
	text, err := os.ReadFile(filepath.Join(dir, manifest.FileName))
	if err != nil {
		return nil, err
	}
	m, err := manifest.Parse(text)
	if err != nil {
		return nil, err
	}
	wasm, err := compile(dir)
	if err != nil {
		return nil, err
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(wasm))
	r := runtime.New(runtime.Options{CacheDir: g.cache})
	defer r.Close()
	module := runtime.Module{Digest: digest, Read: func() ([]byte, error) { return wasm, nil }}
	catalog, err := r.Plugin(runtime.Spec{Manifest: m, Module: module}).Catalog(context.Background())
	if err != nil {
		return nil, err
	}
	level := zstd.SpeedBestCompression
	if !strings.HasSuffix(filepath.ToSlash(g.out), sources.Builds) {
		level = zstd.SpeedFastest // a test's build is not kept
	}
	enc, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return map[string][]byte{
		manifest.FileName: text,
		"catalog.json":    catalog.Encode(),
		"module.sha256":   []byte(digest + "\n"),
		"plugin.wasm.zst": enc.EncodeAll(wasm, nil),
	}, nil
}

// compile builds a Go plugin with nothing of this machine in it.
func compile(dir string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "mcprun-generate")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	out := filepath.Join(scratch, "plugin.wasm")
	cmd := exec.Command("go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", out, ".")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOFLAGS=-mod=readonly", "GOWORK=off", "GOWASM=", "GOEXPERIMENT=")
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go build: %w\n%s", err, output)
	}
	wasm, err := os.ReadFile(out)
	if err != nil {
		return nil, err
	}
	return reloop.Rewrite(wasm)
}

func (g generator) archiveSource(name string) (map[string][]byte, error) {
	files, err := sources.Files(g.root, name)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(g.root, file))
		if err != nil {
			return nil, err
		}
		entry, err := w.Create(strings.TrimPrefix(file, name+"/"))
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(data); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return map[string][]byte{"source.zip": archive.Bytes()}, err
}
