package sandbox

import (
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
)

// GuestSpelling returns an argument or a variable's value as the guest needs it:
// a Windows path, alone or after an option's "=", becomes the guest's path for it.
func (s *Sandbox) GuestSpelling(value string) string {
	option := ""
	if strings.HasPrefix(value, "-") {
		option = value[:strings.IndexByte(value, '=')+1]
	}
	if runtime.GOOS != "windows" || !filepath.IsAbs(value[len(option):]) {
		return value
	}
	files, err := hostfuncs.NewFiles(s.Files)
	if err != nil {
		return value // the instance's own gate reports it
	}
	defer files.Close()
	return option + files.GuestPath(value[len(option):])
}

// Args returns the manifest's arguments, each in its GuestSpelling.
func (s *Sandbox) Args() []string {
	args := []string{}
	for _, arg := range s.Manifest.Args {
		args = append(args, s.GuestSpelling(arg))
	}
	return args
}
