package migrate

import (
	"log"
	"os"
	"path/filepath"
	"testing"
)

// A plan asks whether npm is on PATH and never runs it, so an empty file stands in.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "mcprun-npm")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	for _, name := range []string{"npm", "npm.cmd"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o700); err != nil {
			log.Fatal(err)
		}
	}
	_ = os.Setenv("PATH", os.Getenv("PATH")+string(os.PathListSeparator)+dir)
	m.Run()
}
