package console

import (
	"errors"
	"net/http"
)

// A view is one entry of the navigation, with the pages under it.
type view struct {
	Title, Path string
	// Icon is the outline of a drawing 24 units wide.
	Icon   string
	routes func(*site, *http.ServeMux)
}

// views returns them in the order of the navigation.
func views() []view {
	return []view{
		{"Activity", "/", "M3 12h4l3-8 4 16 3-8h4", (*site).activityRoutes},
		{"Changes", "/changes", "M9 14 4 9l5-5M4 9h10.5a5.5 5.5 0 0 1 0 11H11", (*site).changeRoutes},
		{"Approvals", "/approvals", "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM8 12.5l2.7 2.7L16 9.5", (*site).approvalRoutes},
		{"Plugins", "/plugins", "M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v3", (*site).pluginRoutes},
		{"Find", "/search", "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5", (*site).searchRoutes},
		{"Hosts", "/hosts", "M4 5h16v11H4zM9 20h6M12 16v4", (*site).hostRoutes},
	}
}

func (s *site) routes() http.Handler {
	mux := http.NewServeMux()
	for _, v := range views() {
		v.routes(s, mux)
	}
	s.allowRoutes(mux)
	s.taskRoutes(mux)
	mux.HandleFunc("GET /folders", listFolders)
	// What a page with nothing live in it fetches, to keep its navigation fresh.
	mux.Handle("GET /pulse", s.show("", func(*http.Request) (page, error) { return page{}, nil }))
	mux.Handle("/", s.show("", func(*http.Request) (page, error) { return page{}, errNoPage }))
	return mux
}

var errNoPage = errors.New("there is no such page")
