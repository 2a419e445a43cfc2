package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
)

const managedText = "only under the lax policy"

// managedSite is the site under a name that the strict policy denies.
func (f *fixture) managedSite() string {
	return strings.Replace(f.site.URL, "127.0.0.1", "localhost", 1)
}

// setPolicy replaces the managed policy, as a tool that manages machines would.
func (f *fixture) setPolicy(strict bool) error {
	text := "format = 1\n"
	if strict {
		text += fmt.Sprintf("deny_paths = [%q]\ndeny_hosts = ['localhost']\n", filepath.Dir(f.managed))
	}
	return atomicfile.Write(f.policy, []byte(text), 0o644)
}

func (s *soak) changePolicy(strict bool) error {
	return s.strict.flip(func() error { return s.setPolicy(strict) })
}

func (s *soak) readManaged(int) call {
	return tool("fs_read_text_file", object{"path": s.managed}, s.strict.expect(fails("deny_paths"), is(managedText)))
}

func (s *soak) fetchManaged(n int) call {
	return tool("fetch", object{"url": fmt.Sprintf("%s/%d.", s.managedSite(), n)}, s.strict.expect(fails("deny_hosts"), says(fmt.Sprintf("page /%d.", n))))
}
