package sandbox

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/lazy"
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

// namesPath matches the arguments of a tool that hold paths. Any other may hold
// a file's contents, which must not change even if they read as a path.
var namesPath = lazy.Regexp(`(?i)(path|file_?name|dir|directory|directories|folder)s?$|^(file|root|cwd|source|src|destination|dest)s?$`)

// GuestCall returns the parameters of a tool call with their paths in
// GuestSpelling, since a server that believes itself on POSIX refuses C:\a.
func (s *Sandbox) GuestCall(params json.RawMessage) json.RawMessage {
	if runtime.GOOS != "windows" || len(s.Access.Paths()) == 0 {
		return params
	}
	var call map[string]any
	decoder := json.NewDecoder(bytes.NewReader(params))
	decoder.UseNumber()
	if decoder.Decode(&call) != nil {
		return params
	}
	changed := false
	var respell func(key string, value any) any
	respell = func(key string, value any) any {
		switch v := value.(type) {
		case map[string]any:
			for key := range v {
				v[key] = respell(key, v[key])
			}
		case []any:
			for i := range v {
				v[i] = respell(key, v[i])
			}
		case string:
			if filepath.IsAbs(v) && namesPath().MatchString(key) {
				changed = true
				return s.GuestSpelling(v)
			}
		}
		return value
	}
	if respell("", call["arguments"]); !changed {
		return params
	}
	return JSON(call)
}
