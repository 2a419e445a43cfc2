package hostfuncs

import "fmt"

// A Denial is one thing that a gate refused. It carries what a person needs in
// order to allow it, since the guest may have seen only an errno.
type Denial struct {
	// Action completes "may not …": "read", "write", "reach", "use".
	Action   string `json:"action"`
	Resource string `json:"resource"`
	Reason   string `json:"reason"`
	// Flag is the narrowest grant that would allow it, such as {"--write", dir}.
	Flag []string `json:"-"`
	// Exact is set if Flag must name this very path, and its folder would not do.
	Exact bool `json:"-"`
	// Command is the arguments of another mcprun command that would allow it.
	Command []string `json:"-"`
	// Secret is the value of install's --secret that would allow it, such as "KEY:expose".
	Secret string `json:"-"`
	// Declare is the line of plugin.toml that would have to declare it.
	Declare string `json:"-"`
}

// Error is a sentence that lacks only the plugin's name before it.
func (d *Denial) Error() string {
	return fmt.Sprintf("may not %s %s: %s", d.Action, d.Resource, d.Reason)
}
