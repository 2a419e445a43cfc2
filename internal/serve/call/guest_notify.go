package call

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"
)

// A plugin's notifications are dropped past these limits, which no person could
// read up to, so that it cannot flood the client.
const (
	notificationBurst      = 500
	notificationsPerSecond = 50
	maxNotificationBytes   = 64 << 10
)

// Notify implements runtime.Client.
func (g *guestClient) Notify(ctx context.Context, method string, params json.RawMessage) {
	switch method {
	case "notifications/tools/list_changed":
		g.toolsChanged.Store(true)
	case "notifications/prompts/list_changed":
		g.promptsChanged.Store(true)
	case "notifications/resources/list_changed":
		g.resourcesChanged.Store(true)
	default:
		g.throttleOnce.Do(func() { g.throttle = rate.NewLimiter(notificationsPerSecond, notificationBurst) })
		if len(params) > maxNotificationBytes || !g.throttle.Allow() {
			return
		}
		for _, notification := range g.notifications(method, params) {
			g.request.Client.Notify(ctx, notification)
		}
	}
}

// notifications returns what the client gets for one of the plugin's.
func (g *guestClient) notifications(method string, raw json.RawMessage) (all []mcp.Params) {
	var sent struct {
		Progress, Total                            float64
		Message, Level, Logger, URI, ElicitationID string
		Data                                       json.RawMessage
	}
	if json.Unmarshal(raw, &sent) != nil {
		return nil
	}
	p := g.request.Tool.Plugin
	switch method {
	case "notifications/progress":
		message, _ := g.filter(sent.Message).(string)
		return append(all, &mcp.ProgressNotificationParams{Progress: sent.Progress, Total: sent.Total, Message: message})
	case "notifications/message":
		if !AtLeast(mcp.LoggingLevel(sent.Level), "debug") {
			sent.Level = "info"
		}
		logger, _ := g.filter(sent.Logger).(string)
		return append(all, &mcp.LoggingMessageParams{
			Level:  mcp.LoggingLevel(sent.Level),
			Logger: strings.TrimSuffix(p.Name+"/"+logger, "/"),
			Data:   g.filter(decodeJSON(string(sent.Data))),
		})
	case "notifications/resources/updated":
		// A client may have subscribed with the prefix or without.
		if owner, own := g.request.Lineup.Resource(sent.URI); owner == p && own == sent.URI {
			all = append(all, &mcp.ResourceUpdatedNotificationParams{URI: sent.URI})
		}
		return append(all, &mcp.ResourceUpdatedNotificationParams{URI: p.Prefixed(sent.URI)})
	case "notifications/elicitation/complete":
		return append(all, &mcp.ElicitationCompleteParams{ElicitationID: g.elicitationID(sent.ElicitationID)})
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
