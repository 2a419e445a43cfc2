package javascript

import "testing"

func TestCommonLibrariesBehaveAsOnNode(t *testing.T) {
	t.Parallel()
	suite{folder: "libraries"}.compare(t)
}

func TestBuiltInModulesBehaveAsOnNode(t *testing.T) {
	t.Parallel()
	suite{folder: "node"}.compare(t)
}
