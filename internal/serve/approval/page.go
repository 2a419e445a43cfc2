package approval

import (
	"crypto/subtle"
	_ "embed"
	"fmt"
	"html"
	"net/http"
	"strings"
)

//go:embed page.css
var style string

const (
	cookieName = "mcprun-question"
	// maxForm is ample for a key and a choice.
	maxForm = 1 << 10
)

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{token}", s.show)
	mux.HandleFunc("POST /{token}", s.answer)
	guarded, address := http.NewCrossOriginProtection().Handler(mux), s.address
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Another name for this address is a page that rebound its own name to it.
		if r.Host != address {
			http.Error(w, "wrong host", http.StatusForbidden)
			return
		}
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	})
}

func (s *Server) show(w http.ResponseWriter, r *http.Request) {
	p := s.claim(r)
	if p == nil {
		gone(w)
		return
	}
	http.SetCookie(w, &http.Cookie{Name: cookieName, Value: p.key, Path: r.URL.Path, HttpOnly: true, SameSite: http.SameSiteStrictMode, MaxAge: int(answerTime.Seconds())})
	var body strings.Builder
	write(&body, "<h1>%s</h1><p>%s</p><dl>", p.Title, p.Reason)
	for _, a := range p.Arguments {
		write(&body, "<dt>%s</dt><dd><pre>%s</pre></dd>", a.Name, a.Value)
	}
	write(&body, `</dl><form method="post"><input type="hidden" name="key" value="%s">`, p.key)
	const button = `<button name="choice" value="%s">%s<small>%s</small></button>`
	write(&body, button, string(Deny), "Deny", "Nothing happens")
	write(&body, button, string(Once), "Allow once", p.Once)
	write(&body, button, string(Always), "Always allow", p.Always)
	write(&body, "</form><footer>With no answer in %s, nothing happens.</footer>", fmt.Sprint(answerTime.Seconds(), " seconds"))
	respond(w, http.StatusOK, body.String())
}

// claim returns the question at r's address, if r is the first to ask for it or
// is a reload in the same browser.
func (s *Server) claim(r *http.Request) *pending {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.pending[r.PathValue("token")]
	if p == nil {
		return nil
	}
	select {
	case <-p.fetched:
		if cookie, err := r.Cookie(cookieName); err != nil || !p.hasKey(cookie.Value) {
			return nil
		}
	default:
		close(p.fetched)
	}
	return p
}

func (p *pending) hasKey(key string) bool {
	return subtle.ConstantTimeCompare([]byte(key), []byte(p.key)) == 1
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	token, key, choice := r.PathValue("token"), r.PostFormValue("key"), Choice(r.PostFormValue("choice"))
	s.mu.Lock()
	p := s.pending[token]
	valid := p != nil && p.hasKey(key) && choice.Valid()
	if valid {
		delete(s.pending, token)
		p.answer <- choice
	}
	s.mu.Unlock()
	switch {
	case p == nil:
		gone(w)
	case !valid:
		respond(w, http.StatusForbidden, "<h1>That answer did not come from this question's page</h1>")
	case choice == Deny:
		respond(w, http.StatusOK, "<h1>Denied</h1><p>You can close this tab.</p>")
	default:
		respond(w, http.StatusOK, "<h1>Allowed</h1><p>You can close this tab.</p>")
	}
}

func gone(w http.ResponseWriter) {
	respond(w, http.StatusGone, "<h1>This question is no longer open</h1><p>It was answered, or its time ran out. To be asked again, have your assistant try again.</p>")
}

// write formats markup with texts, escaped. It stands in for html/template,
// whose use of reflection would keep every method of every type in the binary.
func write(b *strings.Builder, markup string, texts ...string) {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		escaped[i] = html.EscapeString(text)
	}
	fmt.Fprintf(b, markup, escaped...)
}

func respond(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintf(w, `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">`+
		`<title>mcprun asks</title><style>%s</style><main><header>mcprun</header>%s</main></html>`, style, body)
}
