package grants

import (
	"fmt"

	"github.com/mcprun/mcprun/manifest"
)

// FromFlags reads flags of `mcprun grant`, as a denial gives them.
func FromFlags(words []string) (g manifest.Grant, _ error) {
	for len(words) > 0 {
		flag := words[0]
		if bare := map[string]*bool{"--storage": &g.Accepted.Storage, "--git": &g.Accepted.Git}[flag]; bare != nil {
			*bare, words = true, words[1:]
			continue
		} else if len(words) < 2 {
			return g, fmt.Errorf("%.40q has no value", flag)
		}
		value := words[1]
		switch words = words[2:]; flag {
		case "--read", "--write":
			path, err := manifest.ParsePathGrant(value, flag == "--write")
			if err != nil {
				return g, err
			}
			g.Paths = append(g.Paths, path)
		case "--deny":
			g.Deny = append(g.Deny, value)
		case "--http":
			g.HTTP = append(g.HTTP, value)
		case "--tcp":
			g.TCP = append(g.TCP, value)
		case "--env":
			g.Accepted.Env = append(g.Accepted.Env, value)
		case "--client":
			g.Accepted.Client = append(g.Accepted.Client, value)
		default:
			return g, fmt.Errorf("%.40q is not something to grant", flag)
		}
	}
	return g, nil
}

// PathFlag returns the flag that grants path.
func PathFlag(path manifest.PathGrant) []string {
	if path.Write {
		return []string{"--write", path.String()}
	}
	return []string{"--read", path.String()}
}
