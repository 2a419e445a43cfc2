package jsbuild

import (
	"slices"
	"testing"
)

func TestAReadmesConfigSaysWhatAServerIsGiven(t *testing.T) {
	readme := []byte("export FERRY_DEBUG=1\r\n" + `"args": ["-y", "other"], "args": ["-y", "ferry@latest", "--port", "Oslo"],
		"env": {"FERRY_URL": "${input:url}", "PATH": "/bin", "RENAMED_SINCE": "", "FERRY_KEY": "…"}`)
	inCode := func(name string) bool { return name != "RENAMED_SINCE" }
	for want, got := range map[*[]string][]string{
		{"FERRY_URL", "FERRY_KEY"}: documented(readme, inCode),
		{"FERRY_DEBUG"}:            documented(readme[:22], inCode),
		{"--port", "Oslo"}:         exampleArguments(readme, "ferry"),
	} {
		if !slices.Equal(got, *want) {
			t.Errorf("got %q, want %q", got, *want)
		}
	}
}
