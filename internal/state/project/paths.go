package project

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/manifest"
)

// checkPaths refuses what a repository has no business asking for, and puts the
// rest in one spelling.
func checkPaths(paths []string, write bool) error {
	for i, written := range paths {
		host, _, _ := strings.Cut(written, "::")
		clean := path.Clean(strings.ReplaceAll(host, `\`, "/"))
		if host == "" || !filepath.IsLocal(clean) || clean[0] == '~' || strings.Contains(clean, ":") {
			return fmt.Errorf("%q is not inside the project: write a path relative to %s", written, FileName)
		}
		if write && isExecuted(clean) {
			return fmt.Errorf("a project cannot grant writing to %s, which decides what runs on this machine", clean)
		}
		paths[i] = clean + written[len(host):]
	}
	return nil
}

// isExecuted matters because a grant that names a protected path uncovers it.
func isExecuted(relative string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(filepath.ToSlash(relative)), "/"), func(name string) bool {
		return name == ".git" || name == FileName
	})
}

// Grant returns what the entry grants in the project at dir, in the terms of
// install's flags: it leaves out what consent to the manifest adds.
func (e Entry) Grant(dir string) (manifest.Grant, error) {
	g := manifest.Grant{Deny: e.Deny, HTTP: e.HTTP, TCP: e.TCP, Settings: map[string]string{}}
	for name, value := range e.Settings {
		g.Settings[name] = string(value)
	}
	for i, written := range slices.Concat(e.Read, e.Write) {
		p, err := manifest.ParsePathGrant(dir+"/"+written, i >= len(e.Read))
		if err != nil {
			return g, err
		}
		g.Paths = append(g.Paths, p)
	}
	return g, Contained(dir, g)
}

// Contained returns an error if a path that g grants inside the project at dir
// is now a link to somewhere else. Any pull can bring such a link, so this is
// checked whenever the plugin is loaded, and not only at consent.
func Contained(dir string, g manifest.Grant) error {
	dir = resolved(dir)
	for _, p := range g.Paths {
		named, inside := relative(dir, p.Path)
		target, err := places.EvalLinks(p.Path)
		if !inside || err != nil {
			continue // the user's own grant, or nothing to see
		}
		if actual, _ := relative(dir, target); !strings.EqualFold(actual, named) {
			return fmt.Errorf("%s is a link to %s; a project can grant only its own folders, by their real paths", named, target)
		}
	}
	return nil
}

// Respell returns file under dir, the project's real folder, if it is spelled
// through a link to that folder, as it is when a shell went there by one.
func Respell(dir, file string) string {
	if _, inside := relative(dir, file); inside {
		return file
	}
	for above := file; above != filepath.Dir(above); above = filepath.Dir(above) {
		if resolved(above) == dir {
			return filepath.Join(dir, file[len(above):])
		}
	}
	return file
}

// relative returns file as it is written in the project at dir, if it is inside.
func relative(dir, file string) (string, bool) {
	inside, err := filepath.Rel(dir, file)
	if err != nil || !filepath.IsLocal(inside) {
		return "", false
	}
	return filepath.ToSlash(inside), true
}

// Stamp returns a token that changes when the file of the project at dir does,
// or when a path of one of the grants becomes a link or stops being one.
func Stamp(dir string, grants ...manifest.Grant) string {
	var stamp []byte
	if info, err := os.Lstat(filepath.Join(dir, FileName)); err == nil {
		stamp = fmt.Append(stamp, info.ModTime().UnixNano(), info.Size())
	}
	for _, g := range grants {
		if err := Contained(dir, g); err != nil {
			stamp = append(stamp, err.Error()...)
		}
	}
	return string(stamp)
}
