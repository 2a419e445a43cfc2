package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/mcprun/mcprun/plugins/git/internal/glob"
)

// A conversion is what git does to a file on its way into the repository, and out.
type conversion struct {
	text bool // its lines are stored with LF
	auto bool // unless it looks binary
	crlf bool // and are checked out with CRLF
	// foreign is an attribute that only git can carry out, such as "filter=lfs".
	foreign string
}

func (r *repo) conversionOf(name string) (c conversion) {
	a := r.attributesOf(name)
	given := func(key string) bool { return a[key] != "" && a[key] != glob.Unset }
	switch {
	case given("filter") && a["filter"] != glob.Set:
		c.foreign = "filter=" + a["filter"]
	case given("working-tree-encoding") && !strings.EqualFold(a["working-tree-encoding"], "utf-8"):
		c.foreign = "working-tree-encoding=" + a["working-tree-encoding"]
	case given("ident"):
		c.foreign = "ident"
	}
	autocrlf, input := r.config.flag("core.autocrlf", false), strings.EqualFold(r.config.get("core.autocrlf"), "input")
	text := cmp.Or(a["text"], a["crlf"])
	c.crlf = autocrlf || !input && strings.EqualFold(r.config.get("core.eol"), "crlf")
	switch {
	case text == glob.Unset:
	case a["eol"] == "lf" || a["eol"] == "crlf":
		c.text, c.auto, c.crlf = true, text == "auto", a["eol"] == "crlf"
	case text == glob.Set || text == "auto" || text == "input":
		c.text, c.auto, c.crlf = true, text == "auto", c.crlf && text != "input"
	default:
		c.text, c.auto = autocrlf || input, true
	}
	return c
}

func (c conversion) refuse(name, action string) error {
	return fmt.Errorf("%s has the attribute %s, which only git itself can apply, so nothing was changed: %s it with git", name, c.foreign, action)
}

// A census counts the bytes by which git tells text from the rest. It is an io.Writer.
type census struct {
	crlf, loneLF, cr, nul, printable, control int
	last                                      byte
}

func (s *census) Write(data []byte) (int, error) {
	for _, c := range data {
		switch {
		case c >= ' ' && c != 0x7f || c == '\t' || c == '\b' || c == '\f' || c == 0x1b:
			s.printable++
		case c == '\n' && s.last == '\r':
			s.crlf++
		case c == '\n':
			s.loneLF++
		case c == '\r':
			s.cr++
		case c == 0:
			s.nul++
		default:
			s.control++
		}
		s.last = c
	}
	return len(data), nil
}

func censusOf(data []byte) (s census) {
	_, _ = s.Write(data)
	return s
}

func (s census) binary() bool {
	if s.last == 0x1a { // the mark with which DOS ended a text
		s.control--
	}
	return s.cr > s.crlf || s.nul > 0 || s.printable>>7 < s.control
}

// strips reports whether a file loses its CRs when it is stored. staged is its blob in the index, if any.
func (r *repo) strips(c conversion, s census, staged id) bool {
	if !c.text || s.crlf == 0 || c.auto && s.binary() {
		return false
	} else if !c.auto || staged.IsZero() {
		return true
	}
	// A file that was committed with CRLF stays so.
	data, _ := r.objects.ReadAs(plumbing.BlobObject, staged)
	old := censusOf(data)
	return old.crlf == 0 || old.binary()
}

// toStored returns a file's contents as git would store them.
func (r *repo) toStored(c conversion, data []byte, staged id) []byte {
	if c.text && bytes.IndexByte(data, '\r') >= 0 && r.strips(c, censusOf(data), staged) {
		return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data
}

// toDisk returns a blob as git would check it out.
func (c conversion) toDisk(data []byte) []byte {
	if !c.text || !c.crlf {
		return data
	} else if s := censusOf(data); s.loneLF == 0 || c.auto && (s.cr > 0 || s.binary()) {
		return data
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
}
