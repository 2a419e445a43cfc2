package process

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestOneRemedyIsEnoughToChangeADatabase(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--read", "--write"} {
		t.Run(flag, func(t *testing.T) {
			g := newGuest(t, true)
			file := testkit.WriteFile(t, filepath.Join(g.home.Work, "dbs", "shop.db"), "")
			g.start(flag, file)
			said, _ := g.do("it_write", "sh", "true >>"+file+" && { cat "+file+"-wal; true >"+file+"-journal; }")
			if strings.Count(said, "To allow it") != 1 || !strings.Contains(said+"\n", "--write "+filepath.Dir(file)+"\n") {
				t.Errorf("with %s, it said: %s", flag, said)
			}
		})
	}
}
