package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// A Move is the proposal for one of a host's servers.
type Move struct {
	// Server is the entry's name in the host.
	Server string
	// Reason says why the server stays where it is. If it is "", the rest is set.
	Reason string
	// Remote marks a server that runs on another machine.
	Remote bool
	// Off marks a server that the host does not start.
	Off bool

	// Name and Source are those of the plugin that takes its place.
	Name, Source string
	Grant        manifest.Grant
	// Package and Args are those of a server that is kept. Its variables are settings.
	Package string
	Args    []string
	// Secrets holds the values that leave the host's file, or their variables.
	Secrets map[string]store.SecretValue
	// Headers are a remote server's lines, as --header takes them.
	Headers []string
	// Variables are those that the plugin reads at each start. PassEnv are the
	// ones among them that an npm server sees.
	Variables, PassEnv []string
	// Timeout is the host's limit on a call, or 0.
	Timeout time.Duration
	// MemoryFile is the knowledge graph that the memory plugin starts from.
	MemoryFile string
	// Rules are the host's, about single tools.
	Rules []hosts.Rule
	// Note is a difference that the user should know before they agree.
	Note string
	// Confinement is what the plugin will have, and Options are its source's own.
	Confinement string
	Options     map[string][]string

	// mayGoNative lets a Node server that cannot run in Wasm run as a process.
	mayGoNative bool
	// cannotConfine is why no system could confine it, if so.
	cannotConfine error
}

// Plan proposes a move for every server in config but mcprun. It reads files
// and changes nothing.
func Plan(config *hosts.Config) []Move { return Choices{}.Plan(config) }

// Plan is the function of that name, under the user's choices.
func (c Choices) Plan(config *hosts.Config) []Move {
	var moves []Move
	uses := map[string]int{}
	dir, _ := os.Getwd() // without one, no project is the current one
	settings, unreadable := config.Settings(dir)
	for _, server := range config.Servers() {
		if server.IsMcprun() {
			continue
		}
		move, err := propose(config.File, server)
		if err = cmp.Or(err, unreadable); err == nil {
			err = move.takeRules(settings.Rules(server.Name))
		}
		if err == nil {
			err = c.confine(&move, config.File)
		}
		if err != nil {
			move = Move{Reason: err.Error()}
		}
		uses[move.Source]++
		move.Server, move.Remote, move.Off = server.Name, server.URL != "", server.Disabled
		moves = append(moves, move)
	}
	taken := map[string]bool{}
	for i, m := range moves {
		// A bundled plugin's advice calls its tools by their usual names.
		if m.Reason == "" && m.bundled() && uses[m.Source] == 1 {
			moves[i].Name = unique(m.Source, taken)
		} else if m.Reason == "" {
			moves[i].Name = unique(pluginName(m.Server), taken)
		}
	}
	for folder, server := range config.LocalServers() {
		if !server.IsMcprun() {
			reason := "the host keeps it for one folder; add it at user or project scope to move it"
			moves = append(moves, Move{Server: server.Name + " in " + folder, Reason: reason, Remote: server.URL != ""})
		}
	}
	return moves
}

func propose(file hosts.File, server hosts.Server) (Move, error) {
	if server.Disabled {
		return Move{}, errors.New("it is switched off")
	}
	if i := slices.IndexFunc(server.Options, restricts); i >= 0 {
		return Move{}, fmt.Errorf("its %q setting would be lost", server.Options[i])
	}
	if server.URL == "" && server.Command == "" {
		return Move{}, errors.New("its entry has neither a command nor an address")
	}
	marked, used, err := markVariables(file, server)
	if err != nil {
		return Move{}, err
	}
	var m Move
	if server.URL != "" {
		m, err = used.remoteMove(marked.URL, marked.Headers)
	} else {
		m, err = used.launchMove(file, marked)
	}
	if m.Timeout = server.Timeout; err == nil {
		err = used.keep(&m, marked.Env)
	}
	return m, err
}

// restricts reports whether an entry's option configures the server or logs it in,
// so that moving it without the option would not be the same server.
func restricts(option string) bool {
	switch strings.ToLower(strings.ReplaceAll(option, "_", "")) {
	case "envfile", "headershelper", "auth", "oauth", "authprovidertype":
		return true
	}
	return false
}

// maxName leaves room, in a plugin name's 20 characters, for a number.
const maxName = 17

// pluginName makes a plugin's name of a server's.
func pluginName(server string) string {
	if manifest.CheckName(server) == nil {
		return server
	}
	words := strings.FieldsFunc(strings.ToLower(server), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	words = slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"mcp", "mcprun", "server", "modelcontextprotocol"}, word)
	})
	name := strings.TrimLeft(strings.Join(words, "-"), "0123456789-")
	if manifest.CheckName(name) == nil {
		return name
	}
	if name = strings.TrimRight(name[:min(len(name), maxName)], "-"); manifest.CheckName(name) != nil {
		return "server"
	}
	return name
}

func unique(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = fmt.Sprintf("%s-%d", strings.TrimRight(name[:min(len(name), maxName)], "-"), n)
	}
	taken[free] = true
	return free
}

// Carries describes what the move brings along. It names secrets and never
// gives their values.
func (m Move) Carries() string {
	var parts []string
	for _, p := range m.Grant.Paths {
		parts = append(parts, map[bool]string{false: "reads ", true: "reads and changes "}[p.Write]+p.String())
	}
	for _, name := range slices.Sorted(maps.Keys(m.Grant.Settings)) {
		if m.Package != "" {
			parts = append(parts, "variable "+name)
		} else {
			parts = append(parts, name+"="+m.Grant.Settings[name])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m.Secrets)) {
		parts = append(parts, "secret "+key)
	}
	for _, line := range m.Headers {
		if name, _, _ := strings.Cut(line, ":"); !strings.Contains(line, "{}") {
			parts = append(parts, "header "+name)
		}
	}
	if len(m.Variables) > 0 {
		parts = append(parts, "reads "+strings.Join(m.Variables, ", ")+" from the host's environment")
	}
	if m.Timeout > 0 {
		parts = append(parts, "timeout "+m.Timeout.String())
	}
	if denied := m.denied(); len(denied) > 0 {
		parts = append(parts, "disables "+strings.Join(denied, ", "))
	}
	if m.MemoryFile != "" {
		parts = append(parts, "a copy of "+m.MemoryFile)
	}
	if m.Note != "" {
		parts = append(parts, m.Note)
	}
	return strings.Join(parts, "; ")
}
