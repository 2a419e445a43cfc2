package pack

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/mcprun/mcprun/manifest"
)

// The files that have a fixed name in every package.
const (
	ManifestFile  = manifest.FileName
	CatalogFile   = "catalog.json"
	PublisherFile = "publisher.pub"
	SumsFile      = "SHA256SUMS"
	SignatureFile = "SHA256SUMS.minisig"
)

// Extension ends a package's file name.
const Extension = ".mcprun"

const (
	// MaxSize bounds a package, packed or unpacked. It admits an interpreter with
	// its standard library, with room to spare.
	MaxSize = 256 << 20
	// MaxModuleSize admits four times the largest interpreter that we know.
	MaxModuleSize = 128 << 20
	// maxCatalogSize is twice the largest message that a client is sent.
	maxCatalogSize = 16 << 20
	// maxFiles is ten times the files of Python's standard library.
	maxFiles = 20_000
	// maxNameLength leaves room for the home's path within macOS's 1024 bytes.
	maxNameLength = 512
)

// Files maps slash-separated paths to contents.
type Files map[string][]byte

// A Package is a plugin's files, held in memory so that what was checked is
// what gets installed.
type Package struct {
	Manifest *manifest.Manifest
	// Catalog is nil until SetCatalog, if the files came without one.
	Catalog *manifest.Catalog
	// Files holds every file but SHA256SUMS and its signature.
	Files Files
	// Publisher is the key that signed the package, or "" if it is unsigned.
	Publisher Key
	// Signature is the contents of SHA256SUMS.minisig, if the package is signed.
	Signature []byte

	sums []byte
}

// New returns the unsigned package of files: plugin.toml, the module that it
// names, any assets, and catalog.json if the catalog is known.
func New(files Files) (*Package, error) {
	for _, name := range []string{PublisherFile, SumsFile, SignatureFile} {
		if _, taken := files[name]; taken {
			return nil, fmt.Errorf("a plugin cannot have a file of its own named %s", name)
		}
	}
	if err := checkNames(slices.Sorted(maps.Keys(files))); err != nil {
		return nil, err
	}
	return parse(files)
}

func parse(files Files) (_ *Package, err error) {
	p := &Package{Files: files}
	data, ok := files[ManifestFile]
	if !ok {
		return nil, errMissing(ManifestFile)
	}
	if p.Manifest, err = manifest.Parse(data); err != nil {
		return nil, err
	}
	if process := p.Manifest.Process; len(process.Mounts) > 0 || process.Unconfined {
		return nil, fmt.Errorf("%s has mounts or unconfined under [process], which no package may: only the user gives those, by installing from PyPI, npm or a program of their own", ManifestFile)
	}
	module := p.Manifest.Module
	if _, ok := files[module]; module != "" && !ok {
		return nil, errMissing(module)
	}
	total := 0
	for name, data := range files {
		limit := sizeLimit(name)
		if name == module {
			limit = MaxModuleSize
		}
		if int64(len(data)) > limit {
			return nil, errTooLarge(name, limit)
		}
		total += len(data)
	}
	if total > MaxSize {
		return nil, errTooLarge("the package", MaxSize)
	}
	if data, ok := files[CatalogFile]; ok {
		if p.Catalog, err = manifest.ParseCatalog(data); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Module returns the WebAssembly module, or nil for a plugin that has none.
func (p *Package) Module() []byte { return p.Files[p.Manifest.Module] }

// SetCatalog records the catalog of a package that is not yet signed.
func (p *Package) SetCatalog(c *manifest.Catalog) error {
	data := c.Encode()
	if len(data) > maxCatalogSize {
		return errTooLarge("the plugin's catalog", maxCatalogSize)
	}
	// What is shown for consent must be what will be loaded.
	parsed, err := manifest.ParseCatalog(data)
	if err != nil {
		return err
	}
	p.Catalog, p.Files[CatalogFile], p.sums = parsed, data, nil
	return nil
}

// Sums returns the contents of SHA256SUMS.
func (p *Package) Sums() []byte {
	if p.sums == nil {
		sums := make(Sums, len(p.Files))
		for name, data := range p.Files {
			sums[name] = Sum(data)
		}
		p.sums = sums.Encode()
	}
	return p.sums
}

// Digest returns the package's digest.
func (p *Package) Digest() string { return Digest(p.Sums()) }

// FileName returns the usual name of the package's file.
func (p *Package) FileName() string {
	return p.Manifest.Name + "-" + p.Manifest.Version + Extension
}

// Sign makes key's owner the package's publisher.
func (p *Package) Sign(key *SecretKey) {
	p.Publisher = key.Public()
	p.Files[PublisherFile], p.sums = p.Publisher.File(), nil
	p.Signature = key.sign(p.Sums(), p.FileName())
}

// All returns every file of the package, SHA256SUMS and the signature included.
func (p *Package) All() Files {
	all := maps.Clone(p.Files)
	all[SumsFile] = p.Sums()
	if p.Signature != nil {
		all[SignatureFile] = p.Signature
	}
	return all
}

func sizeLimit(name string) int64 {
	switch name {
	case ManifestFile:
		return manifest.MaxSize
	case CatalogFile, SumsFile:
		return maxCatalogSize
	case PublisherFile, SignatureFile:
		return maxKeyFile
	}
	return MaxSize
}

// ReadFile reads a file of at most limit bytes.
func ReadFile(name string, limit int64) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return ReadAll(f, name, info.Size(), limit)
}

// ReadAll reads at most limit bytes from r, which is called name in errors. If
// its size is known to be larger, it reads nothing.
func ReadAll(r io.Reader, name string, size, limit int64) ([]byte, error) {
	if size > limit {
		return nil, errTooLarge(name, limit)
	}
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, errTooLarge(name, limit)
	}
	return data, err
}

func errTooLarge(what string, limit int64) error {
	if limit < 1<<20 {
		return fmt.Errorf("%s is too large: the limit is %d KiB", what, limit>>10)
	}
	return fmt.Errorf("%s is too large: the limit is %d MiB", what, limit>>20)
}

func errMissing(name string) error { return fmt.Errorf("%s is missing from the package", name) }
