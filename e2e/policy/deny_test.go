package policy

import (
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestHiddenPathOutsideTheGrantGivesNoWarning(t *testing.T) {
	t.Parallel()
	h := managedBy(t, policyFile(t, `deny_paths = ["~/finance"]`))
	for _, command := range []string{"install fs --yes --read . --deny ~/typo", "call fs_list_allowed_directories", "inspect fs", "doctor"} {
		said := h.Run(strings.Fields(command)...).Output()
		if testkit.Contains(t, said, "typo hides nothing"); strings.Contains(said, "finance hides nothing") {
			t.Errorf("%s takes the policy's path for a mistake of the user's:\n%s", command, said)
		}
	}
}
