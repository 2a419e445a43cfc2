package manifest

import (
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// FileAccess is what a plugin asks to do in the folders that the user chooses.
// The zero value asks for nothing.
type FileAccess string

// The kinds of file access.
const (
	FilesRead  FileAccess = "read"
	FilesWrite FileAccess = "write"
)

// UnmarshalText accepts "read" or "write" in any letter case.
func (f *FileAccess) UnmarshalText(text []byte) error {
	name, err := choose("file access", string(text), "read", "write")
	*f = FileAccess(name)
	return err
}

// A Risk is a tool's level, which bounds what the gates allow during its
// calls. Levels are ordered. The zero value is no level, and allows no writing.
type Risk int

// The risk levels.
const (
	RiskPublic Risk = iota + 1
	RiskRead
	RiskWrite
	RiskDestructive
)

var riskNames = [...]string{"", "public", "read", "write", "destructive"}

// ReadOnly reports whether calls at this level run without the power to write.
func (r Risk) ReadOnly() bool { return r < RiskWrite }

func (r Risk) String() string {
	if r < 0 || int(r) >= len(riskNames) {
		return ""
	}
	return riskNames[r]
}

// MarshalText returns the level's name.
func (r Risk) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText accepts a level's name in any letter case.
func (r *Risk) UnmarshalText(text []byte) error {
	name, err := choose("risk", string(text), riskNames[1:]...)
	*r = Risk(slices.Index(riskNames[:], name))
	return err
}

func choose(what, word string, names ...string) (string, error) {
	if name := strings.ToLower(strings.TrimSpace(word)); slices.Contains(names, name) {
		return name, nil
	}
	return "", textfile.Unknown(what, word, names)
}
