package jspack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
)

// The files of the archive.
const (
	// PlatformFile is the script that provides Node's and the web's APIs.
	PlatformFile = "mcprun-platform.js"
	// HeadFile is an encoded [Head].
	HeadFile = "head.json"
	// LinesFolder holds, for each file of AppFolder that was translated, a JSON
	// list of the source's line for each of its own.
	LinesFolder = "lines"
	// BundleFile is the server with its dependencies as one script, in format 1.
	BundleFile = "mcprun-bundle.js"
	// LinesFile says where the lines of BundleFile came from.
	LinesFile = "lines.json"
	// NoticesFile holds the licences of what was bundled.
	NoticesFile = "NOTICES"
	// AppFolder holds the files that the server finds at AppPath.
	AppFolder = "app"
)

// AppPath is where a server believes that it is installed.
const AppPath = "/.mcprun/app"

const (
	// sectionPrefix and a format name the custom section. The format covers the
	// archive's layout and the host operations that its platform expects.
	sectionPrefix = "mcprun.js.v"
	bundleFormat  = "1"
	treeFormat    = "2"

	// MaxFileSize bounds one file of the archive, which is held whole while it is open.
	MaxFileSize = 64 << 20
	// MaxFiles bounds the index that the host keeps for the archive, at some 300
	// bytes a file. The largest servers on npm have a sixth as many.
	MaxFiles = 100_000
	// MaxNameLength is twice the longest path in such a server.
	MaxNameLength = 512

	wasmHeader = "\x00asm\x01\x00\x00\x00"
)

// A Module is an opened "quickjs" module. It is safe for concurrent use.
type Module struct {
	// Engine is the WebAssembly to compile.
	Engine []byte
	// Bundled is set for format 1, in which the server is one script, BundleFile.
	Bundled bool
	// files is sorted by name, which is all the index that folders need.
	files []*zip.File
}

// Join returns the module of an engine and files, in format 1 if one of them is
// BundleFile. Equal inputs give equal bytes.
func Join(engine []byte, files map[string][]byte) ([]byte, error) {
	name := sectionPrefix + treeFormat
	if _, ok := files[BundleFile]; ok {
		name = sectionPrefix + bundleFormat
	}
	archive, err := compress(files)
	section := append(binary.AppendUvarint(nil, uint64(len(name))), name...)
	start := binary.AppendUvarint([]byte{0}, uint64(len(section)+len(archive)))
	return slices.Concat(engine, start, section, archive), err
}

func compress(files map[string][]byte) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	deflater, _ := flate.NewWriter(nil, flate.DefaultCompression) // the level is valid
	w.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) {
		deflater.Reset(to)
		return deflater, nil
	})
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if len(files[name]) > MaxFileSize {
			return nil, errTooLarge(name, MaxFileSize)
		}
		f, err := w.Create(name)
		if err == nil {
			_, err = f.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}

// Engine returns the WebAssembly of a module, without reading its archive.
func Engine(wasm []byte) ([]byte, error) {
	engine, _, _, err := split(wasm)
	return engine, err
}

func split(wasm []byte) (engine []byte, format string, archive []byte, err error) {
	rest, ok := bytes.CutPrefix(wasm, []byte(wasmHeader))
	for ok && len(rest) > 0 {
		engine, id := wasm[:len(wasm)-len(rest)], rest[0]
		var body []byte
		if body, rest, ok = cutVector(rest[1:]); !ok || id != 0 || len(rest) > 0 {
			continue
		}
		name, archive, _ := cutVector(body)
		if format, ours := strings.CutPrefix(string(name), sectionPrefix); ours {
			if format != bundleFormat && format != treeFormat {
				err = fmt.Errorf("the module's JavaScript has format %.10q, and this mcprun reads formats up to %s: update mcprun", format, treeFormat)
			}
			return engine, format, archive, err
		}
	}
	return nil, "", nil, errors.New(`the module holds no JavaScript, which abi = "quickjs" needs: make it with mcprun build`)
}

func cutVector(data []byte) (vector, rest []byte, ok bool) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil, false
	}
	return data[n:][:size], data[n:][size:], true
}

// Open splits a module. The result refers to wasm.
func Open(wasm []byte) (*Module, error) {
	engine, format, archive, err := split(wasm)
	if err != nil {
		return nil, err
	}
	// Counting entries first keeps the reader from indexing millions of them.
	if bytes.Count(archive, []byte("PK\x01\x02")) > MaxFiles {
		return nil, fmt.Errorf("the module holds more than %d files", MaxFiles)
	}
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, fmt.Errorf("the module's JavaScript is damaged (%w): build or install it again", err)
	}
	for _, f := range reader.File {
		if len(f.Name) > MaxNameLength {
			return nil, fmt.Errorf("the module holds a file whose name is longer than %d bytes", MaxNameLength)
		}
	}
	files := slices.SortedFunc(slices.Values(reader.File), func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	return &Module{Engine: engine, Bundled: format == bundleFormat, files: files}, nil
}
