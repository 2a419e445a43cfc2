package testkit

// The driver above this package would link wazero into every test.
import "github.com/mcprun/mcprun/internal/driver/process/jail"

// NeedJail skips a test where native programs cannot be confined, or with
// folders, cannot be given any.
func NeedJail(t T, folders bool) {
	t.Helper()
	err := jail.Check()
	if err == nil && folders {
		err = jail.CheckFUSE()
	}
	if err != nil {
		Missing(t, "a jail ("+err.Error()+")")
	}
}
