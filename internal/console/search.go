package console

import (
	"net/http"
	"strings"

	"github.com/mcprun/mcprun/internal/manage"
)

// maxHits is as many as anyone reads before trying a narrower word.
const maxHits = 50

func (s *site) searchRoutes(mux *http.ServeMux) {
	mux.Handle("GET /search", s.show("/search", s.searchPage))
}

func (s *site) searchPage(r *http.Request) (page, error) {
	var data struct {
		manage.Results
		Words, Problem string
		More           int
	}
	if data.Words = strings.TrimSpace(r.FormValue("words")); data.Words != "" {
		if results, err := s.manager(r).Search(r.Context(), data.Words); err != nil {
			data.Problem = err.Error()
		} else {
			data.Results, data.More = *results, max(len(results.Hits)-maxHits, 0)
			data.Hits = data.Hits[:len(data.Hits)-data.More]
		}
	}
	return page{"Find a plugin", "search", data}, nil
}
