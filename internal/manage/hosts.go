package manage

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/doctor"
	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/manage/migrate"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/runtime"
)

// A Report is all that Doctor found.
type Report struct {
	OK      bool             `json:"ok"`
	Checks  []doctor.Finding `json:"checks"`
	Servers []ServerRow      `json:"servers"`
}

// A ServerRow says where one of a host's servers runs now.
type ServerRow struct {
	Host   string `json:"host"`
	Server string `json:"server"`
	// State is "moved", "unsandboxed", "remote" or "off".
	State  string `json:"state"`
	Detail string `json:"detail"`
}

// Doctor checks the home, each plugin, and mcprun's entry in each host.
func (m *Manager) Doctor(ctx context.Context) (*Report, error) {
	report := &Report{Checks: doctor.Home(m.User), Servers: []ServerRow{}}
	for _, st := range m.Stores() {
		report.Checks = append(report.Checks, doctor.Plugins(ctx, st, m.loadCode)...)
	}
	machine, err := hosts.ThisMachine()
	if err != nil {
		return nil, err
	}
	dir, err := project.Root()
	if err != nil {
		return nil, err
	}
	files := doctor.Files(machine, dir)
	if len(files) == 0 {
		report.Checks = append(report.Checks, doctor.Finding{Subject: "hosts", Status: doctor.Warning, Message: "none was found", Fix: term.Command("connect", "HOST")})
	}
	for _, file := range files {
		report.Checks = append(report.Checks, doctor.Host(ctx, file, m.User.Home())...)
		// A file that cannot be read has just been reported.
		rows, _ := m.ServerRows(file, nil)
		report.Servers = append(report.Servers, rows...)
	}
	report.OK = doctor.Healthy(report.Checks)
	return report, nil
}

// ServerRows lists what import has moved out of a host's file, and what is
// still in it. failed gives the reason for each move that has just gone wrong.
func (m *Manager) ServerRows(file hosts.File, failed map[string]error) ([]ServerRow, error) {
	config, err := file.Open()
	if err != nil {
		return nil, err
	}
	st := m.hostStore(file)
	moved, err := migrate.Moved(st, file)
	var rows []ServerRow
	for _, name := range slices.Sorted(maps.Keys(moved)) {
		if _, back := config.Server(name); !back && st.Has(moved[name]) {
			detail := "now the plugin " + moved[name]
			if p, err := st.Plugin(moved[name]); err == nil {
				detail += ", confinement " + p.Manifest.Confinement()
				if p.Bundled && p.Manifest.Capabilities.Git && len(p.Grant.Paths) == 0 {
					detail += ". It has no folder yet: " + term.Command("grant", p.Name, "--write", "FOLDER")
				}
			}
			rows = append(rows, ServerRow{doctor.Subject(file), name, "moved", detail})
		}
	}
	for _, move := range migrate.Plan(config) {
		row := ServerRow{doctor.Subject(file), move.Server, "unsandboxed", move.Reason}
		if move.Off {
			row.State = "off"
		} else if move.Remote {
			row.State = "remote"
		}
		if cause := failed[move.Server]; cause != nil {
			row.Detail = cause.Error()
		} else if last := m.LastFailure(file, move); last != "" {
			row.Detail = "failed to move when last tried: " + last
		} else if move.Reason == "" {
			row.Detail = "can move, with confinement " + move.Wall() + ", if it answers there: " + file.Command("import")
		}
		rows = append(rows, row)
	}
	return rows, err
}

// LastFailure returns why a move from a host's file failed when it was last tried, or "".
func (m *Manager) LastFailure(file hosts.File, move migrate.Move) string {
	return move.LastFailure(m.hostStore(file), file.Path)
}

// hostStore returns the store that has the same scope as a host's file.
func (m *Manager) hostStore(file hosts.File) *store.Store {
	if file.Project != "" {
		return m.User.Project(file.Project)
	}
	return m.User
}

// loadCode loads a plugin's code, which rebuilds a damaged entry of the cache.
func (m *Manager) loadCode(ctx context.Context, p *store.Plugin) error {
	options, err := m.RuntimeOptions()
	if err != nil {
		return nil //nolint:nilerr // it is config.toml's problem, which is reported once
	}
	rt := runtime.New(options)
	defer rt.Close()
	access, err := p.Access()
	if err != nil {
		return err
	}
	return rt.Plugin(sandbox.Spec(p, access)).Compile(ctx)
}

// Import makes the moves with importer, whose Installer and SignIn it fills in. An
// error with a result is about the project's file.
func (m *Manager) Import(ctx context.Context, importer *migrate.Importer, moves []migrate.Move) (result migrate.Result, err error) {
	err = m.open(m.hostStore(importer.Config.File), func(in session) error {
		importer.Installer, importer.SignIn = in.Installer, in.signIn
		return m.change(in.Store, func() (_ []string, err error) {
			result, err = importer.Run(ctx, moves)
			return slices.Collect(maps.Values(result.Moved)), err
		})
	})
	return result, err
}

// UndoImport reverses the latest import of a host's file.
func (m *Manager) UndoImport(file hosts.File) error {
	st := m.hostStore(file)
	return m.change(st, func() ([]string, error) {
		undone, err := migrate.Undo(st, file)
		if err != nil {
			return nil, err
		}
		if undone.Exact {
			m.UI.Printf("%s is as it was before the import.\n", term.Clean(file.Path))
		} else if len(undone.Restored) > 0 {
			m.UI.Printf("%s has changed since the import. Those changes stay, and these entries are back: %s\n",
				term.Clean(file.Path), term.Clean(strings.Join(undone.Restored, ", ")))
		}
		for _, name := range undone.Removed {
			m.UI.Printf("Removed the plugin %s.\n", name)
			for _, dir := range st.Storage(name) {
				m.UI.Printf("  What it stored is kept in %s\n", term.Clean(dir))
			}
		}
		if still, _ := migrate.Moved(st, file); len(still) > 0 { // Undo has just read that file
			m.UI.Printf("An earlier import moved %s. To put that back too: %s\n",
				term.Clean(strings.Join(slices.Sorted(maps.Keys(still)), ", ")), file.Command("import", "--undo"))
		}
		m.UI.Printf("Restart %s.\n", file.Host.Title)
		return undone.Removed, nil
	})
}
