package relay

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"github.com/mcprun/mcprun/internal/serve/output"
)

// A plugin's notifications are dropped past these limits, which no person could
// read up to, so that it cannot flood the client.
const (
	notificationBurst      = 500
	notificationsPerSecond = 50
	maxNotificationBytes   = 64 << 10
)

// Notify implements runtime.Client.
func (r *Relay) Notify(ctx context.Context, method string, params json.RawMessage) {
	switch method {
	case "notifications/tools/list_changed":
		r.ToolsChanged.Store(true)
	case "notifications/prompts/list_changed":
		r.PromptsChanged.Store(true)
	case "notifications/resources/list_changed":
		r.ResourcesChanged.Store(true)
	default:
		r.throttleOnce.Do(func() { r.throttle = rate.NewLimiter(notificationsPerSecond, notificationBurst) })
		if len(params) > maxNotificationBytes || !r.throttle.Allow() {
			return
		}
		for _, notification := range r.notifications(method, params) {
			r.Client.Notify(ctx, notification)
		}
	}
}

// notifications returns what the client gets for one of the plugin's.
func (r *Relay) notifications(method string, raw json.RawMessage) (all []mcp.Params) {
	var sent struct {
		Progress, Total                            float64
		Message, Level, Logger, URI, ElicitationID string
		Data                                       json.RawMessage
	}
	if json.Unmarshal(raw, &sent) != nil {
		return nil
	}
	p := r.Plugin
	switch method {
	case "notifications/progress":
		return append(all, &mcp.ProgressNotificationParams{Progress: sent.Progress, Total: sent.Total, Message: r.Filter(sent.Message)})
	case "notifications/message":
		if !AtLeast(mcp.LoggingLevel(sent.Level), "debug") {
			sent.Level = "info"
		}
		return append(all, &mcp.LoggingMessageParams{
			Level:  mcp.LoggingLevel(sent.Level),
			Logger: strings.TrimSuffix(p.Name+"/"+r.Filter(sent.Logger), "/"),
			Data:   output.Filter(output.Decode(string(sent.Data)), r.Filter),
		})
	case "notifications/resources/updated":
		// A client may have subscribed with the prefix or without.
		if owner, own := r.Lineup.Resource(sent.URI); owner == p && own == sent.URI {
			all = append(all, &mcp.ResourceUpdatedNotificationParams{URI: sent.URI})
		}
		return append(all, &mcp.ResourceUpdatedNotificationParams{URI: p.Prefixed(sent.URI)})
	case "notifications/elicitation/complete":
		return append(all, &mcp.ElicitationCompleteParams{ElicitationID: r.elicitationID(sent.ElicitationID)})
	}
	return nil
}

// AtLeast reports whether a log level is as severe as least. It is false if
// either is not a level.
func AtLeast(level, least mcp.LoggingLevel) bool {
	levels := []mcp.LoggingLevel{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}
	from := slices.Index(levels, least)
	return from >= 0 && slices.Contains(levels[from:], level)
}
