package jsbuild

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A Fetched is a package from npm or a script, with a temporary folder for what was downloaded.
type Fetched struct {
	Server
	Package *Package
	// Integrity is the hash that npm checked the package against.
	Integrity string
	// name is the one that was asked for, whatever the package calls itself.
	name string
}

// SplitSpec returns the parts of NAME[@VERSION], in which a tag or a range may
// stand for the version. It refuses npm's other kinds of source, such as git.
func SplitSpec(spec string) (name, version string, err error) {
	const namePart = `[a-zA-Z0-9][\w.~-]*`
	match := regexp.MustCompile(`^((?:@` + namePart + `/)?` + namePart + `)(?:@([\w^~<>=*][\w.^~<>=*+| -]*))?$`).FindStringSubmatch(spec)
	if match == nil || strings.Contains(strings.ReplaceAll(spec, "||", ""), "|") || regexp.MustCompile(`(?i)\.(tgz|tar|tar\.gz)$`).MatchString(spec) {
		return "", "", fmt.Errorf("%.80q is not a package on npm: write npm:NAME or npm:NAME@VERSION", spec)
	}
	return match[1], match[2], nil
}

// Fetch installs NAME[@VERSION] without running any script. Unless asOf is zero,
// it leaves out the versions published since. Close the result.
func Fetch(ctx context.Context, spec string, asOf time.Time) (_ *Fetched, err error) {
	name, version, err := SplitSpec(spec)
	if err != nil {
		return nil, err
	}
	root, err := scratchDir()
	if err != nil {
		return nil, err
	}
	f := &Fetched{name: name, Server: Server{Root: root, Dir: filepath.Join(root, "node_modules", filepath.FromSlash(name))}}
	defer func() {
		if err != nil {
			f.Close()
		}
	}()
	var args []string
	if !asOf.IsZero() {
		args = append(args, "--before="+asOf.Format(time.RFC3339))
	}
	if err := installInto(ctx, root, map[string]string{name: version}, args...); err != nil {
		return nil, err
	}
	if f.Package, err = ReadPackage(f.Dir); err != nil {
		return nil, err
	}
	if f.Entry = f.Package.Program(); f.Entry == "" {
		return nil, fmt.Errorf(`it is a library, not a program: its %s has no "bin"`, PackageFile)
	}
	f.Command = f.Package.command()
	f.Integrity, err = integrityOf(root, name)
	return f, err
}

// AttestationsURL returns where the registry keeps the package's provenance, or "".
func (f *Fetched) AttestationsURL(ctx context.Context) (string, error) {
	var address strings.Builder
	spec := f.name + "@" + f.Package.Version
	if _, _, err := SplitSpec(spec); err != nil {
		return "", err
	}
	err := runNPM(ctx, f.Root, &address, nil, "view", "--json=false", spec, "dist.attestations.url")
	return strings.TrimSpace(address.String()), err
}

// CheckProgram refuses a package whose command is not JavaScript.
func (f *Fetched) CheckProgram() error {
	file := filepath.Join(f.Dir, filepath.FromSlash(f.Entry))
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || !f.holds(file) {
		return fmt.Errorf("its program %.80q is not in the package: an install script may make it, and none is run", f.Entry)
	}
	data, err := os.ReadFile(file)
	first, _, _ := bytes.Cut(data[:min(len(data), 200)], []byte("\n"))
	otherScript := bytes.HasPrefix(first, []byte("#!")) && !regexp.MustCompile(`node|bun|deno|tsx`).Match(first)
	if otherScript || bytes.IndexByte(first, 0) >= 0 {
		return fmt.Errorf("its program %.80q is not JavaScript", f.Entry)
	}
	return err
}

func integrityOf(root, name string) (string, error) {
	var lock struct {
		Packages map[string]struct{ Integrity string }
	}
	data, err := os.ReadFile(filepath.Join(root, "package-lock.json"))
	if err == nil {
		err = json.Unmarshal(data, &lock)
	}
	if integrity := lock.Packages["node_modules/"+name].Integrity; err != nil || integrity != "" {
		return integrity, err
	}
	return "", fmt.Errorf("the registry gives no integrity hash for %s, so it cannot be pinned", name)
}

// Close removes the temporary folder.
func (f *Fetched) Close() {
	if _ = os.RemoveAll(f.Root); f.script != nil {
		_ = os.RemoveAll(f.script.scratch)
	}
}

// InstallMissing runs npm install, with no scripts, in an author's folder whose
// dependencies are not there yet.
func InstallMissing(ctx context.Context, dir string) error {
	p, err := ReadPackage(dir)
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	for name := range p.Dependencies {
		if !isInstalled(dir, name) {
			return runNPM(ctx, dir, nil, nil, "install", "--prefer-offline")
		}
	}
	return nil
}

// isInstalled looks for a package as Node does, in each folder upwards.
func isInstalled(dir, name string) bool {
	if _, err := os.Stat(filepath.Join(dir, "node_modules", filepath.FromSlash(name))); err == nil {
		return true
	}
	parent := filepath.Dir(dir)
	return parent != dir && isInstalled(parent, name)
}

// PluginName turns the name of a package or a folder into a plugin's. It drops
// "mcp", and "server" and the scope as far as the length requires.
func PluginName(name string) string {
	const maxLength = 20
	scope, base, scoped := strings.Cut(strings.ToLower(name), "/")
	if !scoped {
		base = scope
	}
	words := func(text, except string) string {
		text = regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(text, "-")
		text = regexp.MustCompile(`\b(`+except+`)\b-?`).ReplaceAllString(text, "")
		return strings.TrimRight(strings.TrimLeft(text, "0123456789-"), "-")
	}
	short := words(base, "mcp-server|mcp")
	if len(short) > maxLength || short == "server" {
		short = words(short, "server")
	}
	if short == "" && scoped {
		short = words(scope, "mcp")
	}
	if short = strings.TrimRight(short[:min(len(short), maxLength)], "-"); short == "" || short == "mcprun" {
		return "server"
	}
	return short
}
