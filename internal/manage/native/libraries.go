package native

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
)

// ownLibraries returns the shared libraries that a program finds by its own
// search path, outside the system's folders, as one from conda does.
func ownLibraries(program string) (found []string) {
	seen := map[string]bool{}
	var visit func(file string, inherited []string)
	visit = func(file string, inherited []string) {
		f, err := elf.Open(file)
		if err != nil {
			return
		}
		defer f.Close()
		needed, _ := f.ImportedLibraries() // a static program has none of these
		runpath, _ := f.DynString(elf.DT_RUNPATH)
		rpath, _ := f.DynString(elf.DT_RPATH)
		origin := strings.NewReplacer("$ORIGIN", filepath.Dir(file), "${ORIGIN}", filepath.Dir(file))
		dirs := slices.Concat(strings.Split(origin.Replace(strings.Join(append(runpath, rpath...), ":")), ":"), inherited)
		for _, name := range needed {
			at := slices.IndexFunc(dirs, func(dir string) bool { return filepath.IsAbs(dir) && isELF(filepath.Join(dir, name)) })
			if at < 0 || seen[name] || name != filepath.Base(name) || InSystem(filepath.Join(dirs[at], name)) {
				continue
			}
			seen[name], found = true, append(found, filepath.Join(dirs[at], name))
			visit(filepath.Join(dirs[at], name), dirs)
		}
	}
	visit(program, nil)
	return found
}

func isELF(file string) bool { return strings.HasPrefix(head(file), elf.ELFMAG) }
