package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/store"
)

// A launch is a server's command line, with its runner taken off.
type launch struct {
	file hosts.File
	// registry is "npm", "pypi", "docker", "script" or "exec".
	registry string
	// spec is the package as written, and name the same without a version.
	spec, name string
	args       []string
	env        map[string]string
	dir        string
	// options are those of a pypi: source.
	options map[string][]string
}

func parseLaunch(server hosts.Server) (launch, error) {
	line := append([]string{server.Command}, server.Args...)
	if len(server.Args) == 0 && strings.HasPrefix(server.Command, "npx ") && !strings.ContainsAny(server.Command, `"'`) {
		line = strings.Fields(server.Command) // Cursor takes a whole line as the command
	}
	l := launch{env: map[string]string{}, dir: server.Dir}
	maps.Copy(l.env, server.Env)
	line = l.unwrap(line)
	program, rest := hosts.ProgramName(line[0]), line[1:]
	if len(rest) > 0 && slices.Contains([]string{"npm exec", "pnpm dlx", "yarn dlx", "bun x"}, program+" "+rest[0]) {
		program, rest = "npx", rest[1:]
	}
	if program == "uv" && len(rest) > 1 && rest[0]+" "+rest[1] == "tool run" {
		program, rest = "uvx", rest[2:]
	} else if program == "pipx" && len(rest) > 0 && rest[0] == "run" {
		return l.python("pipx", rest[1:])
	}
	l.registry, l.name, l.spec, l.args = "exec", program, line[0], rest
	switch program {
	case "npx", "bunx", "pnpx":
		l.registry = "npm"
	case "uvx":
		return l.python(program, rest)
	case "docker", "podman":
		return l.container(rest)
	default:
		if slices.Contains(scriptRunners, program) {
			return l.script(program, rest)
		}
		return l, nil
	}
	for len(rest) > 0 && strings.HasPrefix(rest[0], "-") {
		if !slices.Contains([]string{"-y", "--yes", "-q", "--quiet", "--silent", "--prefer-online", "--"}, rest[0]) {
			option, _, _ := strings.Cut(rest[0], "=")
			return l, fmt.Errorf("it gives %s the option %s, which mcprun cannot follow", program, option)
		}
		rest = rest[1:]
	}
	if len(rest) == 0 || rest[0] == "" {
		return l, fmt.Errorf("its command names no package for %s", program)
	}
	return l.fromRegistry(l.registry, rest[0], rest[1:])
}

// fromRegistry takes the package that a runner fetches, and its arguments.
func (l launch) fromRegistry(registry, spec string, args []string) (launch, error) {
	if l.registry, l.spec, l.args = registry, spec, args; spec == "" {
		return l, errors.New("its command names no package")
	}
	if len(l.args) > 0 && l.args[0] == "--" {
		l.args = l.args[1:]
	}
	name, _, _ := strings.Cut(l.spec[1:], "@")
	if l.name = l.spec[:1] + name; l.registry == "npm" && slices.Contains(scriptRunners, l.name) {
		return l.script(l.name, l.args)
	}
	return l, nil
}

// container knows the one image that a bundled plugin stands in for.
func (l launch) container(args []string) (launch, error) {
	const image = "ghcr.io/github/github-mcp-server"
	at := slices.IndexFunc(args, func(arg string) bool { return arg == image || strings.HasPrefix(arg, image+":") })
	if at < 0 {
		return l, nil
	}
	for i := 1; i < at; i++ {
		if strings.HasPrefix(args[i], "--env-file") {
			return l, errors.New("it has options in an --env-file, which would be lost")
		}
		variable, joined := strings.CutPrefix(args[i], "--env=")
		if name, value, ok := strings.Cut(variable, "="); ok && (joined || args[i-1] == "-e" || args[i-1] == "--env") {
			l.env[name] = value
		}
	}
	l.registry, l.name, l.args = "docker", image, args[at+1:]
	return l, nil
}

