package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
)

// A Question asks for the value of an input that is no secret.
type Question struct {
	// Key is the input's name, as --config takes it.
	Key string
	Input
}

// Check returns an error unless value fits the input.
func (q Question) Check(value string) error {
	_, notNumber := strconv.ParseFloat(value, 64)
	switch {
	case len(q.Choices) > 0 && !slices.Contains(q.Choices, value):
		return fmt.Errorf("%s must be one of %s", q.Key, strings.Join(q.Choices, ", "))
	case q.Format == "number" && notNumber != nil:
		return fmt.Errorf("%s must be a number", q.Key)
	case q.Format == "boolean" && value != "true" && value != "false":
		return fmt.Errorf("%s must be true or false", q.Key)
	}
	return nil
}

// A Launch is a way with its inputs filled in.
type Launch struct {
	Source string
	// FileSHA256, if set, is what the download must hash to.
	FileSHA256 string
	Args       []string
	Env        map[string]string
	// Headers are lines for --header, with {} in place of a secret.
	Headers []string
	// Secrets are the variables that it needs as secrets.
	Secrets []string
	// OptionalFlags would give it what it can do without.
	OptionalFlags [][]string
	// IgnoresRuntime is set if it has arguments for npx, uvx or Docker, which are not used.
	IgnoresRuntime bool
}

// Launch fills in w's inputs. answer returns "" for an input that gets no value.
func (w Way) Launch(answer func(Question) (string, error)) (*Launch, error) {
	f := &filler{answer: answer, Launch: Launch{Source: w.Source, Env: map[string]string{}, IgnoresRuntime: len(w.pkg.RuntimeArguments) > 0}}
	switch w.Via {
	case ViaPackage:
		f.FileSHA256 = w.pkg.FileSHA256
	case ViaNPM, ViaPyPI: // a plugin's own manifest says what it needs
		for i, argument := range w.pkg.PackageArguments {
			f.argument(argument, i)
		}
		for _, variable := range w.pkg.EnvironmentVariables {
			f.variable(variable)
		}
	case ViaRemote:
		f.Source = "remote:" + f.value("url", Input{Value: w.remote.URL, Variables: w.remote.Variables, IsRequired: true})
		if left := placeholder().FindString(f.Source); left != "" {
			f.err = cmp.Or(f.err, fmt.Errorf("its address has %.40s, which its entry does not declare: fill it in, and install %.200s", left, f.Source))
		}
		for _, header := range w.remote.Headers {
			f.header(header)
		}
	}
	return &f.Launch, f.err
}

// A filler keeps its first error, and asks nothing after it.
type filler struct {
	Launch
	answer func(Question) (string, error)
	err    error
}

var (
	placeholder  = lazy.Regexp(`\{[^{}]+\}`)
	variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)
	headerName   = lazy.Regexp(`^[\w-]+$`)
)

// secret reports whether the user would have to put a secret into the input.
func (in Input) secret() bool {
	for name, part := range in.Variables {
		if part.IsSecret && strings.Contains(in.Value, "{"+name+"}") {
			return true
		}
	}
	return in.IsSecret && (in.Value == "" || strings.Contains(in.Value, "{"))
}

// value returns what an input comes to, or "" if a part of it has no value.
func (f *filler) value(key string, in Input) string {
	if f.err != nil {
		return ""
	}
	if in.Value == "" {
		var value string
		if value, f.err = f.answer(Question{key, in}); value == "" && !in.IsRequired {
			f.OptionalFlags = append(f.OptionalFlags, []string{"--config", key + "=VALUE"})
		}
		return value
	}
	whole := true
	value := placeholder().ReplaceAllStringFunc(in.Value, func(braced string) string {
		name := braced[1 : len(braced)-1]
		part, known := in.Variables[name]
		if !known {
			return braced
		}
		part.IsRequired, part.Variables = in.IsRequired, nil
		value := f.value(name, part)
		whole = whole && value != ""
		return value
	})
	if !whole {
		return ""
	}
	return value
}

func (f *filler) argument(in Input, position int) {
	key := cmp.Or(strings.Trim(in.Name, "-="), in.ValueHint, fmt.Sprint("argument", position+1))
	if in.secret() {
		return // an optional one; see exposedSecret
	}
	named := in.Type == "named" && in.Name != ""
	if named && !strings.HasPrefix(in.Name, "-") {
		in.Name = "--" + in.Name
	}
	isSwitch := named && in.Value == "" && (in.Format == "boolean" || in.Format+in.Default == "" && len(in.Choices) == 0)
	switch value := f.value(key, in); {
	case value == "" || isSwitch && value == "false":
	case isSwitch && value == "true":
		f.Args = append(f.Args, in.Name)
	case named && strings.HasSuffix(in.Name, "="):
		f.Args = append(f.Args, in.Name+value)
	case named:
		f.Args = append(f.Args, in.Name, value)
	default:
		f.Args = append(f.Args, value)
	}
}

// guessSecret marks a token that its author forgot to. It would be stored and shown in the clear.
func (in *Input) guessSecret() {
	plain := in.Default != "" || len(in.Choices) > 0 || in.Format != "" && in.Format != "string"
	in.IsSecret = in.IsSecret || !plain && (jsbuild.IsSecret(strings.ToUpper(strings.ReplaceAll(in.Name, "-", "_"))) || strings.EqualFold(in.Name, "Authorization"))
}

func (f *filler) variable(in Input) {
	in.guessSecret()
	switch {
	case !variableName().MatchString(in.Name):
		f.err = cmp.Or(f.err, fmt.Errorf("its entry has the variable %.40q, which is no variable's name", in.Name))
	case in.secret() && in.IsRequired:
		f.Secrets = append(f.Secrets, in.Name)
	case in.secret():
		f.OptionalFlags = append(f.OptionalFlags, []string{"--secret", in.Name})
	default:
		if value := f.value(in.Name, in); value != "" {
			f.Env[in.Name] = value
		}
	}
}

func (f *filler) header(in Input) {
	in.guessSecret()
	for _, part := range in.Variables {
		in.IsRequired = in.IsRequired || part.IsRequired && in.secret()
	}
	value := "{}"
	switch secret := in.secret(); {
	case secret && strings.EqualFold(in.Name, "Authorization") && (in.Value == "" || !in.IsRequired):
		return // every remote plugin takes a bearer token, or a login
	case secret && in.Value != "":
		value = f.aroundSecret(in)
	case !secret:
		value = f.value(in.Name, in)
	}
	line := in.Name + ": " + value
	switch {
	case value == "":
	// ${NAME} would send the user's variable.
	case !headerName().MatchString(in.Name) || strings.Contains(value, "${") || strings.Count(value, "{}") != map[bool]int{true: 1}[in.secret()]:
		f.err = cmp.Or(f.err, fmt.Errorf("its entry has the header %.80q, which mcprun cannot send", line))
	case in.secret() && !in.IsRequired:
		f.OptionalFlags = append(f.OptionalFlags, []string{"--header", line})
	default:
		f.Headers = append(f.Headers, line)
	}
}

// aroundSecret returns a header's value with {} in place of its secret part.
func (f *filler) aroundSecret(in Input) string {
	if len(in.Variables) == 0 {
		return placeholder().ReplaceAllString(in.Value, "{}")
	}
	for _, name := range lists.Keys(in.Variables) {
		if in.Variables[name].IsSecret || len(in.Variables) == 1 {
			in.Value = strings.ReplaceAll(in.Value, "{"+name+"}", "{}")
		}
	}
	return f.value(in.Name, in)
}
