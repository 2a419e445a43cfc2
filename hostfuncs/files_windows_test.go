package hostfuncs

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/mcprun/mcprun/manifest"
)

// A reparsePoint is what os.Lstat says of one.
type reparsePoint struct {
	fs.FileInfo
	mode       fs.FileMode
	attributes uint32
}

func (r reparsePoint) Mode() fs.FileMode { return r.mode }
func (r reparsePoint) IsDir() bool       { return r.mode.IsDir() }
func (r reparsePoint) Sys() any {
	return &syscall.Win32FileAttributeData{FileAttributes: r.attributes | syscall.FILE_ATTRIBUTE_REPARSE_POINT}
}

func TestWhichReparsePointsAreLinksOnWindows(t *testing.T) {
	const folder = syscall.FILE_ATTRIBUTE_DIRECTORY
	for name, c := range map[string]struct {
		info reparsePoint
		want fs.FileMode
	}{
		"junction":        {reparsePoint{mode: fs.ModeIrregular, attributes: folder}, fs.ModeSymlink},
		"link":            {reparsePoint{mode: fs.ModeSymlink}, fs.ModeSymlink},
		"OneDrive file":   {reparsePoint{mode: fs.ModeIrregular}, 0},
		"OneDrive folder": {reparsePoint{mode: fs.ModeIrregular | fs.ModeDir, attributes: folder}, fs.ModeDir},
	} {
		if got := typeOf(c.info); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestALinkToADeviceLeadsOutsideEveryGrantOnWindows(t *testing.T) {
	for _, target := range []string{`\\?\Volume{0}\notes`, `\\.\c\notes`, `\\.\..\c`} {
		if got := linkTarget("/c/notes", target); !within(got, "/?") {
			t.Errorf("%s leads to %s", target, got)
		}
	}
}

func TestAJunctionIsJudgedAsALinkOnWindows(t *testing.T) {
	base := realPath(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, dir := range []string{`app\docs`, `app\.ssh`, `other`} {
		must(os.MkdirAll(filepath.Join(base, dir), 0o777))
		must(os.WriteFile(filepath.Join(base, dir, "f"), nil, 0o666))
	}
	for link, target := range map[string]string{`app\in`: `app\docs`, `app\keys`: `app\.ssh`, `app\out`: `other`, `via`: `app`, `innocent`: `app\.ssh`} {
		_ = exec.Command("cmd", "/c", "mklink", "/J", filepath.Join(base, link), filepath.Join(base, target)).Run()
		if _, err := os.Readlink(filepath.Join(base, link)); err != nil {
			t.Skip("this system makes no junctions")
		}
	}
	for _, c := range []struct {
		grant, path string
		allowed     bool
	}{
		{`app`, `app\in\f`, true}, {`app`, `app\keys\f`, false}, {`app`, `app\out\f`, false},
		{`via`, `via\docs\f`, true}, {`via`, `app\docs\f`, true}, {`innocent`, `innocent\f`, false},
	} {
		m := &manifest.Manifest{Name: "test", Capabilities: manifest.Capabilities{Files: manifest.FilesRead}}
		access, err := manifest.Intersect(m, manifest.Grant{Paths: []manifest.PathGrant{{Path: filepath.Join(base, c.grant)}}})
		must(err)
		files, err := NewFiles(FilesConfig{Access: access})
		must(err)
		files.Enter(&Call{Risk: manifest.RiskRead})
		_, err = files.ReadFile(slashForm(filepath.Join(base, c.path)), nil)
		if denied := errors.As(err, new(*Denial)); denied == c.allowed || c.allowed && err != nil {
			t.Errorf("%s, with %s granted: %v", c.path, c.grant, err)
		}
		must(files.Close())
	}
}
