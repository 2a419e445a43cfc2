package console

import (
	"embed"
	"errors"
	"html/template"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/store"
)

//go:embed web
var web embed.FS

const assetsPath = "/assets/"

// templates are parsed at the first page, which most servers never show.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(templateFuncs()).ParseFS(web, "web/*.html"))
})

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, assetsPath)
	// Not by the file's ending: Windows' registry may call a script plain text.
	kind := map[string]string{"console.css": "text/css", "console.js": "text/javascript", "icon.svg": "image/svg+xml"}[name]
	if kind == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	http.ServeFileFS(w, r, web, "web/"+name)
}

// render writes a template. Escaping keeps text from being markup; on top of that, the
// characters that hide or reorder text are spelled out, wherever they came from. So a
// value that must come back unchanged goes in an address, where it is encoded.
func render(w http.ResponseWriter, status int, name string, data any) {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, term.CleanLines(out.String())) // the browser may have left
}

// A shell is the document into which the script puts each page.
type shell struct{ Credential, Page string }

func renderShell(w http.ResponseWriter, status int, s shell) { render(w, status, "shell", s) }

// A page is a template with its data.
type page struct {
	Title, Template string
	Data            any
}

// A frame is a page with what surrounds every page.
type frame struct {
	page
	Views []view
	// Under is the path of the view that the page belongs to.
	Under   string
	Waiting int
	Notice  *notice
}

// Content renders the page, since a template cannot call another by a name that it is given.
func (f frame) Content() (template.HTML, error) {
	if f.Template == "" {
		return "", nil
	}
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, f.Template, f.Data)
	return template.HTML(out.String()), err
}

// show serves the page that load returns, under one of the views.
func (s *site) show(under string, load func(*http.Request) (page, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusOK
		p, err := load(r)
		if err != nil {
			status, p = http.StatusUnprocessableEntity, page{"This page cannot be shown", "problem", err.Error()}
			if errors.Is(err, errNoPage) || errors.Is(err, store.ErrNotInstalled) {
				status = http.StatusNotFound
			}
		}
		render(w, status, "frame", frame{page: p, Views: views(), Under: under, Waiting: len(s.waiting()), Notice: s.tasks.notice(r.FormValue("notice"))})
	})
}

// refuse answers a form with an error, which the script shows beside it, leaving what was typed.
func refuse(w http.ResponseWriter, err error) {
	render(w, http.StatusUnprocessableEntity, "refusal", err.Error())
}
