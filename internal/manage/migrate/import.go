package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// An Importer moves the servers of one host's file.
type Importer struct {
	// Installer's store has the file's scope.
	Installer *install.Installer
	// SignIn takes the user through the login of a remote plugin that has no tools yet.
	SignIn func(ctx context.Context, p *store.Plugin, yes bool) (*store.Plugin, error)
	// Config is the file as it was when the moves were planned.
	Config *hosts.Config
	// Command and Args make mcprun's entry, should the file have none.
	Command string
	Args    []string
	// Yes and Unsigned are the user's answers, as for install.
	Yes, Unsigned bool
	// Limits, where set, are those of each new plugin.
	Limits manifest.Limits
}

// Result says how an import went, by the names of the host's entries.
type Result struct {
	// Moved gives each one's plugin.
	Moved map[string]string
	// Failed gives the reason why a proposed move did not happen.
	Failed map[string]error
}

// Run makes the moves. One that fails leaves its server as it was, and does not
// stop the others.
func (im *Importer) Run(ctx context.Context, moves []Move) (Result, error) {
	result := Result{Moved: map[string]string{}, Failed: map[string]error{}}
	planned := moves
	moves = slices.Clone(moves)
	for i := range moves { // the host must wait as long
		moves[i].Timeout = cmp.Or(time.Duration(im.Limits.Timeout), moves[i].Timeout)
	}
	if err := im.rehearse(moves); err != nil {
		return result, err
	}
	for _, m := range moves {
		if m.Reason != "" {
			continue
		}
		name, err := im.place(ctx, m)
		if ctx.Err() != nil {
			if len(result.Moved) > 0 {
				im.Installer.UI.Printf("The old entries are all still there, and some plugins are installed. Run this again to finish, or add --undo.\n")
			}
			return Result{}, ctx.Err()
		}
		if demand, ok := errors.AsType[*runtime.LoginError](err); ok && len(m.Secrets) > 0 && !im.Installer.Store.Has(name) {
			// The usual remedy is a command about the plugin, which is not there.
			err = fmt.Errorf("%w: correct it in the host's entry, and import again", demand)
		}
		if err != nil {
			result.Failed[m.Server] = m.scrub(err)
		} else {
			result.Moved[m.Server] = name
		}
	}
	if im.remember(planned, result); len(result.Moved) == 0 {
		return result, nil
	}
	if err := im.takeOut(moves, result.Moved); err != nil {
		return Result{}, fmt.Errorf("%w\nThe plugins are installed, and the old entries are still there. Run this again to finish, or add --undo", err)
	}
	return result, nil
}

// rehearse finds out, before anything is installed, whether the file can be
// edited and whether the host would then serve the plugins.
func (im *Importer) rehearse(moves []Move) error {
	config, err := im.Config.Parse(im.Config.Bytes())
	if err != nil {
		return err
	}
	for _, m := range moves {
		if m.Reason == "" {
			err = errors.Join(err, config.Remove(m.Server))
		}
	}
	return errors.Join(err, im.connect(config, moves))
}

// connect gives config an entry for mcprun, with the variables and the time
// that the moved servers had.
func (im *Importer) connect(config *hosts.Config, moves []Move) error {
	name, err := im.entry(config)
	for _, m := range moves {
		if err == nil {
			err = errors.Join(config.PassVariables(name, m.Variables), config.AllowTime(name, m.Timeout))
		}
	}
	return err
}

// entry returns the name of an entry that will serve the plugins, adding one if need be.
func (im *Importer) entry(config *hosts.Config) (string, error) {
	entries := slices.DeleteFunc(config.Servers(), func(s hosts.Server) bool { return !s.IsMcprun() })
	if len(entries) == 0 {
		if err := config.Set(hosts.EntryName, im.Command, im.Args); err != nil {
			return "", err
		}
		if entry, _ := config.Server(hosts.EntryName); entry.Disabled {
			return "", errSwitchedOff(config, entry)
		}
		return hosts.EntryName, nil
	}
	for _, entry := range entries {
		home, flags := entry.Home()
		if home == "" {
			home = entry.Env["MCPRUN_HOME"]
		}
		if home == "" {
			home, _ = store.DefaultHome()
		}
		home, _ = store.Home(home)
		narrowed := slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "--only") })
		if !entry.Disabled && !narrowed && entry.Starts() && (config.Project != "" || home == im.Installer.Store.Home()) {
			return entry.Name, nil
		}
	}
	if entries[0].Disabled {
		return "", errSwitchedOff(config, entries[0])
	}
	return "", fmt.Errorf("mcprun's entry in %s would not serve the moved plugins: it does not start, or has --only or another home. To write it again: %s",
		config.Path, config.Command("connect"))
}

func errSwitchedOff(config *hosts.Config, entry hosts.Server) error {
	return fmt.Errorf("mcprun's entry in %s would not serve the moved plugins: it is switched off. First %s", config.Path, config.HowToSwitchOn(entry))
}

// takeOut swaps the moved entries for mcprun's, in one write.
func (im *Importer) takeOut(moves []Move, moved map[string]string) error {
	// Consent takes a while, and a running host may have written its file meanwhile.
	config, err := im.Config.Open()
	if err != nil {
		return err
	}
	before := config.Bytes()
	for name := range moved {
		planned, _ := im.Config.Server(name)
		if now, _ := config.Server(name); !reflect.DeepEqual(now, planned) {
			return fmt.Errorf("the entry %s in %s was changed during the import", name, config.Path)
		}
	}
	// Adding comes first, so that the list is never empty and keeps its layout.
	err = im.connect(config, slices.DeleteFunc(slices.Clone(moves), func(m Move) bool { return moved[m.Server] == "" }))
	for name := range moved {
		err = errors.Join(err, config.Remove(name))
	}
	if err != nil {
		return err
	}
	err = updateJournal(im.Installer.Store, func(j *journal) {
		r := j.unfinished(config.Path)
		r.Before, r.AfterSHA256, r.Moved = before, pack.Sum(config.Bytes()), moved
	})
	if err != nil {
		return err
	}
	return config.Save()
}

// scrub blanks the move's secrets in what a server or a plugin said.
func (m Move) scrub(err error) error {
	text := err.Error()
	for _, secret := range m.Secrets {
		// Blanking a very short value would garble the text and so spell it out.
		if value := secret.Present(); len(value) > 3 {
			text = strings.ReplaceAll(text, value, "[secret]")
		}
	}
	if text == err.Error() {
		return err
	}
	return errors.New(text)
}
