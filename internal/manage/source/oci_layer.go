package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/state/pack"
)

// moduleInTar returns the module in an image's layer, or nil if it has none or
// is not a tar. As hyper-mcp does, it prefers plugin.wasm to another *.wasm, then
// the shallower file, then the larger. Nothing is written to disk.
func moduleInTar(layer []byte) ([]byte, error) {
	var stream io.Reader = bytes.NewReader(layer)
	if unzipped, err := gzip.NewReader(bytes.NewReader(layer)); err == nil {
		stream = unzipped
	}
	limited := &io.LimitedReader{R: stream, N: pack.MaxSize}
	var module []byte
	var best []int64
	for archive, first := tar.NewReader(limited), true; ; first = false {
		header, err := archive.Next()
		if err == nil && header.Typeflag == tar.TypeReg && path.Ext(header.Name) == ".wasm" {
			if rank := moduleRank(header); best == nil || slices.Compare(rank, best) < 0 {
				best = rank
				module, err = pack.ReadAll(archive, header.Name, header.Size, pack.MaxModuleSize)
			}
		}
		switch {
		case limited.N <= 0:
			return nil, fmt.Errorf("a layer expands past the limit of %d MiB", pack.MaxSize>>20)
		case errors.Is(err, io.EOF), first && header == nil:
			return module, nil
		case err != nil:
			return nil, fmt.Errorf("a layer cannot be read: %w", err)
		}
	}
}

// moduleRank orders candidates, the lowest first.
func moduleRank(header *tar.Header) []int64 {
	name := path.Clean("/" + header.Name)
	rank := []int64{1, int64(strings.Count(name, "/")), -header.Size}
	if path.Base(name) == foreignModule {
		rank[0] = 0
	}
	return rank
}
