package adopt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/runtime"
)

// find tries the surest signs first.
func (f failure) find() *Refusal {
	for _, sign := range []func() *Refusal{f.memory, f.beyondWasm, f.module, f.variable, f.file, f.guessedSecret, f.network, f.time, f.arguments} {
		if r := sign(); r != nil {
			return r
		}
	}
	return f.unknown()
}

func (f failure) limit(which string) *Refusal {
	limit, ok := errors.AsType[*runtime.LimitError](f.Err)
	if !ok || limit.Limit != which {
		return nil
	}
	return &Refusal{cause: fmt.Sprintf("it passed its %s limit of %s while it started", which, limit.Value), flags: limit.Flag, Limit: true}
}

func (f failure) memory() *Refusal {
	r := f.limit("memory")
	if r != nil {
		r.Final = true
	}
	return r
}

// time is not final: a server may wait for what it has not been granted.
func (f failure) time() *Refusal { return f.limit("time") }

func (f failure) beyondWasm() *Refusal {
	if strings.Contains(f.said, "cannot listen for connections") {
		return &Refusal{
			cause: "it listens for connections, which a plugin cannot", Final: true, flags: f.exampleArguments(),
			advice: "Most such servers can use stdio instead, as with -- --stdio or -- --transport stdio: see its README.",
		}
	}
	if f.Native {
		return nil
	}
	// Libraries look for programs that they can do without, so the server must blame this one.
	program := programIn(f.Denials)
	blamed := strings.Contains(f.said, "child_process") || program != "" && regexp.MustCompile(`(?i)\b`+regexp.QuoteMeta(program)+`\b`).MatchString(f.said)
	if !blamed && (f.Log != "" || len(f.Denials) > 1) {
		program = ""
	}
	if need := impossible(f.said, program); need != "" {
		return &Refusal{cause: "it " + need, advice: beyondWasm(), Final: true, notInWasm: true}
	}
	return nil
}

// missingModule matches Python's and Node's last words for an import that failed.
var missingModule = lazy.Regexp(`(?m)^(?:ModuleNotFoundError: No module named|Error.*: Cannot find (?:module|package)) '([^'\n]{1,200})'`)

func (f failure) module() *Refusal {
	match := missingModule().FindStringSubmatch(f.said)
	if !f.Native || match == nil {
		return nil
	}
	advice := "Run `npm install` in its project. A file of its own must lie in the folder that has its package.json."
	if strings.HasPrefix(match[0], "ModuleNotFoundError") {
		advice = "For a pypi: source, add: --with PACKAGE. For a script, name the Python that has it, as in exec:.venv/bin/python, " +
			"or use: exec:uv -- run --with PACKAGE SCRIPT"
	}
	return &Refusal{cause: "it imports " + match[1] + ", which is not installed where it runs", advice: advice, Final: true}
}

func (f failure) variable() *Refusal {
	names := f.variablesIn(f.said)
	if len(names) == 0 || len(names) > maxNamed || len(f.deniedFlags()) > 0 && networkTrouble().MatchString(f.said) {
		return nil
	}
	return f.giving("it asks for "+strings.Join(names, ", "), names)
}

var credentialTrouble = lazy.Regexp(`(?i)\b(no|missing)\b.{0,30}(token|key|credential)|(token|key|credential)s?\b.{0,20}(required|missing|not (set|provided|found))`)

// guessedSecret explains a server that listed its tools only when it had made-up
// credentials, or that asks for one without naming its variable.
func (f failure) guessedSecret() *Refusal {
	names := lists.Filter(f.guessed, f.lacks)
	if len(names) == 0 && credentialTrouble().MatchString(f.said) && len(f.Given) == 0 {
		names = lists.Filter(f.Unset(), jsbuild.IsSecret)
	}
	if len(names) == 0 {
		return nil
	}
	return f.giving("it needs a credential, in "+strings.Join(names, " or "), names[:1])
}

// giving is the refusal whose next step is to give variables, and with a secret, a place for it to go.
func (f failure) giving(cause string, names []string) *Refusal {
	r := &Refusal{cause: cause, needsMore: true}
	for _, name := range names {
		r.flags = append(r.flags, f.flagsFor(name)...)
	}
	hidden := func(name string) bool { return slices.Equal(f.flagsFor(name), []string{"--secret", name}) }
	if sites := f.Sites(false); slices.ContainsFunc(names, hidden) && len(f.Grant.HTTP) == 0 {
		if len(sites) == 0 {
			sites = []string{"URL"}
		}
		sites = sites[:min(len(sites), maxOffered)]
		r.flags = append(r.flags, each("--http", slices.Concat(sites, f.Queries(sites)))...)
	}
	return r
}

var (
	fileTrouble    = lazy.Regexp(`(?i)ENOENT|EISDIR|EACCES|EROFS|no such file|not found|not exist|(could not|cannot|failed to|unable to) (find|read|load|open)`)
	networkTrouble = lazy.Regexp(`(?i)may not reach|fetch|ENOTFOUND|ECONN|network|connect`)
	usageTrouble   = lazy.Regexp(`(?i)usage|argument|options?:|commands:|(^|\s)--[a-z]`)
)

