package console

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/state/audit"
)

const (
	// pageRows is how many calls or changes a page lists.
	pageRows = 50
	// chartRows is how many plugins get a bar of their own.
	chartRows = 6
)

// A filter chooses calls. Its fields are as the form has them.
type filter struct{ Text, Plugin, Host, Outcome, Period string }

func (f filter) matcher() func(*call) bool {
	var since time.Time
	if period, err := time.ParseDuration(f.Period); err == nil {
		since = time.Now().Add(-period)
	}
	text := strings.ToLower(strings.TrimSpace(f.Text))
	return func(c *call) bool {
		return (f.Plugin == "" || c.Plugin == f.Plugin) && (f.Host == "" || c.Client == f.Host) && c.had(f.Outcome) &&
			!c.Time.Before(since) && strings.Contains(c.text, text)
	}
}

func (c *call) had(outcome string) bool {
	switch outcome {
	case "":
		return true
	case audit.OutcomeDenied:
		return c.Denied()
	case "changed":
		return c.Change != ""
	}
	return c.Outcome == outcome
}

// Label is the call's outcome.
func (c *call) Label() label {
	switch c.Outcome {
	case audit.OutcomeOK:
		return label{Text: "Done", Tone: "good"}
	case audit.OutcomeDenied:
		return label{Text: "Refused", Tone: "warn"}
	case audit.OutcomeCancelled:
		return label{Text: "Cancelled", Tone: "plain"}
	}
	return label{Text: "Failed", Tone: "bad"}
}

// Touched returns the sites and the files that the call used.
func (c *call) Touched() []string { return slices.Concat(c.Hosts, c.Files) }

// A bar is one plugin's share of the calls that match.
type bar struct {
	// Plugin is "" for all that have no bar of their own.
	Plugin       string
	Calls, Bytes int
	// CallShare and ByteShare are percentages of the longest bar.
	CallShare, ByteShare float64
}

type activity struct {
	filter
	Plugins, Hosts []string
	Calls          []*call
	Chart          []bar
	// Logged is set if there is any call at all. The counts are of those that match.
	Logged           bool
	Matched, Refused int
	// Older leads to the next page, and Newest from a later page to the first.
	Older, Newest string
	// Cut is set if the log has older calls than are kept here.
	Cut    bool
	Recent []refusal
}

func (s *site) activityRoutes(mux *http.ServeMux) {
	mux.Handle("GET /{$}", s.show("/", s.activityPage))
	mux.Handle("GET /calls/{n}", s.show("/", func(r *http.Request) (page, error) {
		n, _ := strconv.Atoi(r.PathValue("n")) // no call is numbered 0
		c, err := s.history.find(n)
		if err != nil {
			return page{}, err
		}
		return page{c.Tool, "call", c}, nil
	}))
}

func (s *site) activityPage(r *http.Request) (page, error) {
	calls, err := s.history.catchUp()
	f := filter{r.FormValue("text"), r.FormValue("plugin"), r.FormValue("host"), r.FormValue("outcome"), r.FormValue("period")}
	a := &activity{filter: f, Logged: len(calls) > 0, Cut: len(calls) > 0 && calls[0].N > 1}
	first := link("/", "text", f.Text, "plugin", f.Plugin, "host", f.Host, "outcome", f.Outcome, "period", f.Period)
	before, _ := strconv.Atoi(r.FormValue("before"))
	if before > 0 {
		a.Newest = first
	} else {
		a.Recent = s.recentRefusals(calls)
	}
	matches, bars, hosts := f.matcher(), map[string]*bar{}, map[string]bool{f.Host: true}
	for _, c := range slices.Backward(calls) {
		b := bars[c.Plugin]
		if b == nil {
			b = &bar{Plugin: c.Plugin}
			bars[c.Plugin] = b
		}
		if hosts[c.Client] = true; !matches(c) {
			continue
		}
		a.Matched, b.Calls, b.Bytes = a.Matched+1, b.Calls+1, b.Bytes+c.ResultBytes
		if c.Denied() {
			a.Refused++
		}
		switch {
		case before > 0 && c.N >= before:
		case len(a.Calls) < pageRows:
			a.Calls = append(a.Calls, c)
		case a.Older == "":
			a.Older = link(first, "before", a.Calls[pageRows-1].N)
		}
	}
	a.Plugins, a.Hosts = lists.Minus(lists.Union(lists.Keys(bars), []string{f.Plugin}), []string{""}), lists.Minus(lists.Keys(hosts), []string{""})
	a.Chart = chart(slices.Collect(maps.Values(bars)))
	return page{"Activity", "activity", a}, err
}

// chart ranks the plugins by their larger share, of calls or of output, and sums the rest.
func chart(all []*bar) (bars []bar) {
	var mostCalls, mostBytes int
	scale := func() {
		for _, b := range bars {
			mostCalls, mostBytes = max(mostCalls, b.Calls), max(mostBytes, b.Bytes)
		}
		for i, b := range bars {
			bars[i].CallShare, bars[i].ByteShare = 100*float64(b.Calls)/float64(mostCalls), 100*float64(b.Bytes)/float64(max(mostBytes, 1))
		}
	}
	for _, b := range all {
		if b.Calls > 0 {
			bars = append(bars, *b)
		}
	}
	scale()
	slices.SortFunc(bars, func(a, b bar) int {
		return cmp.Or(cmp.Compare(max(b.CallShare, b.ByteShare), max(a.CallShare, a.ByteShare)), cmp.Compare(b.Calls, a.Calls), strings.Compare(a.Plugin, b.Plugin))
	})
	if len(bars) > chartRows+1 {
		var rest bar
		for _, b := range bars[chartRows:] {
			rest.Calls, rest.Bytes = rest.Calls+b.Calls, rest.Bytes+b.Bytes
		}
		bars = append(bars[:chartRows], rest)
		scale()
	}
	return bars
}
