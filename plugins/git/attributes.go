package main

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/mcprun/mcprun/plugins/git/internal/glob"
	"github.com/mcprun/mcprun/plugins/git/internal/index"
)

// folderOf returns the folder of a path, with a final slash unless it is the top.
func folderOf(name string) string { return name[:strings.LastIndexByte(name, '/')+1] }

// attributesOf returns what the attribute files say of a file.
func (r *repo) attributesOf(name string) map[string]string {
	if r.overrides == nil {
		text, _ := readText(r.commonDir + "/info/attributes")
		r.overrides = glob.Attributes{}.With("", text, r.config.ignoreCase)
	}
	return append(slices.Clip(r.attributesIn(folderOf(name))), r.overrides...).Of(name)
}

// attributesIn returns the lines of the user's file, and of those in a folder and above it.
func (r *repo) attributesIn(folder string) glob.Attributes {
	lines, known := r.attributes[folder]
	if known {
		return lines
	}
	if folder == "" {
		lines = lines.With("", r.userRules("core.attributesfile", "mcprun.attributes"), r.config.ignoreCase)
	} else {
		lines = r.attributesIn(folderOf(folder[:len(folder)-1]))
	}
	if name := folder + ".gitattributes"; r.root != "" {
		lines = lines.With(folder, r.attributesFile(name), r.config.ignoreCase)
	}
	r.attributes[folder] = lines
	return lines
}

func (r *repo) attributesFile(name string) string {
	if blob, changes := r.arriving[name]; changes {
		data, _ := r.objects.ReadAs(plumbing.BlobObject, blob)
		return string(data)
	}
	// Listing the folder would keep all its names in memory.
	if visible(r.onDisk(name)) {
		if info, err := os.Lstat(r.onDisk(name)); err == nil {
			return r.rulesFile(name, info.Mode().IsRegular())
		}
	}
	return r.rulesFile(name, false)
}

// rulesFile returns the text of a .gitignore or a .gitattributes: as it is on disk, or else as it is staged.
func (r *repo) rulesFile(name string, onDisk bool) string {
	var data []byte
	if onDisk {
		data, _ = readFile(r.onDisk(name), maxTextFile)
	} else if x, err := r.readIndex(); err == nil {
		if e := index.Find(x.Entries, name); e != nil {
			data, _ = r.objects.ReadAs(plumbing.BlobObject, e.ID)
		}
	}
	return string(data)
}

// userRules returns the user's own ignore or attribute rules: those in the file that
// the repository's config names, or else those that mcprun took at install.
func (r *repo) userRules(fileKey, linesKey string) string {
	file := r.config.get(fileKey)
	if file == "" {
		return strings.Join(r.config.list(linesKey), "\n")
	} else if file = from(r.root, file); !visible(file) {
		r.note("The repository's %s is %s, which is not granted, so its rules do not count here.", fileKey, file)
		return ""
	}
	text, _ := readText(file)
	return text
}

// baseIgnores returns the rules that hold before any .gitignore.
func (r *repo) baseIgnores() glob.Rules {
	exclude, _ := readText(r.commonDir + "/info/exclude")
	return glob.Rules{}.With("", r.userRules("core.excludesfile", "mcprun.ignore")+"\n"+exclude, r.config.ignoreCase)
}

// sparseFilter returns a test of whether a sparse checkout leaves a file out.
func (r *repo) sparseFilter() func(name string) bool {
	text, err := readText(r.gitDir + "/info/sparse-checkout")
	rules, sparse := glob.Rules{}.With("", text, r.config.ignoreCase), err == nil && r.config.flag("core.sparsecheckout", false)
	return func(name string) bool {
		for isFolder := false; sparse && name != "."; name, isFolder = path.Dir(name), true {
			if listed, decided := rules.Match(name, isFolder); decided {
				return !listed
			}
		}
		return sparse
	}
}
