package jspack

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"
)

// maxHeadSize holds the names of all the files that a module may have.
const maxHeadSize = 8 << 20

// A Head says how the tree in AppFolder is run. Its paths are relative to that folder.
type Head struct {
	// Entry is the main file.
	Entry string `json:"entry"`
	// Command is the link to Entry that the server is started through, if any.
	Command string `json:"command,omitempty"`
	// Scripts and Modules are the CommonJS files and the roots of ES modules that the
	// server is expected to start with. They are parsed ahead, which changes only its speed.
	Scripts []string `json:"scripts,omitempty"`
	Modules []string `json:"modules,omitempty"`
	// Terse lists the folders with so much code that its functions do not keep their text.
	Terse []string `json:"terse,omitempty"`
	// Links leads from a path to the file or folder that it stands for.
	Links map[string]string `json:"links,omitempty"`
	// Aliases leads from a file and a specifier in it to what that meant on the
	// author's machine, where Node's rules over the tree would find something else.
	Aliases map[string]map[string]string `json:"aliases,omitempty"`
}

// Head returns the module's head, which is empty in format 1.
func (m *Module) Head() (*Head, error) {
	head := new(Head)
	if m.Bundled {
		return head, nil
	}
	data, err := m.ReadUpTo(HeadFile, maxHeadSize)
	if err == nil {
		err = json.Unmarshal(data, head)
	}
	if err != nil {
		return nil, fmt.Errorf("the module's JavaScript is damaged (%w): build or install it again", err)
	}
	return head, nil
}

// hasLink reports whether a clean path, or a folder above it, is a link.
func (h *Head) hasLink(name string) bool {
	for name = strings.TrimPrefix(name, "/"); name != ""; name = name[:max(strings.LastIndexByte(name, '/'), 0)] {
		if _, ok := h.Links[name]; ok {
			return true
		}
	}
	return false
}

// Follow returns a clean path without its links. A link's target holds none.
func (h *Head) Follow(name string) string {
	if !h.hasLink(name) {
		return name
	}
	real := "."
	for part := range strings.SplitSeq(name, "/") {
		real = path.Join(real, part)
		if target, ok := h.Links[real]; ok && len(target) <= MaxNameLength {
			real = path.Join(".", path.Clean("/"+target))
		}
	}
	return real
}
