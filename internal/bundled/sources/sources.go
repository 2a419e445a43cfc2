// Package sources says what each bundled build is made from, so that the
// generator, the tests and CI agree on when one is stale.
package sources

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	// SDK is the build that holds the SDKs' source. The others are plugins.
	SDK = "sdk-guest"
	// Builds is the folder of the builds, from the repository's root.
	Builds = "internal/bundled/builds"
	// HashFile records, in a build's folder, the Hash that it was made from.
	HashFile = "source.sha256"
)

// Names lists the builds that the repository at root should have.
func Names(root string) []string {
	names := []string{SDK}
	manifests, _ := fs.Glob(os.DirFS(root), "plugins/*/plugin.toml")
	for _, file := range manifests {
		names = append(names, path.Base(path.Dir(file)))
	}
	return names
}

// Files lists a build's source files, by slash-separated paths from root.
func Files(root, name string) ([]string, error) {
	dirs := []string{"plugins/" + name, SDK + "/go", "internal/bundled/reloop"}
	if name == SDK {
		dirs = []string{SDK}
	} else {
		dirs = append(dirs, siblings(root, name)...)
	}
	var files []string
	for _, dir := range dirs {
		err := fs.WalkDir(os.DirFS(root), dir, func(file string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && !isSource(entry.Name()):
				return fs.SkipDir
			case entry.Type().IsRegular() && isSource(entry.Name()):
				files = append(files, file)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// siblings lists the other folders of plugins/ that a plugin's go.mod pulls in by a replace.
func siblings(root, name string) (dirs []string) {
	text, _ := os.ReadFile(filepath.Join(root, "plugins", name, "go.mod")) // without one, the build says so
	for line := range strings.Lines(string(text)) {
		_, target, _ := strings.Cut(line, "=> ")
		if dir := path.Join("plugins", name, strings.TrimSpace(target)); strings.HasPrefix(target, "../") && path.Dir(dir) == "plugins" {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// isSource leaves out tests, and whatever a local build may have left behind.
func isSource(name string) bool {
	switch name {
	case "testdata", "node_modules", "__pycache__", "target", "Cargo.lock", "catalog.json":
		return false
	}
	return !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, "_test.go") && !strings.HasSuffix(name, ".wasm")
}

// Hash returns a digest of a build's source files.
func Hash(root, name string) (string, error) {
	files, err := Files(root, name)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(root, file))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(sum, "%x  %s\n", sha256.Sum256(data), file)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

// Recorded returns the Hash that the build in dir was made from, or "".
func Recorded(dir string) string {
	data, _ := os.ReadFile(filepath.Join(dir, HashFile))
	return strings.TrimSpace(string(data))
}
