package jsbuild

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// inputsOf returns the files that a build read, relative to its working folder.
func inputsOf(result api.BuildResult) []string {
	var meta struct{ Inputs map[string]struct{} }
	_ = json.Unmarshal([]byte(result.Metafile), &meta) // esbuild wrote it
	return slices.Sorted(maps.Keys(meta.Inputs))
}

// packageOf returns the folder and name of the installed package that holds a
// slash-separated path, or "" for a path outside node_modules.
func packageOf(file string) (folder, name string) {
	const marker = "node_modules/"
	at := strings.LastIndex(file, marker)
	if at < 0 {
		return "", ""
	}
	at += len(marker)
	name, rest, _ := strings.Cut(file[at:], "/")
	if strings.HasPrefix(name, "@") {
		base, _, _ := strings.Cut(rest, "/")
		name += "/" + base
	}
	return file[:at] + name, name
}

// notices gathers the licences of the packages that hold inputs, since a
// plugin redistributes their code.
func notices(dir string, inputs []string) []byte {
	var out bytes.Buffer
	seen := map[string]bool{"": true}
	for _, input := range inputs {
		folder, name := packageOf(input)
		if seen[folder] {
			continue
		}
		seen[folder] = true
		entries, _ := os.ReadDir(filepath.Join(dir, folder))
		for _, entry := range entries {
			if entry.Type().IsRegular() && strings.HasPrefix(strings.ToLower(entry.Name()), "licen") {
				text, _ := os.ReadFile(filepath.Join(dir, folder, entry.Name()))
				fmt.Fprintf(&out, "==== %s\n\n%s\n\n", name, bytes.TrimSpace(text))
			}
		}
	}
	return out.Bytes()
}
