package component

import (
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/mcprun/mcprun/internal/engine/component"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // which the command line overrides
	os.Exit(m.Run())
}

func TestAToolchainsOwnExportIsNoTool(t *testing.T) {
	for param, want := range map[string]bool{"app-name": false, "folder": true} {
		takes := &component.Type{Fields: []component.Field{{Name: param}}}
		if isTool(component.Signature{Interface: "exports", Name: "init", Type: takes}) != want {
			t.Errorf("init(%s) is a tool: %v", param, !want)
		}
	}
}

func TestWhatPythonOpensForATracebackIsNoDenial(t *testing.T) {
	for name, want := range map[string]bool{"python": true, "0": true, "<unknown>": true, "<frozen os>": true, "etc": false, "": false} {
		if isPythonBuildFolder(name) != want {
			t.Errorf("%q is taken for missing: %v", name, !want)
		}
	}
}

func TestToolsHaveWassettesNamesWhereThoseFit(t *testing.T) {
	const long = "a-very-long-name-for-one-interface"
	functions := []component.Signature{
		{Name: "fetch"}, {Interface: "a:b/c@1.2.0", Name: "get-URL"}, {Interface: "inline", Name: "fetch"},
		{Interface: "local:time-server/time", Name: "get-current-time"},
		{Interface: "a:b/" + long, Name: "once"}, {Interface: "a:b/" + long, Name: "fetch"},
	}
	want := []string{"fetch", "a_b_c_1_2_0_get-url", "inline_fetch", "time_get-current-time", "once", "a_b_" + long + "_fetch"}
	if got := toolNames("time-server-js", functions); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := toolNames("time", functions)[3]; got != "local_time-server_time_get-current-time" {
		t.Errorf("got %q", got)
	}
}
