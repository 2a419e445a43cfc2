package native

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/textproto"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// PyPI prepares the package that the first of w's requirements names. command is
// the one of its programs to run, if the user chose. It returns the exact
// versions of the package and of Python.
func (b *Builder) PyPI(ctx context.Context, w Wants, command string) (s *Server, version, python string, _ error) {
	e, err := b.newEnvironment(ctx, w)
	if err != nil {
		return nil, "", "", err
	}
	name, _ := CheckRequirement(w.Requirements[0]) // newEnvironment has checked it
	s, version = &Server{Lock: e.lock}, e.pins()[name]
	if b.Vet != nil {
		if err := b.Vet(e.locked(ctx, name)); err != nil {
			return nil, "", "", err
		}
	}
	p, dir := e.process(s), b.Store.ProgramDir(b.Installed)
	same := b.InstalledLock == e.lock && dir != "" && runsOn(dir, e.python) && b.Store.VerifyProgram(b.Installed) == nil
	if !same {
		if dir, err = e.draft, e.install(ctx); err != nil {
			return nil, "", "", err
		}
	}
	d, err := readDistribution(dir, name)
	if err != nil {
		return nil, "", "", err
	}
	defer d.root.Close()
	code := d.code()
	if w.Constraints == nil && needsOldSDK(code, e.pins()["mcp"]) {
		w.Constraints = []string{"mcp<2", name + "==" + version}
		if s, version, python, err := b.PyPI(ctx, w, command); err == nil {
			s.Notes = append(s.Notes, "it is written for version 1 of the package mcp and does not say so, so it was given mcp<2.")
			return s, version, python, nil
		}
	}
	if p.Command, err = d.command(p.Command[0], command); err != nil {
		return nil, "", "", err
	}
	s.About = jsbuild.Package{Name: name, Version: semantic(version), Description: d.headers.Get("Summary")}
	s.Survey = jsbuild.SurveyText(code, d.readme, name)
	if same {
		s.Program = &store.Program{Process: b.finish(p), Files: b.Installed.Files}
	} else if err = b.compile(ctx, e.python, dir); err == nil {
		err = b.seal(s, dir, p)
	}
	return s, version, e.python.Version, err
}

// needsOldSDK reports whether code uses what version 2 of the official SDK removed, and was
// given that version. Most servers from before it set no upper bound, and fail under uvx too.
func needsOldSDK(code []byte, version string) bool {
	old := regexp.MustCompile(`mcp\.server\.fastmcp|from mcp\.server import .*FastMCP|@[\w.]+\.list_tools\(\)`)
	return semver.Compare("v"+semantic(version), "v2.0.0") >= 0 && old.Match(code) && !bytes.Contains(code, []byte("mcp.server.mcpserver"))
}

func runsOn(venv string, py *python) bool {
	target, _ := os.Readlink(venv + "/bin/python")
	return target == py.Program
}

// process returns how to run Python in the environment, and tells s what that holds.
func (e *environment) process(s *Server) manifest.Process {
	p, pins := e.python.inVenv(), e.pins()
	if pins["fastmcp"] != "" { // or it asks PyPI for a newer version at each start
		p.Env["FASTMCP_CHECK_FOR_UPDATES"] = "off"
	}
	if s.Browser = pins["playwright"] != ""; s.Browser {
		e.showBrowsers(&p)
	}
	s.Notes = append(s.Notes, fmt.Sprintf("it runs on Python %s, with %s pinned by version and hash.", e.python.Version, term.Count(len(pins), "package")))
	if e.built {
		s.Notes = append(s.Notes, "some of those had no wheel, and were built in the sandbox.")
	}
	return p
}

