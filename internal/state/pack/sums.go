package pack

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Sums maps each file of a package to its SHA-256, in lower-case hex.
type Sums map[string]string

// Sum returns the SHA-256 of data, in lower-case hex.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Digest returns the digest of the package whose SHA256SUMS is sums. It names
// the contents and the publisher, whatever zip or signature carries them.
func Digest(sums []byte) string { return "sha256:" + Sum(sums) }

// ParseSums reads the output of sha256sum.
func ParseSums(data []byte) (Sums, error) {
	const digits = 2 * sha256.Size
	sums := Sums{}
	number := 0
	for line := range strings.Lines(string(data)) {
		number++
		line = strings.TrimRight(line, "\r\n")
		if line == "" {
			continue
		}
		if len(line) <= digits+2 || line[digits] != ' ' || line[digits+1] != ' ' && line[digits+1] != '*' ||
			strings.Trim(line[:digits], "0123456789abcdefABCDEF") != "" {
			return nil, fmt.Errorf("line %d of %s is not a digest and a file name", number, SumsFile)
		}
		name := strings.TrimPrefix(line[digits+2:], "./")
		if err := checkName(name); err != nil {
			return nil, fmt.Errorf("%s: %w", SumsFile, err)
		}
		if _, twice := sums[name]; twice {
			return nil, fmt.Errorf("%s has a duplicate line for %s", SumsFile, name)
		}
		sums[name] = strings.ToLower(line[:digits])
	}
	return sums, nil
}

// Encode returns the sums as sha256sum prints them, sorted by name.
func (s Sums) Encode() []byte {
	var out []byte
	for _, name := range slices.Sorted(maps.Keys(s)) {
		out = fmt.Appendf(out, "%s  %s\n", s[name], name)
	}
	return out
}

// Check returns an error unless data is the file that s lists under name.
func (s Sums) Check(name string, data []byte) error {
	switch want, listed := s[name]; {
	case !listed:
		return errAdded(name)
	case Sum(data) != want:
		return fmt.Errorf("%s was changed: it does not match its digest in %s", name, SumsFile)
	}
	return nil
}

func errAdded(name string) error {
	return fmt.Errorf("%s was added: it is not listed in %s", name, SumsFile)
}

// checkName refuses a name that would leave the package's folder, or mean
// something else, on any system.
func checkName(name string) error {
	switch {
	case len(name) > maxNameLength:
		return fmt.Errorf("the path %.40q… is longer than %d bytes", name, maxNameLength)
	case strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the path %q has a control character", name)
	case !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, `\:`):
		return fmt.Errorf(`the path %q could leave the package: a path must be relative, with no "..", "\" or ":"`, name)
	}
	return nil
}

// checkNames refuses names that cannot all be unpacked side by side, on file
// systems that ignore letter case and Unicode form too.
func checkNames(names []string) error {
	if len(names) > maxFiles {
		return fmt.Errorf("the package has %d files, over the limit of %d", len(names), maxFiles)
	}
	files := make(map[string]string, len(names))
	for _, name := range names {
		if err := checkName(name); err != nil {
			return err
		}
		if other, twice := files[fold(name)]; twice {
			return fmt.Errorf("duplicate file: the package has both %s and %s", other, name)
		}
		files[fold(name)] = name
	}
	for _, name := range names {
		for dir := path.Dir(fold(name)); dir != "."; dir = path.Dir(dir) {
			if file, clash := files[dir]; clash {
				return fmt.Errorf("duplicate name: %s is a file, and also the folder of %s", file, name)
			}
		}
	}
	return nil
}

func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }
