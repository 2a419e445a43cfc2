package term

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// NoShell returns cmd, made to fail if a shell would read one of its arguments
// as more than text. Windows runs a batch file through cmd.exe, which has no
// quoting that holds for every character.
func NoShell(cmd *exec.Cmd) *exec.Cmd {
	batch := slices.Contains([]string{".bat", ".cmd"}, strings.ToLower(filepath.Ext(strings.TrimRight(cmd.Path, ". "))))
	if batch && cmd.Err == nil && strings.ContainsAny(strings.Join(cmd.Args[1:], " "), "&|<>^%!\"()\r\n") {
		cmd.Err = fmt.Errorf("%s is a batch file, and cmd.exe would take part of its arguments for a command", Clean(cmd.Path))
	}
	return cmd
}
