package console

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/manage/oauth"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// install sets none of the request's answers, so that the user is asked each of them.
func (s *site) install(w http.ResponseWriter, r *http.Request) {
	request := source.Request{Source: strings.TrimSpace(r.FormValue("source")), As: strings.TrimSpace(r.FormValue("as"))}
	if request.Source == "" {
		refuse(w, errors.New("say where the plugin comes from"))
		return
	} else if strings.HasPrefix(request.Source, "~") { // which no shell has expanded
		path, _ := manifest.ParsePathGrant(request.Source, false)
		request.Source = path.Path
	}
	s.start(w, r, job{title: "Install a plugin", back: "/plugins", run: func(ctx context.Context, m *manage.Manager) error {
		err := m.Install(ctx, request, false)
		if !errors.Is(err, source.ErrUnsigned) {
			return err
		}
		if err := request.AskUnsigned(ctx, m.UI, err); err != nil {
			return err
		}
		return m.Install(ctx, request, false)
	}})
}

// changePlugin runs one of the buttons on a plugin's page.
func (s *site) changePlugin(w http.ResponseWriter, r *http.Request) {
	name, key, value := r.PathValue("name"), r.FormValue("key"), r.PostFormValue("value")
	j := job{title: name, back: pluginLink(name, r.FormValue("project")), brief: true}
	switch flags := r.Form["flag"]; r.PathValue("action") {
	case "revoke":
		j.done, j.run = "Taken back, from its next call on.", func(_ context.Context, m *manage.Manager) error { return revoke(m, name, flags) }
	case "hide":
		j.done, j.run = "Hidden, from its next call on.", func(_ context.Context, m *manage.Manager) error {
			return m.Grant(name, manifest.Grant{Deny: []string{value}}, false)
		}
	case "ask-again":
		j.run = func(_ context.Context, m *manage.Manager) error { return m.Revoke(name, manifest.Grant{}, true) }
	case "forget-site":
		j.run = func(_ context.Context, m *manage.Manager) error { return m.ForgetSites(name, key) }
	case "enable", "disable":
		on := r.PathValue("action") == "enable"
		j.run = func(_ context.Context, m *manage.Manager) error { return m.Enable([]string{key}, on) }
	case "set":
		j.run = func(_ context.Context, m *manage.Manager) error { return configure(m, name, key, value) }
	case "secret":
		j.run = func(ctx context.Context, m *manage.Manager) error {
			read := func(context.Context, string) (string, error) { return store.ParseSecret([]byte(value)) }
			return m.SetSecret(ctx, name, key, store.SecretValue{}, read, io.Discard)
		}
	case "remove-secret":
		j.run = func(_ context.Context, m *manage.Manager) error { return m.RemoveSecret(name, key) }
	case "login":
		j.title, j.brief = "Log in to "+name, false
		j.run = func(ctx context.Context, m *manage.Manager) error {
			return m.Login(ctx, name, oauth.Options{}, nil, false)
		}
	case "logout":
		j.run = func(ctx context.Context, m *manage.Manager) error { return m.Logout(ctx, name) }
	case "update":
		j.title, j.brief = "Update "+name, false
		j.run = func(ctx context.Context, m *manage.Manager) error {
			return m.Update(ctx, []string{name}, source.Request{}, nil)
		}
	case "rollback":
		j.title, j.brief = "Roll back "+name, false
		j.run = confirmed("Return "+name+" to the version before its last update?", func(m *manage.Manager) error { return m.Rollback(name) })
	case "remove":
		j.title, j.back, j.brief = "Remove "+name, "/plugins", false
		j.run = confirmed("Remove "+name+", with its permissions and secrets? What it has stored is kept.", func(m *manage.Manager) error { return m.Remove(name, false) })
	default:
		refuse(w, errNoPage)
		return
	}
	s.start(w, r, j)
}

// confirmed asks first. A command is typed on purpose, but a button can be hit by chance.
func confirmed(question string, op func(*manage.Manager) error) func(context.Context, *manage.Manager) error {
	return func(ctx context.Context, m *manage.Manager) error {
		if err := consent.Ask(ctx, m.UI, question, consent.ErrDeclined); err != nil {
			return err
		}
		return op(m)
	}
}

func revoke(m *manage.Manager, name string, flags []string) error {
	typed, err := grants.FromFlags(flags)
	if err != nil {
		return err
	} else if grants.Empty(typed) { // which Revoke would take for everything
		return errors.New("nothing was named to take back")
	}
	return m.Revoke(name, typed, false)
}

// configure returns a setting that was emptied to its default.
func configure(m *manage.Manager, name, key, value string) error {
	if value == "" {
		return m.Configure(name, nil, []string{key})
	}
	return m.Configure(name, map[string]string{key: value}, nil)
}
