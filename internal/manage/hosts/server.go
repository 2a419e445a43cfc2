package hosts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// A Server is one entry in a host's list, in terms common to all hosts.
// Its values are as written: see [File.Expand] for the variables in them.
type Server struct {
	Name string

	// Command is set for a server that the host starts, URL for a remote one.
	Command string
	Args    []string
	Env     map[string]string
	Dir     string
	URL     string
	Headers map[string]string

	// Timeout is the host's limit on a call, or 0.
	Timeout time.Duration

	Disabled bool
	// OffBy names a setting elsewhere in the file that switches the entry off.
	OffBy string
	// Options lists the entry's other keys that have a value, sorted.
	Options []string
}

// A field is one key of an entry that is being written.
type field struct {
	key   string
	value any // as a decoder would give it
}

// fields spells a command line as an entry.
func (l layout) fields(command string, args []string) []field {
	var fields []field
	if l.kind != "" {
		fields = append(fields, field{"type", l.kind})
	}
	line := []any{command}
	for _, arg := range args {
		line = append(line, arg)
	}
	if l.joint {
		return append(fields, field{"command", line})
	}
	return append(fields, field{"command", command}, field{"args", line[1:]})
}

// decodeServer reads an entry in the spelling of any host. The spellings do not
// conflict, and people paste one host's into another's file.
func decodeServer(name string, value any) Server {
	entry, _ := value.(map[string]any)
	s := Server{Name: name, Env: map[string]string{}, Headers: map[string]string{}}
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		s.decodeKey(key, entry[key])
	}
	return s
}

func (s *Server) decodeKey(key string, value any) {
	switch key {
	case "command":
		s.decodeCommand(value)
	case "args":
		s.Args = append(s.Args, texts(value)...)
	case "env", "environment":
		copyTexts(s.Env, value)
	case "env_vars": // Codex: variables passed on from its own environment
		for _, variable := range texts(value) {
			s.Env[variable] = "${" + variable + "}"
		}
	case "cwd":
		s.Dir = text(value)
	case "url", "httpUrl", "serverUrl":
		s.URL = cmp.Or(s.URL, text(value))
	case "headers", "http_headers":
		copyTexts(s.Headers, value)
	case "env_http_headers":
		for header, variable := range sorted(value) {
			s.Headers[header] = "${" + text(variable) + "}"
		}
	case "timeout", "tool_timeout_sec":
		s.Timeout = decodeTimeout(key, value)
	case "bearer_token_env_var":
		s.Headers["Authorization"] = "Bearer ${" + text(value) + "}"
	case "disabled":
		s.Disabled = s.Disabled || value == true
	case "enabled":
		s.Disabled = s.Disabled || value == false
	case "type", "source":
	case "oauth": // OpenCode: false goes with a token in a header
		if value != nil && value != false {
			s.Options = append(s.Options, key)
		}
	default:
		if list, ok := value.([]any); value != nil && (!ok || len(list) > 0) {
			s.Options = append(s.Options, key)
		}
	}
}

func (s *Server) decodeCommand(value any) {
	switch command := value.(type) {
	case string:
		s.Command = command
	case []any: // OpenCode
		if line := texts(command); len(line) > 0 {
			s.Command, s.Args = line[0], append(line[1:], s.Args...)
		}
	case map[string]any: // older Zed
		s.Command, s.Args = text(command["path"]), texts(command["args"])
		copyTexts(s.Env, command["env"])
	}
}

// text returns a scalar as text: people write ports and switches unquoted.
func text(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func texts(value any) []string {
	var result []string
	for _, item := range items(value) {
		result = append(result, text(item))
	}
	return result
}

func copyTexts(to map[string]string, value any) {
	table, _ := value.(map[string]any)
	for key, item := range table {
		to[key] = text(item)
	}
}
