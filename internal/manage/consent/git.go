package consent

import "github.com/mcprun/mcprun/manifest"

func gitPowers(a *manifest.Access) (can []string) {
	if a.Git() {
		can = append(can, "stage, commit and move branches in the git repositories of the folders that it may change "+
			"(their objects, refs, logs and index; never their config or hooks)")
	}
	for _, setting := range a.Manifest().Config {
		if setting.From != "" {
			return append(can, "learn your name and e-mail address from your git settings, with those for line endings, ignored files, hooks and signing")
		}
	}
	return can
}
