package javascript

import "testing"

func TestCommonLibrariesBehaveAsOnNode(t *testing.T) {
	t.Parallel()
	suite{folder: "libraries"}.compare(t)
}
