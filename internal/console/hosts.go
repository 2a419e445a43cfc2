package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/doctor"
	"github.com/mcprun/mcprun/internal/manage/hosts"
	"github.com/mcprun/mcprun/internal/manage/migrate"
)

func (s *site) hostRoutes(mux *http.ServeMux) {
	mux.Handle("GET /hosts", s.show("/hosts", s.hostsPage))
	mux.Handle("GET /hosts/{host}", s.show("/hosts", s.importPage))
	mux.HandleFunc("POST /hosts/{host}/{action}", s.changeHost)
	mux.HandleFunc("POST /check", func(w http.ResponseWriter, r *http.Request) {
		s.start(w, r, job{title: "Check everything", back: "/hosts", run: check})
	})
}

func (s *site) hostsPage(r *http.Request) (page, error) {
	states, err := s.manager(r).Hosts()
	data := struct {
		Found   []manage.HostState
		Missing []string
		Desktop bool
	}{Desktop: s.flags.Desktop}
	for _, state := range states {
		if state.Status == manage.HostNotFound {
			data.Missing = append(data.Missing, state.File.Host.Title)
		} else {
			data.Found = append(data.Found, state)
		}
	}
	return page{"Hosts", "hosts", data}, err
}

func hostFile(r *http.Request) (hosts.File, error) {
	host, err := hosts.Lookup(r.PathValue("host"))
	if err != nil {
		return hosts.File{}, errNoPage
	}
	machine, err := hosts.ThisMachine()
	return host.UserFile(machine), err
}

// A proposal is what a preview says of a move, and holds none of its secrets.
type proposal struct{ Server, Reason, Source, Wall, Carries, Failure string }

// importPage is the preview of an import, and the list of what earlier ones moved.
func (s *site) importPage(r *http.Request) (page, error) {
	file, err := hostFile(r)
	if err != nil {
		return page{}, err
	}
	config, err := file.Open()
	if err != nil {
		return page{}, err
	}
	m := s.manager(r)
	rows, err := m.ServerRows(file, nil)
	data := struct {
		File      hosts.File
		Proposals []proposal
		Movable   int
		Moved     []manage.ServerRow
	}{File: file, Moved: lists.Filter(rows, func(row manage.ServerRow) bool { return row.State == "moved" })}
	for _, move := range migrate.Plan(config) {
		p := proposal{Server: move.Server, Reason: move.Reason}
		if move.Reason == "" {
			p.Source, p.Wall, p.Carries, p.Failure = move.Source, move.Wall(), move.Carries(), m.LastFailure(file, move)
			data.Movable++
		}
		data.Proposals = append(data.Proposals, p)
	}
	return page{"Servers in " + file.Host.Title, "import", data}, err
}

func (s *site) changeHost(w http.ResponseWriter, r *http.Request) {
	file, err := hostFile(r)
	if err != nil {
		refuse(w, err)
		return
	}
	title := file.Host.Title
	j := job{title: title, back: "/hosts"}
	switch r.PathValue("action") {
	case "connect":
		j.brief, j.done = true, "Connected. Restart "+title+" to load the tools."
		j.run = func(_ context.Context, m *manage.Manager) error {
			command, args, err := m.EntryLine(file, nil)
			if err != nil {
				return err
			}
			return m.Connect(file, command, args)
		}
	case "disconnect":
		j.run = confirmed("Take mcprun out of "+title+"? Your plugins stay, and a backup of its settings is kept.", func(m *manage.Manager) error { return m.Disconnect(file) })
	case "import":
		j.title, j.back = "Move the servers of "+title, "/hosts/"+file.Host.Name
		j.run = func(ctx context.Context, m *manage.Manager) error { return importServers(ctx, m, file) }
	case "undo-import":
		j.run = confirmed("Put back the servers of the last import, and remove their plugins?", func(m *manage.Manager) error { return m.UndoImport(file) })
	default:
		refuse(w, errNoPage)
		return
	}
	s.start(w, r, j)
}

// importServers asks for consent to each server in turn, as the command does.
func importServers(ctx context.Context, m *manage.Manager, file hosts.File) (err error) {
	importer := new(migrate.Importer)
	if importer.Config, err = file.Open(); err != nil {
		return err
	}
	if importer.Command, importer.Args, err = m.EntryLine(file, nil); err != nil {
		return err
	}
	result, err := m.Import(ctx, importer, migrate.Plan(importer.Config))
	for _, server := range lists.Keys(result.Failed) {
		if cause := result.Failed[server]; errors.Is(cause, consent.ErrDeclined) {
			m.UI.Printf("%s stays as it was.", server)
		} else {
			m.UI.Warn("%s stays as it was: %v", server, cause)
		}
	}
	if len(result.Moved) > 0 {
		m.UI.Printf("Moved %s. Restart %s.", term.Count(len(result.Moved), "server"), file.Host.Title)
	}
	return err
}

// check is the doctor's report.
func check(ctx context.Context, m *manage.Manager) error {
	defer m.UI.Working("Checking each plugin and host")()
	report, err := m.Doctor(ctx)
	if err != nil {
		return err
	}
	lines := map[doctor.Status][]string{}
	for _, f := range report.Checks {
		line := f.Subject + ": " + sentence(f.Message)
		if f.Fix != "" && f.Status != doctor.OK {
			line += " To fix it: " + f.Fix
		}
		lines[f.Status] = append(lines[f.Status], line)
	}
	for _, status := range []doctor.Status{doctor.Problem, doctor.Warning} {
		if len(lines[status]) > 0 {
			m.UI.ShowList(term.Count(len(lines[status]), string(status)), lines[status]...)
		}
	}
	m.UI.ShowList(fmt.Sprint(len(lines[doctor.OK]), " in order"), lines[doctor.OK]...)
	return ctx.Err()
}
