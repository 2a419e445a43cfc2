package grants

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/mcprun/mcprun/manifest"
)

func TestCarryingAGrantNeverWidensOrLosesIt(t *testing.T) {
	rules := []string{"https://a.example", "GET https://b.example/v1/*", "https://*.c.example", "*"}
	some := rapid.SliceOfDistinct(rapid.SampledFrom(rules), rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		m := &manifest.Manifest{Capabilities: manifest.Capabilities{HTTP: some.Draw(t, "declared"), Storage: rapid.Bool().Draw(t, "declares storage")}}
		g := manifest.Grant{HTTP: some.Draw(t, "typed"), Accepted: manifest.Capabilities{HTTP: some.Draw(t, "accepted"), Storage: rapid.Bool().Draw(t, "storage")}}
		kept, dropped := Split(m, g)
		if err := m.Covers(kept); err != nil || !Same(Without(kept, g), manifest.Grant{}) || !Same(Without(g, Merge(kept, dropped)), manifest.Grant{}) {
			t.Fatalf("kept %+v, dropped %+v, %v", kept, dropped, err)
		}
	})
}
