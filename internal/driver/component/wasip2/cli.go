package wasip2

import (
	"io"
	"maps"
	"slices"

	"github.com/tetratelabs/wazero/sys"

	"github.com/mcprun/mcprun/internal/engine/component"
)

// Stdin is a guest's standard input.
type Stdin interface {
	// HasInput reports whether Take may be called.
	HasInput() bool
	// Take removes up to limit bytes, and returns none at the end.
	Take(limit int) []byte
}

// Text returns a Stdin that holds data and then ends.
func Text(data []byte) Stdin { return &text{data} }

type text struct{ rest []byte }

func (*text) HasInput() bool { return true }

func (t *text) Take(limit int) (data []byte) {
	limit = min(limit, len(t.rest))
	data, t.rest = t.rest[:limit], t.rest[limit:]
	return data
}

type stdinSource struct{ Stdin }

func (s stdinSource) ready() bool { return s.HasInput() }
func (stdinSource) await(w *Wait) { w.Input = true }

func (s stdinSource) read(limit int) ([]byte, error) {
	if limit == 0 || !s.HasInput() {
		return nil, nil
	} else if data := s.Take(limit); len(data) > 0 {
		return data, nil
	}
	return nil, io.EOF
}

// A direct sink has written all that it took.
type direct struct {
	always
	to func([]byte) (int, error)
}

func (direct) failure() error { return nil }

func (d direct) write(data []byte) error {
	_, err := d.to(data)
	return err
}

// variables returns the guest's environment.
func (s *State) variables() map[string]string {
	environ, err := s.Sandbox.Environ(s.Ctx)
	if err != nil {
		panic(err)
	}
	maps.Copy(environ, s.options.Env)
	return environ
}

// config returns the settings and the variables, which is how Wassette gives those.
func (s *State) config() map[string]string {
	values := s.variables()
	maps.Copy(values, s.Sandbox.Access.Settings())
	return values
}

func pairs(values map[string]string) (list []value) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list = append(list, []value{name, values[name]})
	}
	return list
}

func configFuncs() funcs {
	return funcs{
		"get-all": func(s *State, _ []value) value { return ok(pairs(s.config())) },
		"get": func(s *State, args []value) value {
			key := args[0].(string)
			if found, set := s.config()[key]; set {
				return ok(component.Some(found))
			} else if secret := s.Sandbox.Manifest.Secrets[key]; !secret.Expose {
				return ok(component.None())
			}
			found, err := s.Sandbox.Secrets.Exposed(s.Ctx, key)
			if err != nil {
				return component.Err(variant{Case: "upstream", Value: err.Error()})
			}
			return ok(component.Some(found))
		},
	}
}

func log(s *State, args []value) {
	level, topic, message := args[0].(variant).Case, args[1].(string), args[2].(string)
	switch level {
	case "trace":
		level = "debug"
	case "debug", "info", "warn":
	default:
		level = "error"
	}
	if topic != "" {
		message = topic + ": " + message
	}
	s.Sandbox.Log(level, message)
}

func cliInterfaces() map[string]funcs {
	noTerminal := func(*State, []value) value { return component.None() }
	return map[string]funcs{
		"wasi:cli/environment@0.2": {
			"get-environment": func(s *State, _ []value) value {
				environ := map[string]string{"PWD": s.Files.WorkDir()}
				maps.Copy(environ, s.variables())
				return pairs(environ)
			},
			"get-arguments": func(s *State, _ []value) value {
				list := []value{s.Sandbox.Manifest.Name}
				for _, arg := range s.options.Args {
					list = append(list, arg)
				}
				return list
			},
			"initial-cwd": func(s *State, _ []value) value { return component.Some(s.Files.WorkDir()) },
		},
		"wasi:cli/exit@0.2": {
			"exit": func(_ *State, args []value) value {
				if args[0].(variant).Case == "ok" {
					panic(sys.NewExitError(0))
				}
				panic(sys.NewExitError(1))
			},
			"exit-with-code": func(_ *State, args []value) value { panic(sys.NewExitError(uint32(args[0].(uint8)))) },
		},
		"wasi:cli/stdin@0.2":  {"get-stdin": func(s *State, _ []value) value { return s.input(stdinSource{s.options.Stdin}, nil) }},
		"wasi:cli/stdout@0.2": {"get-stdout": func(s *State, _ []value) value { return s.output(direct{to: s.options.Stdout.Write}, nil) }},
		"wasi:cli/stderr@0.2": {"get-stderr": func(s *State, _ []value) value { return s.output(direct{to: s.Stderr.Write}, nil) }},

		"wasi:cli/terminal-stdin@0.2":  {"get-terminal-stdin": noTerminal},
		"wasi:cli/terminal-stdout@0.2": {"get-terminal-stdout": noTerminal},
		"wasi:cli/terminal-stderr@0.2": {"get-terminal-stderr": noTerminal},

		"wasi:config/store@0.2":    configFuncs(),
		"wasi:config/runtime@0.2":  configFuncs(), // its name in earlier drafts
		"wasi:logging/logging@0.1": {"log": action(log)},
		"wasi:logging/logging":     {"log": action(log)},
	}
}
