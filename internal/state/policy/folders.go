package policy

import (
	"slices"

	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// FolderPlugins names the bundled plugins that get the folders of flags: fs, and
// then the readers of other kinds of file. The Desktop bundle has them all, and
// serve those that --with names.
func FolderPlugins(flags Flags) []string {
	names := []string{"fs"}
	for _, name := range []string{"documents", "data"} {
		if (flags.Desktop || slices.Contains(flags.With, name)) && slices.Contains(store.BundledNames(), name) {
			names = append(names, name)
		}
	}
	return names
}

// shareFolders lets the readers beside fs read the folders of flags, but for what is hidden from fs.
func shareFolders(c map[string]candidate, flags Flags) {
	for _, name := range FolderPlugins(flags)[1:] {
		reader := c[name]
		if reader.Plugin == nil || !reader.Bundled || reader.Source != name {
			continue // Another's plugin must not get the folders by its name.
		}
		var paths []manifest.PathGrant
		for _, path := range flags.Paths {
			path.Write = false
			paths = append(paths, path)
		}
		reader.ByFlags, reader.Grant.Paths = len(paths) > 0 || reader.Origin == Bundled, append(paths, reader.Grant.Paths...)
		if fs := c["fs"].Plugin; fs != nil && len(paths) > 0 {
			reader.Grant.Deny = slices.Concat(fs.Grant.Deny, reader.Grant.Deny)
		}
		c[name] = reader
	}
}
