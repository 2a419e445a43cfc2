package approval

// A Question asks whether something may happen. All of it is shown as text.
type Question struct {
	Title string `json:"title"`
	// Reason says why the user is asked.
	Reason    string     `json:"reason"`
	Arguments []Argument `json:"arguments,omitempty"`
	// Once and Always say what those two choices would allow.
	Once   string `json:"-"`
	Always string `json:"-"`
}

// An Argument is one argument of the call in question.
type Argument struct {
	Name string `json:"name"`
	// Value is JSON.
	Value string `json:"value"`
}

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
