package doctor

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/state/store"
)

// Files returns the config file of each host that is on m, and the files that
// hosts have in the project at dir.
func Files(m hosts.Machine, dir string) []hosts.File {
	var files []hosts.File
	for _, host := range hosts.All() {
		user := host.UserFile(m)
		if host.Found(m) {
			files = append(files, user)
		}
		if file, ok := host.ProjectFile(m, dir); ok && file.Path != user.Path && m.Exists(file.Path) {
			files = append(files, file)
		}
	}
	return files
}

// Subject names a host's file in a finding.
func Subject(file hosts.File) string {
	if file.Project != "" {
		return file.Host.Name + " (project)"
	}
	return file.Host.Name
}

// Host checks mcprun's entry in a host's file, by starting it as the host would.
// home is the home that the user's commands act on.
func Host(ctx context.Context, file hosts.File, home string) []Finding {
	f := findings{subject: Subject(file)}
	config, err := file.Open()
	if err != nil {
		return []Finding{FromError(f.subject, err, "correct that line; "+file.Host.Title+" may ignore the whole file until you do")}
	}
	if config.UTF16() {
		f.add(Warning, "save it as UTF-8", "%s is UTF-16, which hosts do not expect", file.Path)
	}
	entries := slices.DeleteFunc(config.Servers(), func(s hosts.Server) bool { return !s.IsMcprun() })
	if len(entries) == 0 {
		f.add(OK, connectCommand(file), "not connected")
	}
	for _, entry := range entries {
		f.entry(ctx, file, entry, home)
	}
	return f.list
}

// connectCommand returns the command that writes file's entry with those flags.
func connectCommand(file hosts.File, flags ...string) string {
	if len(flags) > 0 {
		flags = append([]string{"--"}, flags...)
	}
	return file.Command("connect", flags...)
}

func (f *findings) entry(ctx context.Context, file hosts.File, written hosts.Server, home string) {
	entryHome, flags := written.Home()
	reconnect := connectCommand(file, flags...)
	if written.Disabled {
		f.add(Warning, file.HowToSwitchOn(written), "its entry %s is switched off", written.Name)
		return
	}
	entry, err := file.Expanded(written)
	switch {
	case entry.URL != "" || entry.Command == "":
		f.add(Warning, reconnect, "its entry %s has no command, so it was not tried", entry.Name)
		return
	case err != nil:
		f.add(Warning, "look at "+file.Host.Title+"'s own list of servers", "its entry was not tried: %v", err)
		return
	case file.Project != "" && !isPlainServe(entry):
		f.add(Warning, "read "+file.Path+", or replace the entry: "+connectCommand(file), "its entry came with the project and is not a plain `mcprun serve`, so it was not run")
		return
	}
	if !entry.Starts() {
		if file.Project != "" {
			reconnect = "put mcprun on your PATH"
		}
		f.add(Problem, reconnect, "its command %s was not found, or cannot be run", entry.Command)
		return
	}
	if file.Project == "" {
		if !filepath.IsAbs(entry.Command) {
			f.add(Warning, reconnect, "its command %s has no full path, and a host may have another PATH than your shell", entry.Command)
		}
		if resolved, err := store.Home(entryHome); entryHome != "" && err == nil && resolved != home {
			f.add(Warning, reconnect, "it uses the home %s, and your commands use %s", entryHome, home)
		}
	}
	for _, path := range file.MissingPaths(entry.Args) {
		f.add(Problem, "create it, or choose another: "+connectCommand(file, "--read", "FOLDER"), "its folder %s does not exist", path)
	}
	tools, err := handshake(ctx, file, entry)
	switch limit := file.Host.ToolCap; {
	case err != nil:
		f.add(Problem, "correct what it names, or write the entry again: "+reconnect, "%s does not answer: %v", term.Quote(append([]string{entry.Command}, entry.Args...)...), err)
	case limit > 0 && tools > limit:
		f.add(Warning, connectCommand(file, append(flags, "--tool-search")...), "answers with %d tools, and %s may use only %d", tools, file.Host.Title, limit)
	default:
		f.add(OK, "", "answers with %s", term.Count(tools, "tool"))
	}
}

// isPlainServe reports whether an entry can be run without running anything of
// the repository's choosing: checking a fresh clone must be safe.
func isPlainServe(entry hosts.Server) bool {
	steers := func(arg string) bool { return strings.HasPrefix(arg, "--home") || strings.HasPrefix(arg, "--listen") }
	return entry.Command == hosts.EntryName && len(entry.Env) == 0 && entry.Dir == "" &&
		(len(entry.Args) == 0 || entry.Args[0] == "serve") && !slices.ContainsFunc(entry.Args, steers)
}
