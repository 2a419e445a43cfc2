package sources

import (
	"slices"
	"testing"
)

func TestABuildIsMadeFromTheModulesThatItReplaces(t *testing.T) {
	for name, want := range map[string]bool{"fetch": true, "time": false} {
		files, err := Files("../../..", name)
		if err != nil || slices.Contains(files, "plugins/formats/pdf/pdf.go") != want {
			t.Errorf("%s is made from %v (%v)", name, files, err)
		}
	}
}
