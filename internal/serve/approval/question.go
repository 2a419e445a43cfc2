package approval

import (
	"context"

	"github.com/mcprun/mcprun/internal/state/store"
)

// A Question, with its Arguments and the user's Choice, is the store's, since it may
// wait there for a later answer.
type (
	Question = store.Question
	Argument = store.Argument
	Choice   = store.Choice
)

// The choices.
const (
	Once   = store.Once
	Site   = store.Site
	Always = store.Always
	Deny   = store.Deny
)

// A Console is the user's page. Its address appears in no result and no error.
type Console interface {
	// Ask shows q and waits for the answer. key is that of store.Approval.
	Ask(ctx context.Context, key string, q Question) (Choice, error)
	// Open shows the console, and returns once a browser has it.
	Open(ctx context.Context) error
}