func (f failure) file() *Refusal {
	if paths := f.Paths(); len(paths) > 0 {
		return &Refusal{cause: "it may not read " + paths[0] + ": an argument or a variable grants nothing", flags: each("--read", paths), needsMore: true}
	}
	for _, d := range f.Denials {
		if _, err := os.Stat(d.Resource); d.Action == "write" && errors.Is(err, fs.ErrNotExist) && slices.Contains(f.values(), d.Resource) {
			return &Refusal{cause: "it makes " + d.Resource + " as it starts, and no server may change files while it lists its tools", advice: "Make that yourself first, empty."}
		} else if len(d.Flag) == 0 || !strings.Contains(f.said, path.Base(d.Resource)) {
			continue
		} else if d.Action == "read" {
			return &Refusal{cause: "it " + d.Error(), flags: d.Flag, needsMore: true}
		} else if d.Action == "write" {
			return &Refusal{cause: "it writes " + d.Resource + " as it starts, and no server may change files while it lists its tools",
				advice: "If a variable or an argument says where, leave that out or point it under /.mcprun/data, its own storage."}
		}
	}
	if names := lists.Filter(f.Unset(), namesFile().MatchString); len(names) > 0 && fileTrouble().MatchString(f.said) {
		return f.giving("it does not find a file, which "+names[0]+" may name", names[:1])
	}
	return nil
}

// deniedFlags returns the flags for the sites and hosts that it was denied.
func (f failure) deniedFlags() (flags []string) {
	for _, flag := range []string{"--http", "--tcp"} {
		for _, d := range f.Denials {
			if rule := wanted(d, flag); rule != "" && !slices.Contains(flags, rule) && len(flags) < 2*maxNamed {
				flags = append(flags, flag, rule)
			}
		}
	}
	return flags
}

func (f failure) network() *Refusal {
	flags := f.deniedFlags()
	if len(flags) == 0 || usageTrouble().MatchString(f.said) && !networkTrouble().MatchString(f.said) {
		return f.secret()
	}
	return &Refusal{cause: "it must reach " + flags[1] + " to list its tools, which is not granted", flags: flags, needsMore: f.said == "" || networkTrouble().MatchString(f.said)}
}

// secret explains a placeholder that went out as it was.
func (f failure) secret() *Refusal {
	for _, d := range f.Denials {
		if d.Secret != "" {
			return &Refusal{cause: "it " + d.Error(), flags: []string{"--secret", d.Secret}, needsMore: true}
		}
	}
	return nil
}

// exampleArguments returns the arguments that its README gives, if the user gave none.
// A credential is left out, since on a command line it could not be kept secret.
func (f failure) exampleArguments() []string {
	example := []string{"--"}
	for i := 0; i < len(f.Survey.Arguments); i++ {
		arg := f.Survey.Arguments[i]
		if flag, _, joined := strings.Cut(arg, "="); !strings.HasPrefix(flag, "-") || !credential.Named(flag) {
			example = append(example, arg)
		} else if !joined {
			i++
		}
	}
	if len(f.Args) > 0 || len(example) == 1 {
		return nil
	}
	return example
}

func (f failure) arguments() *Refusal {
	if !usageTrouble().MatchString(f.said) {
		return nil
	} else if len(f.Args) > 0 {
		return &Refusal{cause: "it does not accept its arguments", advice: "They are the words after --. Its README says which it takes."}
	} else if example := f.exampleArguments(); example != nil {
		return &Refusal{cause: "it needs arguments", flags: example, advice: "Those are its README's: put your own values in."}
	} else if unset := lists.Filter(f.Survey.Documented, f.lacks); len(unset) > 0 {
		r := f.giving("it lacks its settings", unset[:min(len(unset), maxNamed)])
		r.advice, r.needsMore = "Those are its README's, and some may be optional. Arguments go after --.", false
		return r
	}
	return &Refusal{cause: "it needs arguments", advice: "To go on, put them after --. Its README says which it takes."}
}

func (f failure) unknown() *Refusal {
	r := &Refusal{advice: "Its README says what it needs: give it variables with --env or --secret, and arguments after --."}
	if unset := f.Unset(); len(unset) > 0 && (len(f.Survey.Documented) > 0 || jsbuild.IsSecret(unset[0])) {
		r.advice = "If it lacks a variable, the likeliest is: " + term.Quote(f.flagsFor(unset[0])...)
	} else if example := f.exampleArguments(); example != nil {
		r.advice = "If it lacks arguments, its README gives: " + term.Quote(example...)
	}
	if len(f.Survey.LeftOut) > 0 {
		r.advice += "\nThese files were left out of it: " + strings.Join(f.Survey.LeftOut, ", ") + "."
	}
	return r
}
