package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// writeNotices collects the licence of every module that is linked into mcprun,
// on any system, or into a plugin that it embeds. One without a licence file
// stops the release.
func writeNotices(path string) error {
	goroot, err := goCommand(".", nil, "env", "GOROOT")
	if err != nil {
		return err
	}
	modules := map[string]string{"The Go standard library": strings.TrimSpace(goroot), "Character tables from Adobe": "plugins/formats/pdf/font/tables"}
	for _, goos := range []string{"linux", "darwin", "windows"} {
		if err := addModules(modules, "cmd/mcprun", "GOOS="+goos); err != nil {
			return err
		}
	}
	plugins, _ := filepath.Glob("plugins/*/plugin.toml")
	for _, plugin := range plugins {
		if err := addModules(modules, filepath.Dir(plugin), "GOOS=wasip1", "GOARCH=wasm"); err != nil {
			return err
		}
	}

	var out bytes.Buffer
	out.WriteString("mcprun and its bundled plugins include the following software.\n")
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		text, err := licenceText(modules[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Fprintf(&out, "\n%s\n%s\n\n%s", strings.Repeat("=", 78), name, text)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o644)
}

// addModules maps each module that the program in dir links to its folder.
func addModules(modules map[string]string, dir string, env ...string) error {
	const format = "{{with .Module}}{{if not .Replace}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}" // what replaces one is ours
	list, err := goCommand(dir, env, "list", "-deps", "-f", format, ".")
	for line := range strings.Lines(list) {
		name, folder, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if ok && !strings.HasPrefix(name, "github.com/mcprun/") {
			modules[name] = folder
		}
	}
	return err
}

func licenceText(dir string) ([]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, entry := range entries {
		name := strings.ToUpper(entry.Name())
		named := func(word string) bool { return strings.Contains(name, word) }
		if entry.IsDir() || strings.HasSuffix(name, ".GO") || !slices.ContainsFunc([]string{"LICEN", "COPYING", "NOTICE"}, named) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		text = append(append(text, data...), '\n')
	}
	if text == nil {
		return nil, fmt.Errorf("no licence file in %s", dir)
	}
	return text, nil
}

func goCommand(dir string, env []string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s in %s: %w", args[0], dir, err)
	}
	return string(out), nil
}
