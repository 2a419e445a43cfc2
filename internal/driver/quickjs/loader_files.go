package quickjs

import (
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
)

// The loader is the resolver's file system. It reads the module directly, and all
// else by the operations that the script itself has: through the gate, and into
// the journal.

// module returns the module's archive, and stops the guest if there is none.
func (l *jsLoader) module() *unpacked {
	if l.unpacked == nil {
		var err error
		if l.unpacked, err = l.bundle.stored.unpack(); err != nil {
			panic(jsStop{err})
		}
	}
	return l.unpacked
}

// lines returns the module's line tables, which are empty if it cannot be read.
func (l *jsLoader) lines() *jspack.Lines {
	module := new(jspack.Module)
	_ = catch(func() { module = l.module().Module })
	return module.Lines()
}

// follow returns a name of the archive without its links.
func (l *jsLoader) follow(name string) string {
	given := strings.TrimPrefix(name, jspack.AppFolder)
	if real := l.module().head.Follow(given); real != given {
		return path.Join(jspack.AppFolder, real)
	}
	return name
}

// find looks for a path in the module.
func (l *jsLoader) find(guest string) (name string, kind jsload.Kind, inside bool) {
	if name, inside = appName(guest); !inside {
		return "", jsload.Absent, false
	}
	name = l.follow(name)
	switch entry, found := l.module().Stat(name); {
	case !found:
		return name, jsload.Absent, true
	case entry.Type.IsDir():
		return name, jsload.Folder, true
	}
	return name, jsload.File, true
}

// observe runs a file operation on the script's behalf.
func (l *jsLoader) observe(name string, params object) (any, error) {
	if err := l.Ctx.Err(); err != nil {
		panic(jsStop{err})
	}
	op := jsOperation{Name: name, Params: []byte(asText(params))}
	result, err := l.operate(op, nil)
	l.journal.record(l.script, op, nil, result, err)
	return result, err
}

func (l *jsLoader) Kind(guest string) jsload.Kind {
	if _, kind, inside := l.find(guest); kind != jsload.Absent || inside && !l.withStorage {
		return kind
	}
	var status struct{ Mode uint32 }
	result, err := l.observe("stat", object{"path": guest})
	if text, _ := result.(string); err != nil || json.Unmarshal([]byte(text), &status) != nil {
		return jsload.Absent
	}
	const typeMask, folder = 0o170000, 0o040000
	if status.Mode&typeMask == folder {
		return jsload.Folder
	}
	return jsload.File
}

func (l *jsLoader) RealPath(guest string) string {
	if name, _, inside := l.find(guest); inside {
		return guestPath(name)
	}
	result, err := l.observe("realpath", object{"path": guest})
	if real, ok := result.(string); ok && err == nil {
		return real
	}
	return guest
}

func (l *jsLoader) Read(guest string, limit int) ([]byte, error) {
	if name, kind, _ := l.find(guest); kind == jsload.File {
		return l.module().ReadUpTo(name, limit)
	}
	opened, err := l.observe("open", object{"path": guest})
	if err != nil {
		return nil, err
	}
	text, _ := opened.(string)
	fd, _ := strconv.Atoi(text)
	defer l.observe("close", object{"fd": fd}) //nolint:errcheck // it was only read
	const step = 1 << 20
	for data := []byte{}; len(data) <= limit; {
		result, err := l.observe("read", object{"fd": fd, "length": step, "position": -1})
		part, _ := result.([]byte)
		if err != nil || len(part) == 0 {
			return data, err
		}
		data = append(data, part...)
	}
	return nil, fmt.Errorf("%s is larger than the limit of %d MiB", guest, limit>>20)
}

// source returns a file of code.
func (l *jsLoader) source(guest string) ([]byte, error) {
	data, err := l.Read(guest, jspack.MaxFileSize)
	return jsload.Source(data), err
}

// resolve returns what a specifier means in a file.
func (l *jsLoader) resolve(specifier, from string, mode jsload.Mode) (jsload.Target, error) {
	l.resolver.Files, l.resolver.Top = l, jspack.AppPath
	if alias, ok := l.module().head.Aliases[strings.TrimPrefix(from, jspack.AppPath+"/")][specifier]; ok {
		return l.resolver.Resolve(path.Join(jspack.AppPath, alias), from, jsload.Require)
	}
	target, err := l.resolver.Resolve(specifier, from, mode)
	if isPath := jsload.IsPath(specifier) || strings.HasPrefix(specifier, "file:"); err != nil && isPath && l.started {
		// The server may have written the file beside its own.
		l.withStorage = true
		defer func() { l.withStorage = false }()
		return l.resolver.Resolve(specifier, from, mode)
	}
	return target, err
}