// semantic returns the semantic version that sorts as a Python one does, as far as one can.
func semantic(version string) string {
	match := regexp.MustCompile(`^(?:\d+!)?0*(\d+)(?:\.0*(\d+))?(?:\.0*(\d+))?((?:\.\d+)*)(?:\.?(a|b|rc|dev)0*(\d+))?(.*)$`).FindStringSubmatch(version)
	if match == nil {
		return "0.0.0"
	}
	text := match[1] + "." + cmp.Or(match[2], "0") + "." + cmp.Or(match[3], "0")
	if match[5] != "" {
		text += "-" + strings.Replace(match[5], "dev", "0dev", 1) + "." + match[6]
	}
	if rest := strings.Trim(regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(match[4]+"."+match[7], "."), "."); rest != "" {
		text += "+" + rest
	}
	return text
}

// A distribution is an installed package, as its .dist-info describes it.
type distribution struct {
	root       *os.Root
	name, info string
	headers    textproto.MIMEHeader
	readme     []byte
	// files are relative to the environment.
	files []string
}

func readDistribution(venv, name string) (*distribution, error) {
	root, err := os.OpenRoot(venv)
	if err != nil {
		return nil, err
	}
	d := &distribution{root: root, name: name}
	for _, pattern := range []string{"lib/*/site-packages/*.dist-info", "Lib/site-packages/*.dist-info"} {
		infos, _ := fs.Glob(root.FS(), pattern)
		for _, info := range infos {
			if stem, _, _ := strings.Cut(path.Base(info), "-"); normalName(stem) == name {
				d.info = info
			}
		}
	}
	if d.info == "" {
		root.Close()
		return nil, fmt.Errorf("uv did not install %s", name)
	}
	d.readme = readIn(root, d.info+"/METADATA")
	d.headers, _ = textproto.NewReader(bufio.NewReader(bytes.NewReader(d.readme))).ReadMIMEHeader() // what was read serves
	for line := range strings.Lines(string(readIn(root, d.info+"/RECORD"))) {
		file, _, _ := strings.Cut(line, ",")
		d.files = append(d.files, path.Join(path.Dir(d.info), file))
	}
	return d, nil
}

func (d *distribution) code() []byte {
	return readCode(d.root, lists.Filter(d.files, func(file string) bool { return path.Ext(file) == ".py" }))
}

// command returns the command line of the program that the user chose, or else
// of the one that uvx would run, or the likeliest to be the server.
func (d *distribution) command(python, chosen string) ([]string, error) {
	var programs, modules []string
	for _, file := range d.files {
		if path.Dir(file) == scriptsDir() {
			programs = append(programs, strings.TrimSuffix(path.Base(file), ".exe"))
		} else if module := path.Dir(file); path.Base(file) == "__main__.py" && path.Dir(module) == path.Dir(d.info) {
			modules = append(modules, path.Base(module))
		}
	}
	slices.Sort(programs)
	likely := lists.Filter(programs, func(name string) bool { return normalName(name) == d.name })
	if len(likely) == 0 {
		likely = lists.Filter(programs, func(name string) bool { return len(programs) == 1 || strings.Contains(name, "mcp") })
	}
	switch {
	case chosen == "" && len(likely) == 1:
		chosen = likely[0]
	case chosen == "" && len(programs) == 0 && len(modules) == 1:
		return []string{python, "-I", "-u", "-B", "-m", modules[0]}, nil
	case chosen == "" && len(programs) == 0:
		return nil, fmt.Errorf("it is a library, not a program: %s has no command", d.name)
	case chosen == "":
		return nil, fmt.Errorf("it has several commands: %s. Choose one with --command NAME", strings.Join(programs, ", "))
	}
	file := scriptsDir() + "/" + chosen
	if runtime.GOOS == "windows" {
		file += ".exe"
	}
	start := readIn(d.root, file)
	if strings.Contains(chosen, "/") || start == nil {
		return nil, fmt.Errorf("it has no command named %.40q, but: %s", chosen, cmp.Or(strings.Join(programs, ", "), "none"))
	}
	// Such a script starts with a shell's lines that find Python, which Python reads as a string.
	if bytes.HasPrefix(start, []byte("#!/bin/sh\n'''exec'")) {
		return []string{python, app + "/" + file}, nil
	}
	return []string{app + "/" + file}, nil
}
