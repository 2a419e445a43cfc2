// Package office opens what Office Open XML and OpenDocument files share: a zip
// archive of XML parts. It refuses zip bombs, and names the files that look
// like such a package and are not.
package office

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// A package may unpack to freeSize plus maxRatio times its own size. Real
	// ones stay under 50 to 1, and a bomb comes near deflate's 1,000 to 1.
	freeSize = 32 << 20
	maxRatio = 200
	// maxPart is more than a call has time to read.
	maxPart = 2 << 30
)

// A Kind is a type of package, by its usual file extension.
type Kind string

// The kinds of package. Each includes its templates and macro-enabled forms.
const (
	DOCX Kind = "docx"
	XLSX Kind = "xlsx"
	PPTX Kind = "pptx"
	ODT  Kind = "odt"
	ODS  Kind = "ods"
	ODP  Kind = "odp"
)

var (
	// ErrEncrypted is the error for a package that needs a password.
	ErrEncrypted = errors.New("it is encrypted and needs a password: save a copy without one")
	// ErrUnknown is the error for a file of some other type.
	ErrUnknown = errors.New("it is not a Word, Excel, PowerPoint or OpenDocument file")
)

// A Package is an open file.
type Package struct {
	Kind Kind
	// Main names the part that holds the document, or lists its sheets or slides.
	Main string

	parts     map[string]*zip.File // by name in lower case
	counted   map[*zip.File]bool
	allowance uint64 // bytes that may still be unpacked
}

// Open tells a package's kind from its contents, whatever its file is called.
func Open(r io.ReaderAt, size int64) (*Package, error) {
	head := make([]byte, 8)
	n, err := r.ReadAt(head, 0)
	switch {
	case size == 0:
		return nil, errors.New("it is empty")
	case n == 0:
		return nil, err
	case string(head) == compoundMagic:
		return nil, describeCompound(r)
	case !bytes.HasPrefix(head, []byte("PK")):
		return nil, ErrUnknown
	}
	archive, err := zip.NewReader(r, size)
	if archive == nil {
		return nil, fmt.Errorf("it is damaged or cut short (%w)", err)
	}
	p := &Package{parts: map[string]*zip.File{}, counted: map[*zip.File]bool{}, allowance: freeSize + maxRatio*uint64(size)}
	for _, file := range archive.File {
		if file.Flags&1 != 0 {
			return nil, ErrEncrypted
		}
		p.parts[partKey(file.Name)] = file
	}
	if p.Has("content.xml") || p.Has("encrypted-package") {
		err = p.identifyOpenDocument()
	} else {
		err = p.identifyOpenXML()
	}
	return p, err
}

func partKey(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func (p *Package) identifyOpenDocument() error {
	p.Main = "content.xml"
	manifest, err := p.Optional("META-INF/manifest.xml")
	if err != nil {
		return err
	}
	if manifest.Find("encryption-data") != nil {
		return ErrEncrypted
	}
	s, err := p.Scan(p.Main)
	if err != nil {
		return err
	}
	if s.Seek("body") && s.Child(s.Depth()) {
		p.Kind = map[string]Kind{"text": ODT, "spreadsheet": ODS, "presentation": ODP, "drawing": ODP}[string(s.Name())]
	}
	if p.Kind == "" && s.Err() == nil {
		return ErrUnknown
	}
	return s.Err()
}

func (p *Package) identifyOpenXML() error {
	links, err := p.Links("")
	if err != nil {
		return err
	}
	p.Main = links.OfType("officeDocument")
	for _, usual := range []string{"word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"} {
		if !p.Has(p.Main) && p.Has(usual) {
			p.Main = usual
		}
	}
	switch {
	case p.Main == "":
		return ErrUnknown
	case strings.HasSuffix(p.Main, ".bin"):
		return errors.New("it is a binary Excel workbook (.xlsb): save it as .xlsx")
	}
	s, err := p.Scan(p.Main)
	if err != nil {
		return err
	}
	s.Child(0)
	p.Kind = map[string]Kind{"document": DOCX, "workbook": XLSX, "presentation": PPTX}[string(s.Name())]
	if p.Kind == "" && s.Err() == nil {
		return ErrUnknown
	}
	return s.Err()
}

// Has reports whether there is a part of that name.
func (p *Package) Has(name string) bool { return name != "" && p.parts[partKey(name)] != nil }

// Scan starts to read a part as XML.
func (p *Package) Scan(name string) (*Scanner, error) {
	file := p.parts[partKey(name)]
	if file == nil {
		return nil, fmt.Errorf("it is damaged: its part %.80q is missing", name)
	}
	// archive/zip fails on a part that is longer than it says.
	if size := file.UncompressedSize64; !p.counted[file] {
		if size > min(p.allowance, maxPart) {
			return nil, fmt.Errorf("it looks like a zip bomb: its part %.80q unpacks from %d KiB to %d MiB", name, file.CompressedSize64>>10, size>>20)
		}
		p.allowance -= size
		p.counted[file] = true
	}
	r, err := file.Open()
	if err != nil {
		return nil, fmt.Errorf("it is damaged: its part %.80q: %w", name, err)
	}
	return NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), name), nil
}

// Tree reads a whole part, and returns its root element.
func (p *Package) Tree(name string) (*Node, error) {
	s, err := p.Scan(name)
	if err != nil || !s.Child(0) && s.Err() == nil {
		return nil, err
	}
	return s.Tree(), s.Err()
}

// Optional is Tree for a part that may be absent, in which case it returns nil.
func (p *Package) Optional(name string) (*Node, error) {
	if !p.Has(name) {
		return nil, nil
	}
	return p.Tree(name)
}

// A Link leads from a part to another, or to an address.
type Link struct {
	// Type is the last word of the relationship's type, such as "styles".
	Type, Target string
}

// Links are a part's relationships, by ID.
type Links map[string]Link

// OfType returns the target of a link of that type, or "".
func (links Links) OfType(name string) (target string) {
	for _, link := range links {
		if link.Type == name && (target == "" || link.Target < target) {
			target = link.Target
		}
	}
	return target
}

// Links returns the relationships of a part, or with "" those of the package.
func (p *Package) Links(part string) (Links, error) {
	dir, name := path.Split(part)
	root, err := p.Optional(dir + "_rels/" + name + ".rels")
	links := Links{}
	for _, n := range root.Children("Relationship") {
		target := n.Attr("Target")
		if n.Attr("TargetMode") != "External" && !strings.HasPrefix(target, "/") {
			target = path.Join(dir, target)
		}
		links[n.Attr("Id")] = Link{path.Base(n.Attr("Type")), target}
	}
	return links, err
}
