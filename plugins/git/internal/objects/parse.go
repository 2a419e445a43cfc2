package objects

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A Commit is what a commit object says.
type Commit struct {
	Tree              ID
	Parents           []ID
	Author, Committer Signature
	Message           string
}

// A Signature says who did something, and when by their own clock.
type Signature struct {
	Name, Email string
	Seconds     int64
	Zone        string // as "+0530"
}

// String is the signature as git stores it.
func (s Signature) String() string {
	return fmt.Sprintf("%s <%s> %d %s", s.Name, s.Email, s.Seconds, s.Zone)
}

// Time is in the signer's zone.
func (s Signature) Time() time.Time {
	zone, _ := strconv.Atoi(s.Zone)
	return time.Unix(s.Seconds, 0).In(time.FixedZone("", zone/100*3600+zone%100*60))
}

func parseSignature(line string) (s Signature) {
	name, rest, _ := strings.Cut(line, "<")
	s.Name = strings.TrimSpace(name)
	s.Email, _, _ = strings.Cut(rest, ">")
	seconds, zone, _ := strings.Cut(strings.TrimSpace(rest[strings.LastIndexByte(rest, '>')+1:]), " ")
	s.Seconds, _ = strconv.ParseInt(seconds, 10, 64) // git too shows a malformed date as 1970
	s.Zone = zone
	return s
}

// Commit reads a commit.
func (s *Store) Commit(id ID) (*Commit, error) {
	data, err := s.ReadAs(plumbing.CommitObject, id)
	if err != nil {
		return nil, err
	}
	c, ok := parseCommit(string(data))
	if !ok {
		return nil, fmt.Errorf("the commit %s is damaged", id)
	}
	return c, nil
}

func parseCommit(text string) (c *Commit, ok bool) {
	if !utf8.ValidString(text) { // git takes Latin-1 for what is not UTF-8 when it commits
		runes := make([]rune, len(text))
		for i := range runes {
			runes[i] = rune(text[i])
		}
		text = string(runes)
	}
	c = new(Commit)
	text, c.Message, _ = strings.Cut(text, "\n\n")
	for line := range strings.SplitSeq(text, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			c.Tree, ok = ParseID(value)
		case "parent":
			parent, valid := ParseID(value)
			c.Parents, ok = append(c.Parents, parent), ok && valid
		case "author":
			c.Author = parseSignature(value)
		case "committer":
			c.Committer = parseSignature(value)
		}
	}
	return c, ok
}

// Encode returns the data of a commit object.
func (c *Commit) Encode() []byte {
	data := fmt.Appendf(nil, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		data = fmt.Appendf(data, "parent %s\n", parent)
	}
	return fmt.Appendf(data, "author %s\ncommitter %s\n\n%s", c.Author, c.Committer, c.Message)
}

// Peel follows annotated tags to the object that they name.
func (s *Store) Peel(id ID) (ID, plumbing.ObjectType, error) {
	const maxTags = 100
	for range maxTags {
		o, err := s.Read(id)
		if err != nil || o.Type != plumbing.TagObject {
			return id, o.Type, err
		}
		line, _, _ := bytes.Cut(o.Data, []byte("\n"))
		id = plumbing.NewHash(strings.TrimPrefix(string(line), "object "))
	}
	return id, plumbing.InvalidObject, fmt.Errorf("the tag %s is damaged", id)
}

// A TreeEntry is one name in a tree.
type TreeEntry struct {
	Name string
	Mode filemode.FileMode
	ID   ID
}

// Tree reads a tree. The zero ID stands for an empty one.
func (s *Store) Tree(id ID) ([]TreeEntry, error) {
	if id.IsZero() || id == emptyTree {
		return nil, nil
	}
	data, err := s.ReadAs(plumbing.TreeObject, id)
	if err != nil {
		return nil, err
	}
	entries, ok := parseTree(string(data))
	if !ok {
		return nil, fmt.Errorf("the tree %s is damaged, or has a name that git does not allow", id)
	}
	return entries, nil
}

// emptyTree is in every repository, whether or not it is stored.
var emptyTree = plumbing.NewHash("4b825dc642cb6eb9a060e54bf8d69288fbee4904")

func parseTree(text string) (entries []TreeEntry, ok bool) {
	entries = make([]TreeEntry, 0, len(text)/32)
	for text != "" {
		space, end := strings.IndexByte(text, ' '), strings.IndexByte(text, 0)
		if space < 0 || end < space || end+idSize >= len(text) {
			return nil, false
		}
		e := TreeEntry{Name: text[space+1 : end], Mode: parseMode(text[:space])}
		if e.Mode == filemode.Empty || e.Name == "" || e.Name == "." || e.Name == ".." || strings.IndexByte(e.Name, '/') >= 0 {
			return nil, false
		}
		copy(e.ID[:], text[end+1:])
		entries, text = append(entries, e), text[end+1+idSize:]
	}
	return entries, true
}

// parseMode also takes the modes that early versions of git wrote, such as 100664.
func parseMode(octal string) (mode filemode.FileMode) {
	for i := range len(octal) {
		if octal[i]&^7 != '0' {
			return filemode.Empty
		}
		mode = mode<<3 | filemode.FileMode(octal[i]&7)
	}
	switch kind := mode &^ 0o7777; {
	case kind == filemode.Dir || kind == filemode.Symlink || kind == filemode.Submodule:
		return kind
	case kind != filemode.Regular&^0o7777:
		return filemode.Empty
	case mode&0o100 != 0:
		return filemode.Executable
	}
	return filemode.Regular
}

// Append adds the entry to the data of a tree object.
func (e TreeEntry) Append(tree []byte) []byte {
	tree = append(strconv.AppendUint(tree, uint64(e.Mode), 8), ' ')
	return append(append(append(tree, e.Name...), 0), e.ID[:]...)
}
