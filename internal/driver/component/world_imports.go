package component

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/component"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// maxTypedPath is past the longest path that the file gate accepts.
const maxTypedPath = 16 << 10

type (
	arguments = []component.Value
	// worldFuncs are an interface's functions. A component of any shape may import them.
	worldFuncs map[string]func(in *component.Instance, args arguments) component.Value
)

// addWorld puts the imports of sdk-guest/wit in host.
func addWorld(host component.Host) {
	for name, funcs := range map[string]worldFuncs{"mcprun:plugin/host@1": hostImports(), "mcprun:plugin/files@1": fileImports()} {
		host[name] = component.Interface{}
		for function, run := range funcs {
			host[name][function] = func(in *component.Instance, args arguments) (component.Value, error) {
				in.StopIfEnded() // the meter counts a call as one step, whatever it costs
				return run(in, args), nil
			}
		}
	}
}

//nolint:unparam // The functions share one signature, though some have no result.
func hostImports() worldFuncs {
	return worldFuncs{
		"notify": func(in *component.Instance, args arguments) component.Value {
			if params, err := jsonArgument(args[1]); err == nil {
				sandbox.Notify(in.Ctx, args[0].(string), params)
			}
			return nil
		},
		"ask": func(in *component.Instance, args arguments) component.Value {
			var answer json.RawMessage
			params, err := jsonArgument(args[1])
			if method := args[0].(string); err == nil && method == "mcprun/ask" {
				answer, err = sandbox.AskAll(in.Ctx, params)
			} else if err == nil {
				answer, err = sandbox.Ask(in.Ctx, method, params)
			}
			in.StopIfEnded() // a cancelled call must not go on as if the user had declined
			return hostResult(in, string(answer), err)
		},
		"setting": func(in *component.Instance, args arguments) component.Value {
			if value, ok := in.Sandbox.Access.Settings()[args[0].(string)]; ok {
				return component.Some(value)
			}
			return component.None()
		},
		"secret": func(in *component.Instance, args arguments) component.Value {
			value, err := in.Sandbox.Secrets.Exposed(in.Ctx, args[0].(string))
			return hostResult(in, value, err)
		},
		"log": func(in *component.Instance, args arguments) component.Value {
			level := map[string]string{"debug": "debug", "warning": "warn", "error": "error"}[args[0].(component.Variant).Case]
			in.Sandbox.Log(cmp.Or(level, "info"), args[1].(string))
			return nil
		},
	}
}

func jsonArgument(argument component.Value) (json.RawMessage, error) {
	text := argument.(string)
	if len(text) > sandbox.MaxQuestion {
		return nil, fmt.Errorf("the parameters are over the limit of %d MiB", sandbox.MaxQuestion>>20)
	} else if !json.Valid([]byte(text)) {
		return nil, errors.New("the parameters are not JSON")
	}
	return json.RawMessage(text), nil
}

func hostResult(in *component.Instance, value string, err error) component.Value {
	if err == nil {
		return component.Ok(value)
	}
	failure := component.Variant{Case: "failed", Value: in.Sandbox.Secrets.Scrub(err.Error())}
	if errors.As(err, new(*hostfuncs.Denial)) {
		failure.Case = "denied"
	}
	return component.Err(failure)
}

func fileImports() worldFuncs {
	return worldFuncs{
		"folders": func(in *component.Instance, _ arguments) component.Value {
			folders := []component.Value{}
			for _, folder := range in.Files.Folders() {
				folders = append(folders, []component.Value{folder.Path, folder.Write, folder.File})
			}
			return folders
		},
		"resolve": func(in *component.Instance, args arguments) component.Value {
			if typed := args[0].(string); len(typed) < maxTypedPath {
				return component.Ok(in.Files.GuestPath(typed))
			}
			return component.Err([]component.Value{"ENAMETOOLONG", "filename too long"})
		},
		"replace": func(in *component.Instance, args arguments) component.Value {
			if old := args[2].(component.Variant); old.Case == "some" {
				return fileResult(nil, in.Files.ReplaceIf(pathArgument(in, args[0]), old.Value.([]byte), args[1].([]byte)))
			}
			return fileResult(nil, in.Files.Replace(pathArgument(in, args[0]), args[1].([]byte)))
		},
		"move": func(in *component.Instance, args arguments) component.Value {
			return fileResult(nil, in.Files.Move(pathArgument(in, args[0]), pathArgument(in, args[1])))
		},
		"mode": func(in *component.Instance, args arguments) component.Value {
			mode, err := in.Files.Mode(pathArgument(in, args[0]))
			return fileResult(uint32(mode), err)
		},
	}
}

// pathArgument starts a relative path at the guest's PWD. One that it cuts is still refused as too long.
func pathArgument(in *component.Instance, argument component.Value) string {
	name := argument.(string)
	if name = name[:min(len(name), maxTypedPath)]; strings.HasPrefix(name, "/") {
		return name
	}
	return in.Files.WorkDir() + "/" + name
}

func fileResult(value component.Value, err error) component.Value {
	if err == nil {
		return component.Ok(value)
	}
	code, cause := hostfuncs.FileError(err)
	return component.Err([]component.Value{code, cause})
}
