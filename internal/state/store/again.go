package store

import (
	"maps"
	"slices"
	"strings"
)

// InstallAgain returns the arguments that install p again with one more --secret,
// or nil if its source takes none. Its grant and settings stay without being named.
func (p *Plugin) InstallAgain(secret string) []string {
	if abi := p.Manifest.ABI.Traits(); !p.Manifest.Foreign || !abi.Script && !abi.Component && p.Program == nil {
		return nil
	}
	source := p.Source
	if follow := p.Options["follow"]; len(follow) > 0 && strings.HasPrefix(source, "pypi:") {
		source = "pypi:" + follow[0]
	} else if len(follow) > 0 { // an exact version would end its updates
		source = source[:strings.LastIndex(source, "@")+1] + follow[0]
	}
	args := []string{"install", source, "--as", p.Name, "--unsigned"}
	if p.Store.ProjectDir() != "" {
		args = append(args, "--project")
	}
	flags := map[string][]string{"--pass-env": p.Options["pass-env"], "--secret": append(slices.Clone(p.Options["secret"]), secret)}
	for _, option := range []string{"command", "with", "python"} {
		flags["--"+option] = p.Options[option]
	}
	if p.Unconfined() {
		args = append(args, "--unconfined")
	} else if p.Options["native"] != nil {
		args = append(args, "--native")
	}
	for _, flag := range slices.Sorted(maps.Keys(flags)) {
		for _, value := range flags[flag] {
			args = append(args, flag, value)
		}
	}
	if own := p.Options["args"]; len(own) > 0 {
		args = append(append(args, "--"), own...)
	}
	return args
}
