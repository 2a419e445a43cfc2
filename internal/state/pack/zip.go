package pack

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// Zip returns the package's file. The same files give the same bytes: entries
// are sorted, and carry no time, owner or mode of their own.
func (p *Package) Zip() ([]byte, error) {
	const newYear1980 = 1<<5 | 1 // the first date that a zip can hold
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	files := p.All()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		header.ModifiedDate = newYear1980 //nolint:staticcheck // Modified would add a field that unzip shifts by time zone
		header.SetMode(0o644)
		entry, err := w.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}

// IsZip reports whether data starts as a zip file does.
func IsZip(data []byte) bool { return bytes.HasPrefix(data, []byte("PK")) }

// Read checks and unpacks a package's file. It expands nothing large until the
// signature holds, and parses nothing of the plugin's until every digest does.
func Read(data []byte) (*Package, error) {
	entries, err := index(data)
	if err != nil {
		return nil, err
	}
	signed, err := readSigned(entries)
	if err != nil {
		return nil, err
	}
	sums, err := ParseSums(signed.sums)
	if err != nil {
		return nil, err
	}
	delete(entries, SumsFile)
	delete(entries, SignatureFile)
	files, err := entries.readListed(sums)
	if err != nil {
		return nil, err
	}
	p, err := parse(files)
	if err != nil {
		return nil, err
	}
	if p.Catalog == nil {
		return nil, errMissing(CatalogFile)
	}
	p.Publisher, p.Signature, p.sums = signed.Publisher, signed.Signature, signed.sums
	return p, nil
}

// An archive is the files of a zip, by name.
type archive map[string]*zip.File

// index judges a zip by its directory alone. It can rely on the sizes there,
// because archive/zip stops reading an entry that outgrows its own.
func index(data []byte) (archive, error) {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	switch {
	case err == nil || errors.Is(err, zip.ErrInsecurePath): // checkName says more
	case IsZip(data):
		return nil, errors.New("the package is cut off or damaged: its zip directory is unreadable; get it again")
	default:
		return nil, errors.New("not an mcprun package: it is not a zip file")
	}
	entries := archive{}
	var names []string
	var total uint64
	for _, f := range r.File {
		switch mode := f.Mode(); {
		case mode&fs.ModeSymlink != 0:
			return nil, fmt.Errorf("%s is a symbolic link: a package holds only regular files", f.Name)
		case mode.IsDir() && f.UncompressedSize64 == 0: // zip -r adds these; they create nothing
			if err := checkName(strings.TrimSuffix(f.Name, "/")); err != nil {
				return nil, err
			}
			continue
		case !mode.IsRegular():
			return nil, fmt.Errorf("%s is not a regular file: a package holds nothing else", f.Name)
		}
		if total += min(f.UncompressedSize64, MaxSize+1); total > MaxSize {
			return nil, errTooLarge("the unpacked package", MaxSize)
		}
		entries[f.Name] = f
		names = append(names, f.Name)
	}
	return entries, checkNames(names)
}

func (a archive) read(name string) ([]byte, error) {
	f, ok := a[name]
	if !ok {
		return nil, errMissing(name)
	}
	if limit := sizeLimit(name); f.UncompressedSize64 > uint64(limit) {
		return nil, errTooLarge(name, limit)
	}
	r, err := f.Open()
	if err != nil {
		return nil, fmt.Errorf("%s cannot be unpacked: %w", name, err)
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("%s is damaged: it expands past its stated size", name)
	} else if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", name, err)
	}
	return data, nil
}

// readSigned returns SHA256SUMS with its publisher and signature, if it has them.
func readSigned(a archive) (p Package, err error) {
	if p.sums, err = a.read(SumsFile); err != nil {
		return p, err
	}
	if a[PublisherFile] == nil && a[SignatureFile] == nil {
		return p, nil
	}
	if p.Signature, err = a.read(SignatureFile); err != nil {
		return p, fmt.Errorf("no usable signature: %w", err)
	}
	key, err := a.read(PublisherFile)
	if err != nil {
		return p, err
	}
	if p.Publisher, err = ParseKey(key); err != nil {
		return p, fmt.Errorf("%s: %w", PublisherFile, err)
	}
	return p, p.Publisher.Verify(p.sums, p.Signature)
}

// readListed unpacks the archive, which must hold just the files in sums.
func (a archive) readListed(sums Sums) (Files, error) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if _, listed := sums[name]; !listed {
			return nil, errAdded(name)
		}
	}
	files := make(Files, len(sums))
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		data, err := a.read(name)
		if err != nil {
			return nil, err
		}
		if err := sums.Check(name, data); err != nil {
			return nil, err
		}
		files[name] = data
	}
	return files, nil
}
