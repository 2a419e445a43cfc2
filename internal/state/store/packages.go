package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/state/pack"
)

func (s *Store) packagesDir() string { return filepath.Join(s.home, "packages") }

// packageDir returns where a package is unpacked. The folder is named after its
// contents, so it never changes, and records can share it.
func (s *Store) packageDir(digest string) string {
	if digest == "" {
		return ""
	}
	return filepath.Join(s.packagesDir(), strings.TrimPrefix(digest, "sha256:"))
}

func isDigest(digest string) bool {
	hex, ok := strings.CutPrefix(digest, "sha256:")
	return ok && len(hex) == 64 && strings.Trim(hex, "0123456789abcdef") == ""
}

// A storedPackage is an unpacked package whose SHA256SUMS is the accepted one.
type storedPackage struct {
	dir  string
	sums pack.Sums
}

func (s *Store) openPackage(r *Record) (*storedPackage, error) {
	p := &storedPackage{dir: s.packageDir(r.Digest)}
	sums, err := os.ReadFile(p.path(pack.SumsFile))
	if err != nil {
		return nil, err
	}
	if pack.Digest(sums) != r.Digest {
		return nil, fmt.Errorf("%s was changed: it does not match the digest that was accepted", pack.SumsFile)
	}
	if r.Publisher.IsMinisign() {
		signature, err := os.ReadFile(p.path(pack.SignatureFile))
		if err != nil {
			return nil, err
		}
		if r.Verified != r.verification(signature) {
			if err := r.Publisher.Verify(sums, signature); err != nil {
				return nil, err
			}
		}
	}
	p.sums, err = pack.ParseSums(sums)
	return p, err
}

// verification names all that a check of the signature depends on. The check
// takes as long as the rest of loading, and the same bytes get the same answer.
func (r *Record) verification(signature []byte) string {
	return shortHash(string(r.Publisher) + "\n" + r.Digest + "\n" + string(signature))
}

func (p *storedPackage) path(name string) string {
	return filepath.Join(p.dir, filepath.FromSlash(name))
}

func (p *storedPackage) read(name string) ([]byte, error) {
	data, err := os.ReadFile(p.path(name))
	if err != nil {
		return nil, err
	}
	if err := p.sums.Check(name, data); err != nil {
		return nil, err
	}
	return data, nil
}

// checkFolder checks that dir holds the files listed for it, and no others.
func (p *storedPackage) checkFolder(dir string) error {
	for name := range p.sums {
		if dir == "." || strings.HasPrefix(name, dir+"/") {
			if _, err := p.read(name); err != nil {
				return err
			}
		}
	}
	return fs.WalkDir(os.DirFS(p.dir), dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == pack.SumsFile || name == pack.SignatureFile {
			return err
		}
		if _, listed := p.sums[name]; !listed {
			return p.sums.Check(name, nil)
		}
		return nil
	})
}

// Verify checks every file of the package that r names.
func (s *Store) Verify(r *Record) error {
	if r.Bundled {
		return nil
	}
	return r.errDamaged(errors.Join(s.verify(r), s.VerifyProgram(r.Program)))
}

func (s *Store) verify(r *Record) error {
	p, err := s.openPackage(r)
	if err != nil {
		return err
	}
	return p.checkFolder(".")
}

// Package reads an installed plugin's files back, checked, without a signature.
func (s *Store) Package(r *Record) (*pack.Package, error) {
	p, err := s.openPackage(r)
	if err != nil {
		return nil, err
	}
	files := pack.Files{}
	for name := range p.sums {
		if files[name], err = p.read(name); err != nil {
			return nil, err
		}
	}
	return pack.New(files)
}

// Unpack writes pkg's files into dir, which must be empty.
func Unpack(pkg *pack.Package, dir string) error {
	folders := map[string]bool{".": true}
	if assets := pkg.Manifest.Assets; assets != "" {
		folders[assets] = true // even if it has no files
	}
	files := pkg.All()
	for name := range files {
		if !filepath.IsLocal(filepath.FromSlash(name)) {
			return fmt.Errorf("this system cannot store a file named %s", name)
		}
		folders[path.Dir(name)] = true
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for folder := range folders {
		if err := root.MkdirAll(filepath.FromSlash(folder), dirMode); err != nil {
			return err
		}
	}
	for name, data := range files {
		if err := atomicfile.Create(filepath.Join(dir, filepath.FromSlash(name)), data, fileMode); err != nil {
			return err
		}
	}
	for folder := range folders {
		atomicfile.SyncDir(filepath.Join(dir, filepath.FromSlash(folder)))
	}
	return nil
}

// putPackage makes sure that pkg, which r names, is stored whole. The caller
// holds the lock.
func (s *Store) putPackage(r *Record, pkg *pack.Package) error {
	dir := s.packageDir(r.Digest)
	if s.verify(r) != nil {
		if err := os.MkdirAll(s.packagesDir(), dirMode); err != nil {
			return err
		}
		staging, err := os.MkdirTemp(s.packagesDir(), ".new-")
		if err != nil {
			return err
		}
		if err := Unpack(pkg, staging); err != nil {
			return errors.Join(err, os.RemoveAll(staging))
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := atomicfile.Rename(staging, dir); err != nil {
			return err
		}
		atomicfile.SyncDir(s.packagesDir())
	}
	if pkg.Publisher.IsMinisign() {
		if err := pkg.Publisher.Verify(pkg.Sums(), pkg.Signature); err != nil {
			return err
		}
		r.Verified = r.verification(pkg.Signature)
	}
	if module := pkg.Manifest.Module; module != "" {
		info, err := os.Stat(filepath.Join(dir, filepath.FromSlash(module)))
		if err != nil {
			return err
		}
		r.ModuleTime = info.ModTime().UnixNano()
	}
	return nil
}

// sweep removes the packages that no record needs, and what a killed install
// left. The caller holds the lock. If any record cannot be read, it is not known
// what is needed, and everything stays.
func (s *Store) sweep() {
	projects, err := os.ReadDir(filepath.Join(s.home, "projects"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return
	}
	stores := []*Store{s.User()}
	for _, project := range projects {
		if !project.Type().IsRegular() { // such as the Finder's .DS_Store
			stores = append(stores, &Store{home: s.home, scope: filepath.Join(s.home, "projects", project.Name())})
		}
	}
	needed := map[string]bool{}
	for _, scope := range stores {
		names, err := scope.Names()
		if err != nil {
			return
		}
		for _, name := range names {
			r, err := scope.Record(name)
			if err != nil {
				return
			}
			needed[s.packageDir(r.Digest)], needed[s.ProgramDir(r.Program)] = true, true
			if r.Previous != nil {
				needed[s.packageDir(r.Previous.Digest)], needed[s.ProgramDir(r.Previous.Program)] = true, true
			}
		}
	}
	s.sweepPrograms(needed)
	entries, _ := os.ReadDir(s.packagesDir())
	for _, entry := range entries {
		if dir := filepath.Join(s.packagesDir(), entry.Name()); !needed[dir] {
			_ = os.RemoveAll(dir) // the next sweep tries again
		}
	}
}
