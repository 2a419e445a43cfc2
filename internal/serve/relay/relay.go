package relay

import (
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/mcprun/mcprun/internal/serve/lineup"
)

// A Relay is the client as one plugin sees it during one call: a runtime.Client
// that puts the plugin's name on everything.
type Relay struct {
	Client Client
	Lineup *lineup.Lineup
	Plugin *lineup.Plugin
	// Filter rewrites the text that the plugin sends.
	Filter func(string) string
	// AfterWait can fail a question once the client has answered it.
	AfterWait func() error

	// Required is set when the plugin asked, with no fallback, for something
	// that the client lacks.
	Required atomic.Pointer[MissingCapabilityError]
	// These are set when the plugin says that a list has changed.
	ToolsChanged, PromptsChanged, ResourcesChanged atomic.Bool

	asked        atomic.Int32
	throttleOnce sync.Once
	throttle     *rate.Limiter
}
