package approval

import "github.com/mcprun/mcprun/internal/state/store"

// A Question, with its Arguments, is the store's, since it may wait there for `mcprun approve`.
type (
	Question = store.Question
	Argument = store.Argument
)

// A Choice is the user's answer.
type Choice string

// The choices.
const (
	Once   Choice = "once"
	Always Choice = "always"
	Deny   Choice = "deny"
)

// Valid reports whether c is one of the choices.
func (c Choice) Valid() bool { return c == Once || c == Always || c == Deny }
