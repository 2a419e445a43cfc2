package javascript

import (
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestCommonLibrariesBehaveAsOnNode(t *testing.T) {
	t.Parallel()
	suite{folder: "libraries"}.compare(t)
}

func TestBuiltInModulesBehaveAsOnNode(t *testing.T) {
	t.Parallel()
	surface, err := exec.Command(testkit.Node(t), "testdata/node/surface.mjs", "--print").Output()
	check(t, err)
	suite{folder: "node", given: args{"surface": json.RawMessage(surface)}}.compare(t)
}
