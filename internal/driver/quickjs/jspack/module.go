package jspack

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// The files of the archive.
const (
	// PlatformFile is the script that provides Node's and the web's APIs.
	PlatformFile = "mcprun-platform.js"
	// BundleFile is the server with its dependencies, as one script.
	BundleFile = "mcprun-bundle.js"
	// LinesFile is an encoded [Lines].
	LinesFile = "lines.json"
	// NoticesFile holds the licences of what was bundled.
	NoticesFile = "NOTICES"
	// AppFolder holds the files that the server finds at AppPath.
	AppFolder = "app"
)

// AppPath is where a server believes that it is installed.
const AppPath = "/.mcprun/app"

const (
	// sectionPrefix and format name the custom section. The format covers the
	// archive's layout and the host operations that its platform expects.
	sectionPrefix = "mcprun.js.v"
	format        = "1"

	// MaxFileSize bounds one file of the archive. The largest servers on npm
	// bundle to a quarter of it.
	MaxFileSize = 64 << 20
	// maxFiles bounds the index that the host keeps for the archive.
	maxFiles = 20_000

	wasmHeader = "\x00asm\x01\x00\x00\x00"
)

// A Module is an opened "quickjs" module.
type Module struct {
	// Engine is the WebAssembly to compile.
	Engine []byte
	// Files is the archive.
	Files fs.FS
}

// Join returns the module of an engine and files. Equal inputs give equal bytes.
func Join(engine []byte, files map[string][]byte) ([]byte, error) {
	section := binary.AppendUvarint(nil, uint64(len(sectionPrefix+format)))
	section = append(section, sectionPrefix+format...)
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if len(files[name]) > MaxFileSize {
			return nil, errTooLarge(name)
		}
		f, err := w.Create(name)
		if err == nil {
			_, err = f.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	start := binary.AppendUvarint([]byte{0}, uint64(len(section)+archive.Len()))
	return slices.Concat(engine, start, section, archive.Bytes()), nil
}

// Open splits a module. The result refers to wasm.
func Open(wasm []byte) (*Module, error) {
	rest, ok := bytes.CutPrefix(wasm, []byte(wasmHeader))
	for ok && len(rest) > 0 {
		engine, id := wasm[:len(wasm)-len(rest)], rest[0]
		var body []byte
		if body, rest, ok = cutVector(rest[1:]); !ok || id != 0 || len(rest) > 0 {
			continue
		}
		name, archive, _ := cutVector(body)
		if version, ours := strings.CutPrefix(string(name), sectionPrefix); ours {
			return open(engine, version, archive)
		}
	}
	return nil, errors.New(`the module holds no JavaScript, which abi = "quickjs" needs: make it with mcprun build`)
}

func cutVector(data []byte) (vector, rest []byte, ok bool) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil, false
	}
	return data[n:][:size], data[n:][size:], true
}

func open(engine []byte, version string, archive []byte) (*Module, error) {
	if version != format {
		return nil, fmt.Errorf("the module's JavaScript has format %.10q, and this mcprun reads format %s: update mcprun", version, format)
	}
	// Counting entries first keeps the reader from indexing millions of them.
	if bytes.Count(archive, []byte("PK\x01\x02")) > maxFiles {
		return nil, fmt.Errorf("the module holds more than %d files", maxFiles)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, fmt.Errorf("the module's JavaScript is damaged (%w): build or install it again", err)
	}
	for _, f := range files.File {
		if len(f.Name) > maxNameLength {
			return nil, fmt.Errorf("the module holds a file whose name is longer than %d bytes", maxNameLength)
		}
	}
	return &Module{Engine: engine, Files: files}, nil
}

// maxNameLength bounds the folders that one name implies, each of which is indexed.
const maxNameLength = 255

// Read returns one file of the archive.
func (m *Module) Read(name string) ([]byte, error) {
	f, err := m.Files.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if size := info.Size(); size < 0 || size > MaxFileSize {
		return nil, errTooLarge(name)
	}
	return io.ReadAll(f) // the reader refuses to go past the declared size
}

func errTooLarge(name string) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxFileSize>>20)
}
