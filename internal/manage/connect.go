package manage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/hosts"
)

// The states of a host.
const (
	HostConnected    = "connected"
	HostNotConnected = "not connected"
	HostUnreadable   = "unreadable"
	HostNotFound     = "not found"
)

// A HostState says whether a host starts mcprun, by its file for the user.
type HostState struct {
	File   hosts.File
	Status string
	// Err is the cause of HostUnreadable.
	Err error
	// Others counts the other servers in the file.
	Others int
}

// Hosts returns the state of every known host.
func (m *Manager) Hosts() (states []HostState, _ error) {
	machine, err := hosts.ThisMachine()
	if err != nil {
		return nil, err
	}
	for _, host := range hosts.All() {
		state := HostState{File: host.UserFile(machine), Status: HostNotFound}
		if host.Found(machine) {
			state.read()
		}
		states = append(states, state)
	}
	return states, nil
}

func (s *HostState) read() {
	config, err := s.File.Open()
	if s.Status, s.Err = HostUnreadable, err; err != nil {
		return
	}
	s.Status = HostNotConnected
	for _, server := range config.Servers() {
		if server.Name == hosts.EntryName {
			s.Status = HostConnected
		} else if !server.IsMcprun() {
			s.Others++
		}
	}
}

// EntryLine returns the command line with which a host's file starts mcprun on this
// home. Each of serve's flags is --name or --name=value.
func (m *Manager) EntryLine(target hosts.File, flags []string) (command string, args []string, err error) {
	if target.Project != "" {
		args, err = target.ProjectArgs(flags)
		return hosts.EntryName, args, err
	}
	if command, err = hosts.Executable(); err != nil {
		return "", nil, err
	}
	args, err = target.UserArgs(m.User.Home(), flags)
	return command, args, err
}

// Connect writes mcprun's entry in a host's file.
func (m *Manager) Connect(target hosts.File, command string, args []string) error {
	config, err := target.Open()
	if err != nil {
		return fmt.Errorf("%w\nThe file was left alone. Correct it and run this again", err)
	}
	if err := config.Set(hosts.EntryName, command, args); err != nil {
		return err
	}
	title := target.Host.Title
	if !config.Edited() {
		m.UI.Printf("%s is already connected, in %s.\n", title, term.Clean(target.Path))
	} else {
		if err := m.saveHostFile(config, "Connected "+title); err != nil {
			return err
		}
		m.UI.Printf("  runs:   %s\n", term.Clean(term.Quote(append([]string{command}, args...)...)))
		m.UI.Printf("Restart %s to load it. If no tools appear, run: %s\n", title, term.Command("doctor"))
	}
	entry, _ := config.Server(hosts.EntryName)
	if entry.Disabled {
		m.UI.Warn("the entry is switched off; %s", config.HowToSwitchOn(entry))
	}
	for _, path := range target.MissingPaths(args) {
		m.UI.Warn("%s does not exist yet", path)
	}
	m.warnOfGitWithoutFolder(args)
	if !entry.Starts() {
		m.UI.Warn("a project's entry starts mcprun from the PATH, and it is not on yours")
	}
	return nil
}

// warnOfGitWithoutFolder is for whoever expects --with git to get the folders of
// the flags. It takes an install, which also brings the user's git settings.
func (m *Manager) warnOfGitWithoutFolder(args []string) {
	named, grant := false, []string{"--write", "FOLDER"}
	for i := len(args) - 1; i > 0; i-- {
		switch args[i-1] {
		case "--with":
			named = named || slices.Contains(strings.Split(strings.ReplaceAll(args[i], " ", ""), ","), "git")
		case "--read", "--write":
			grant = args[i-1 : i+1]
		}
	}
	if named && !m.StoreOf("git").Has("git") {
		m.UI.Warn("git does not get the folders of --read and --write, so it reaches no repository yet. To give it one: %s",
			term.Command(append([]string{"install", "git"}, grant...)...))
	}
}

// Disconnect takes mcprun's entry out of a host's file.
func (m *Manager) Disconnect(target hosts.File) error {
	config, err := target.Open()
	if err != nil {
		return err
	}
	if err := config.Remove(hosts.EntryName); err != nil {
		return err
	}
	if !config.Edited() {
		m.UI.Printf("%s is not connected in %s.\n", target.Host.Title, term.Clean(target.Path))
		return nil
	}
	return m.saveHostFile(config, "Disconnected "+target.Host.Title)
}

// saveHostFile backs a config up, writes its edits and says what was done.
func (m *Manager) saveHostFile(config *hosts.Config, done string) error {
	backup, err := config.Backup(m.User.Home())
	if err != nil {
		return err
	}
	converted := config.UTF16()
	if err := config.Save(); err != nil {
		return err
	}
	m.UI.Printf("%s.\n  file:   %s\n", done, term.Clean(config.Path))
	if backup != "" {
		m.UI.Printf("  backup: %s\n", term.Clean(backup))
	}
	if converted {
		m.UI.Printf("  note:   the file was UTF-16 and is now UTF-8, which is what hosts read\n")
	}
	return nil
}
