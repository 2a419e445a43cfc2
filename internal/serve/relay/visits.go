package relay

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/runtime"
)

// maxVisits is more pages than a user would open for one call.
const maxVisits = 5

// A VisitsError says that a call cannot run until the user has been to some web
// pages, as MCP's error -32042 does.
type VisitsError struct {
	// Visits may go to the client as elicitations. It is empty if the plugin may not ask any.
	Visits []*mcp.ElicitParams
	text   string
	cause  error
}

func (e *VisitsError) Error() string { return e.text }
func (e *VisitsError) Unwrap() error { return e.cause }

// WithVisits returns a plugin's error with the addresses in it, if it names any.
func (r *Relay) WithVisits(err error) error {
	failure, ok := errors.AsType[*runtime.Failure](err)
	if !ok || failure.Code != mcp.CodeURLElicitationRequired {
		return err
	}
	var data struct{ Elicitations []json.RawMessage }
	_ = json.Unmarshal([]byte(failure.Data), &data) // without them, its message is all there is
	required := &VisitsError{cause: err}
	lines := []string{failure.Message}
	for _, raw := range data.Elicitations[:min(len(data.Elicitations), maxVisits)] {
		if visit, _, err := r.elicitation(raw); err == nil && visit.URL != "" {
			visit.URL = r.Plugin.Runner.Scrub(visit.URL)
			visit.ElicitationID = r.Plugin.Runner.Scrub(visit.ElicitationID)
			lines = append(lines, describeVisit(visit))
			if r.Plugin.Access.Client(CanElicit) {
				required.Visits = append(required.Visits, visit)
			}
		}
	}
	required.text = strings.Join(lines, "\n")
	return required
}

func describeVisit(visit *mcp.ElicitParams) string {
	return visit.Message + "\nThe user has to open this address before the call is made again: " + term.Clean(visit.URL)
}
