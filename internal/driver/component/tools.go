package component

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tetratelabs/wazero/sys"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/component/wasip2"
	"github.com/mcprun/mcprun/internal/engine/component"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A toolSession calls functions in one instance, which it keeps, and runs each
// command in a new one.
type toolSession struct {
	*plugin
	*toolbox
	warm *instance
}

func (s *toolSession) Exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	switch method {
	case driver.Discover: // which comes before an install, and so shows that the component starts
		return &driver.Reply{JSON: []byte("{}")}, s.start(ctx)
	case driver.ListTools:
		listing, err := s.list()
		return &driver.Reply{JSON: listing}, err
	case driver.CallTool:
		var call driver.ToolParams
		if json.Unmarshal(s.box.GuestCall(params), &call) == nil {
			if f, isFunction := s.functions[call.Name]; isFunction {
				return s.call(ctx, f, call.Arguments)
			}
		}
	}
	return s.command(ctx, method, params)
}

func (s *toolSession) start(ctx context.Context) (err error) {
	if s.warm == nil {
		s.warm, err = s.instantiate(ctx, wasip2.Options{})
	}
	return err
}

func (s *toolSession) Close() {
	if s.warm != nil {
		s.warm.Close()
	}
}

func (s *toolSession) call(ctx context.Context, f component.Signature, arguments json.RawMessage) (*driver.Reply, error) {
	args, err := readArguments(f.Type, arguments)
	if err != nil {
		return nil, &driver.Failure{Message: err.Error()}
	} else if err := s.start(ctx); err != nil {
		return nil, err
	}
	in := s.warm
	in.Enter(ctx)
	defer in.Leave()
	returned, err := in.Func(f.Interface, f.Name).Call(args...)
	if err != nil {
		return nil, in.Explain(err)
	}
	if refused := in.MemoryRefused(); refused != nil && isErr(f.Type.Elem, returned) {
		return nil, refused
	}
	return toolResult(f.Type.Elem, returned)
}

func isErr(t *component.Type, v component.Value) bool {
	return t != nil && t.Kind == component.Result && v.(component.Variant).Case == "err"
}

// toolResult makes one of what a function returned. Its text is the value alone,
// without the wrappers of its structured form, and a string is not quoted.
func toolResult(t *component.Type, v component.Value) (*driver.Reply, error) {
	if t == nil {
		return driver.TextReply([]byte("ok")), nil
	}
	failed, before, after, text := isErr(t, v), `,"structuredContent":{"result":`, "}", "ok"
	if t.Kind == component.Result {
		result := v.(component.Variant)
		t, v, before, after = caseType(t, result.Case), result.Value, before+`{"ok":`, "}}"
	}
	encoded := appendJSON(nil, t, v)
	if len(encoded) > sandbox.MaxOutput {
		return nil, sandbox.OutputLimit()
	}
	for t != nil && t.Kind == component.Option && v.(component.Variant).Case == "some" {
		t, v = t.Elem, v.(component.Variant).Value
	}
	switch {
	case t == nil && failed:
		text = "the function failed, and gave no reason"
	case t == nil:
	case t.Kind == component.String:
		text = v.(string)
	case t.Kind == component.Enum:
		text = v.(component.Variant).Case
	default:
		text = string(encoded)
	}
	const content = `{"content":[{"type":"text","attachment":0}]`
	reply := &driver.Reply{Attachments: []string{text}}
	if failed {
		reply.JSON = []byte(content + `,"isError":true}`)
	} else {
		reply.JSON = slices.Concat([]byte(content+before), encoded, []byte(after+"}"))
	}
	return reply, nil
}

func (s *toolSession) command(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	call, err := driver.Declared(s.box.Manifest, method, params)
	if err != nil {
		return nil, err
	}
	var stdout sandbox.Output
	options := wasip2.Options{Stdin: wasip2.Text(call.Stdin()), Stdout: &stdout}
	if options.Args, err = call.Argv(); err != nil {
		return nil, &driver.Failure{Message: err.Error()}
	}
	in, err := s.instantiate(ctx, options)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	in.Enter(ctx)
	defer in.Leave()
	ended := in.run()
	if exit, ok := errors.AsType[*sys.ExitError](ended); !ok || exit.ExitCode() != 0 {
		return nil, in.Explain(ended)
	}
	return driver.TextReply(stdout.Take()), nil
}

// run calls the main function, and returns how it ended: with a trap, or a *sys.ExitError.
func (in *instance) run() error {
	main := in.Func(runInterface, "run")
	if main == nil {
		return errors.New("its wasi:cli/run has no function run")
	}
	result, err := main.Call()
	if err != nil {
		return err
	} else if isErr(main.Type.Elem, result) {
		return sys.NewExitError(1)
	}
	return sys.NewExitError(0)
}
