package main

import (
	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/manifest"
)

// explainToAuthor words a denial for someone who can change the manifest. grant
// says how this command would give what is lacking, if it can.
func explainToAuthor(d *hostfuncs.Denial, grant string) string {
	text := "denied: the plugin " + term.Clean(d.Error())
	if d.Declare != "" {
		text += "\n  declare in " + manifest.FileName + ": " + term.Clean(d.Declare)
	}
	if grant != "" {
		text += "\n  to grant it: " + term.Clean(grant)
	}
	return text
}

func grantInDev(d *hostfuncs.Denial) string {
	flag := d.Flag
	if n := len(d.Command); n > 0 && (d.Command[0] == "secret" || d.Command[0] == "config") {
		flag = []string{"--" + d.Command[0], d.Command[n-1]}
	}
	if len(flag) == 0 {
		return ""
	}
	return "restart dev with " + term.Quote(flag...)
}
