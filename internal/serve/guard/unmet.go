package guard

import (
	"path"
	"slices"
	"strings"
)

// These are the arguments with which like tools of other servers are told to change
// nothing, or something else. Other unknown keys are let through, since some hosts add
// their own to every call. So is a nested one that could be data, such as a person's position.
var (
	rehearsing = strings.Fields(`dryrun preview simulate checkonly`)
	steering   = strings.Fields(`check append prepend insert mode flag flags overwrite createonly ifnotexists copy amend hard soft
		line lines startline endline offset position file files path paths target revision commit change changeid ids since`)
)

var separators = strings.NewReplacer("_", "", "-", "")

// changesMeaning reports whether a tool that ignored an unknown key would make a change
// that was not asked for, as by deleting under dryRun, or replacing a file under append.
func changesMeaning(key string) bool {
	key = separators.Replace(strings.ToLower(key))
	return slices.Contains(rehearsing, path.Base(key)) || slices.Contains(steering, key)
}
