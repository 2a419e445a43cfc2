package main

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

//go:embed rows/*.toml pypi/*.toml
var rowFiles embed.FS

// A row is one server, and the call that shows that it works. In Install, Secrets,
// Files and Arguments, $DIR is the folder of the Files, and a service has names of its own.
type row struct {
	// Package is NAME@VERSION.
	Package string `toml:"package"`
	// source starts the package's name for install.
	source string
	// FirstTry is set for a server that mcprun had never met: whether it worked,
	// with what install suggested, before anything was mended for it.
	FirstTry *bool `toml:"first_try"`
	// Install holds the flags and arguments after `install npm:PACKAGE --unsigned --yes`.
	Install []string `toml:"install"`
	// Secrets are given to `mcprun secret set` after the install.
	Secrets map[string]string `toml:"secrets"`
	Files   map[string]string `toml:"files"`
	// Service names one of services, which runs meanwhile.
	Service string `toml:"service"`
	// Answers are the stand-in's, for any host. The first that fits a request is sent.
	Answers []answer `toml:"answer"`

	// Warning, if set, marks a server that needs another program. Install must print it, and nothing is called.
	Warning string `toml:"warning"`

	Tool string `toml:"tool"`
	// Arguments is a JSON object.
	Arguments string `toml:"arguments"`
	// Want holds texts that the result must have, and Unwanted those that install must not print.
	Want     []string `toml:"want"`
	Unwanted []string `toml:"unwanted"`
}

// An answer is what the stand-in sends for some requests.
type answer struct {
	// Request is how "METHOD URL" starts, as in "GET https://api.example.com/v1/".
	Request string `toml:"request"`
	// Has holds texts that the request's address, headers or body must have, such as the real secret.
	Has []string `toml:"has"`
	// Status is 200, and Type is JSON, unless they are set.
	Status int    `toml:"status"`
	Type   string `toml:"type"`
	// Headers are sent beside the type.
	Headers map[string]string `toml:"headers"`
	// In Body, $ID is the id of a JSON-RPC request.
	Body string `toml:"body"`
}

// readRows returns npm's or PyPI's rows with these names, or all of them.
func readRows(pypi bool, names []string) (rows []row, _ error) {
	dir, source := "rows/", "npm:"
	if pypi {
		dir, source = "pypi/", "pypi:"
	}
	if len(names) == 0 {
		files, _ := fs.Glob(rowFiles, dir+"*.toml") // the pattern is sound
		for _, file := range files {
			names = append(names, strings.TrimSuffix(path.Base(file), ".toml"))
		}
	}
	for _, name := range names {
		text, err := rowFiles.ReadFile(dir + name + ".toml")
		if err != nil {
			return nil, err
		}
		r := row{source: source}
		read, err := toml.Decode(string(text), &r)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", name, err)
		case len(read.Undecoded()) > 0:
			return nil, fmt.Errorf("%s: there is no key %s", name, read.Undecoded()[0])
		case strings.LastIndex(r.Package, "@") < 1:
			return nil, fmt.Errorf("%s: package needs a version", name)
		case r.Warning == "" && (r.Tool == "" || len(r.Want) == 0 || slices.Contains(r.Want, "")):
			return nil, fmt.Errorf("%s: a row needs a tool, and what its result must have", name)
		case r.Service != "" && services[r.Service] == nil:
			return nil, fmt.Errorf("%s: there is no service %q", name, r.Service)
		}
		rows = append(rows, r)
	}
	return rows, nil
}
