package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxFileBytes is what one message to a client can safely hold.
	maxFileBytes = 4 << 20
	// maxRefParts bounds the guesses at where a URL's branch ends and its path begins.
	maxRefParts = 5
)

type contentsArgs struct {
	Repo      string `json:"repo" description:"OWNER/NAME, or the URL of a repository, folder or file."`
	Path      string `json:"path,omitempty" description:"A file or folder, as from search_code. The default is the top."`
	Ref       string `json:"ref,omitempty" description:"A branch, tag or commit. The default is the repository's branch."`
	Recursive bool   `json:"recursive,omitempty" description:"List a folder's whole tree."`
}

// An entry is what the contents endpoint says of a path.
type entry struct {
	Type, SHA, Content, Encoding, Target string
	Size                                 int
	Submodule                            string `json:"submodule_git_url"`
}

func readContents(ctx context.Context, args contentsArgs) (text string, err error) {
	p, err := parsePlace(args.Repo)
	if err != nil {
		return "", err
	}
	path := strings.Trim(args.Path, "/")
	if commit := p.commit(); commit != "" {
		return p.read(ctx, cmp.Or(args.Ref, commit), path, args.Recursive)
	}
	if len(p.rest) < 2 || !slices.Contains([]string{"blob", "tree", "raw", "blame", "edit", "commits"}, p.rest[0]) {
		return p.read(ctx, args.Ref, path, args.Recursive)
	}
	// A branch's name may hold slashes, so only GitHub knows where it ends.
	for end := 2; end <= min(len(p.rest), 1+maxRefParts); end++ {
		ref := cmp.Or(args.Ref, strings.Join(p.rest[1:end], "/"))
		if text, err = p.read(ctx, ref, cmp.Or(path, strings.Join(p.rest[end:], "/")), args.Recursive); !isNotFound(err) {
			break
		}
	}
	return text, err
}

func (p place) read(ctx context.Context, ref, path string, recursive bool) (string, error) {
	if path == "" || path == "." {
		ref, err := p.branchOrDefault(ctx, ref)
		if err != nil {
			return "", err
		}
		return p.listTree(ctx, ref, recursive)
	}
	escaped, err := escapePath(path)
	if err != nil {
		return "", err
	}
	// Only this media type works for folders, small files and those over 1 MB alike.
	r := request{path: p.api() + "/contents/" + escaped, accept: ".object+json"}
	if ref != "" {
		r.query = url.Values{"ref": {ref}}
	}
	var e entry
	if _, err := r.into(ctx, &e); err != nil {
		return "", err
	}
	switch {
	case e.Type == "dir":
		return p.listTree(ctx, e.SHA, recursive)
	case e.Type == "symlink":
		return fmt.Sprintf("%s is a link to %s.", path, e.Target), nil
	case e.Submodule != "", e.Type == "submodule":
		return fmt.Sprintf("%s is the submodule %s, at %s.", path, cmp.Or(e.Submodule, "of an unknown repository"), e.SHA), nil
	}
	data, err := e.bytes(ctx, r)
	if err != nil {
		return "", err
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return "", advised{what: fmt.Sprintf("%s is not UTF-8 text (%d bytes).", path, e.Size), next: "have the user open it on GitHub."}
	}
	return someLines(string(data), p.fragment), nil
}

func (e entry) bytes(ctx context.Context, r request) ([]byte, error) {
	if e.Size > maxFileBytes {
		return nil, advised{what: fmt.Sprintf("The file has %d bytes, and the limit is %d.", e.Size, maxFileBytes), next: "have the user clone the repository."}
	}
	if e.Encoding == "base64" {
		return base64.StdEncoding.DecodeString(e.Content)
	}
	r.accept = ".raw+json"
	response, err := r.send(ctx)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

// someLines returns the lines that a fragment such as L10-L20 names, or all.
// A selection in the browser adds columns: L10C5-L20C8.
func someLines(text, fragment string) string {
	var first, last int
	start, end, _ := strings.Cut(fragment, "-")
	_, _ = fmt.Sscanf(end, "L%d", &last) // one line has no end
	if n, _ := fmt.Sscanf(start, "L%d", &first); n == 0 {
		return text
	}
	lines := strings.SplitAfter(text, "\n")
	if first < 1 || first > len(lines) {
		return text
	}
	last = min(max(first, last), len(lines))
	return fmt.Sprintf("Lines %d to %d; leave out #%s for the whole file.\n%s", first, last, fragment, strings.Join(lines[first-1:last], ""))
}

type tree struct {
	Tree []struct {
		Path, Type, Mode, SHA string
		Size                  int
	}
	Truncated bool
}

func (p place) listTree(ctx context.Context, id string, recursive bool) (string, error) {
	escaped, err := escapePath(id)
	if err != nil {
		return "", err
	}
	r := request{path: p.api() + "/git/trees/" + escaped}
	if recursive { // GitHub takes any value, even "false", for yes
		r.query = url.Values{"recursive": {"1"}}
	}
	var t tree
	_, err = r.into(ctx, &t)
	l := newList("path", "bytes")
	for _, item := range t.Tree {
		if item.Type == "blob" {
			l.add(item.Path, item.Size)
		} else {
			l.add(item.Path+"/", "")
		}
	}
	if t.Truncated {
		return l.String() + "\n\nGitHub cut this list short: read one folder at a time.", err
	}
	return l.String(), err
}

func (p place) branchOrDefault(ctx context.Context, branch string) (string, error) {
	if branch != "" {
		return branch, nil
	}
	var repository struct {
		DefaultBranch string `json:"default_branch"`
	}
	err := get(ctx, p.api(), &repository)
	return repository.DefaultBranch, err
}
