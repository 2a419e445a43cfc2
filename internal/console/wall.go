package console

import (
	"net/http"
	"slices"
	"strings"
)

const (
	// maxRequest admits the largest secret, encoded.
	maxRequest = 256 << 10
	// refreshHeader marks what a page fetches by itself, which is no sign that anyone is there.
	refreshHeader = "Mcprun-Refresh"

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)

// wall passes on only the requests of the console's own page, in a browser that has a
// credential. All that anyone else gets is the empty shell, and its style and script.
func (s *site) wall(views http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		credential, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		token, isTicket := strings.CutPrefix(r.URL.Path, ticketPath)
		switch origin := r.Header.Get("Origin"); {
		case r.Host != s.host: // Another name for this address is a site that rebound its own name to it.
			http.Error(w, "wrong host", http.StatusForbidden)
		case origin != "http://"+s.host && (origin != "" || r.Method != http.MethodGet):
			http.Error(w, "wrong origin", http.StatusForbidden)
		case isTicket && r.Method == http.MethodGet:
			s.exchange(w, r, token)
		case !slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site")):
			// Another site's link could otherwise put a consent screen of its choice before the user.
			http.Error(w, "Another site cannot link to mcprun's console.", http.StatusForbidden)
		case strings.HasPrefix(r.URL.Path, assetsPath):
			serveAsset(w, r)
		case !s.sessions.admits(credential):
			h.Set("WWW-Authenticate", "Bearer")
			renderShell(w, http.StatusUnauthorized, shell{})
		default:
			if r.Header.Get(refreshHeader) == "" {
				s.use()
			}
			r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
			if err := r.ParseForm(); err != nil {
				refuse(w, err)
				return
			}
			views.ServeHTTP(w, r)
		}
	})
}

// exchange gives the shell a credential for a ticket.
func (s *site) exchange(w http.ResponseWriter, r *http.Request, token string) {
	// A browser may fetch an address while it is being pasted, and throw the page away.
	if r.Header.Get("Sec-Purpose") != "" || !slices.Contains([]string{"", "document"}, r.Header.Get("Sec-Fetch-Dest")) {
		http.Error(w, "open this address in a tab", http.StatusForbidden)
		return
	}
	credential, page := s.sessions.redeem(token, peerOf(r.RemoteAddr, s.host))
	if credential == "" {
		renderShell(w, http.StatusGone, shell{Page: "/"})
		return
	}
	s.use()
	renderShell(w, http.StatusOK, shell{Credential: credential, Page: page})
}