// launchMove proposes a plugin for the marked entry of a server that the host starts.
func (v variables) launchMove(file hosts.File, marked hosts.Server) (Move, error) {
	if l, err := parseLaunch(marked); err == nil && l.registry+":"+l.name == "npm:mcp-remote" {
		return l.bridge(v)
	}
	server := hosts.Server{Command: v.fill(marked.Command), Dir: v.fill(marked.Dir), Env: map[string]string{}}
	for _, arg := range marked.Args {
		server.Args = append(server.Args, v.fill(arg))
	}
	for name, value := range marked.Env {
		server.Env[name] = v.fill(value)
	}
	l, err := parseLaunch(server)
	if err != nil {
		return Move{}, err
	}
	l.file = file
	return l.move()
}

// bundledModules are the Python servers that a bundled plugin stands in for, however they were installed.
var bundledModules = []string{"mcp-server-fetch", "mcp-server-git", "mcp-server-time"}

func (l launch) move() (Move, error) {
	if l.registry == "exec" && strings.HasPrefix(l.name, "python") && len(l.args) > 1 && l.args[0] == "-m" {
		if name := strings.ReplaceAll(l.args[1], "_", "-"); slices.Contains(bundledModules, name) {
			l.registry, l.name, l.args = "pypi", name, l.args[2:]
		}
	} else if l.registry == "exec" && slices.Contains(bundledModules, l.name) {
		l.registry = "pypi"
	}
	switch l.registry + ":" + l.name {
	case "npm:@modelcontextprotocol/server-filesystem":
		return l.filesystem()
	case "npm:@modelcontextprotocol/server-memory":
		return l.memory()
	case "npm:@modelcontextprotocol/server-postgres":
		return l.postgres()
	case "npm:@modelcontextprotocol/server-github", "docker:ghcr.io/github/github-mcp-server":
		return l.github()
	case "pypi:mcp-server-fetch":
		return l.fetch()
	case "pypi:mcp-server-git":
		return l.git()
	case "pypi:mcp-server-time":
		return l.time(), nil
	}
	switch l.registry {
	case "script":
		return l.moveScript()
	case "pypi":
		return l.keepNative("pypi:" + l.spec)
	case "exec":
		return l.moveProgram()
	}
	return l.npm()
}

func (l launch) npm() (Move, error) {
	if strings.HasPrefix(l.name, ".") || strings.ContainsAny(l.name, `:\`) || strings.Contains(l.name, "/") && l.name[0] != '@' {
		return Move{}, errors.New("its package is a folder or an address, not a name in the npm registry")
	}
	return l.keepServer("npm:" + l.spec)
}

var errCredentialInArguments = errors.New("it takes a credential on its command line, where mcprun could not keep it secret")

// keepServer moves the server itself. The folders on its command line are the
// ones that it is taken to need.
func (l launch) keepServer(source string) (Move, error) {
	m := Move{Source: source, Args: l.args, Package: l.name, Secrets: map[string]store.SecretValue{}}
	m.Grant.Settings = map[string]string{}
	for _, arg := range l.args {
		option, value, _ := strings.Cut(arg, "=")
		if credential.InURL(arg) || credential.InURL(value) || strings.HasPrefix(option, "-") && credential.Named(option) || credential.InText(arg) {
			return Move{}, errCredentialInArguments
		}
		if databaseURL().MatchString(arg) { // whose = is its query's
			value = arg
		}
		l.grantIfPath(&m, cmp.Or(value, arg))
	}
	for _, name := range slices.Sorted(maps.Keys(l.env)) {
		switch value := l.env[name]; {
		case name == "PATH" || name == "HOME" || name == "NODE_PATH" || strings.HasPrefix(strings.ToLower(name), "npm_config_"):
			// These were for npx, not for the server.
		case l.grantIfPath(&m, value) || value == "":
			m.Grant.Settings[name] = value
		case credential.Named(name) || credential.InURL(value):
			m.Secrets[name] = store.SecretValue{Value: value}
		default:
			m.Grant.Settings[name] = value
		}
	}
	return m, nil
}

// path resolves a path on the server's command line.
func (l launch) path(written string) (string, error) {
	path := l.file.Machine.ExpandHome(written)
	if !filepath.IsAbs(path) {
		base := cmp.Or(l.dir, l.file.Project)
		if !filepath.IsAbs(base) {
			return "", fmt.Errorf("its folder %q depends on where the host starts it", written)
		}
		path = filepath.Join(base, path)
	}
	return filepath.Clean(path), nil
}
