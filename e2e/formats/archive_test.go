package formats

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcprun/mcprun/internal/testkit"
)

const archiveComment = `A user's machine, as mcprun left it. e2e/formats reads it. Never change it.
$ROOT stands for the folder that it is unpacked in, $MCPRUN for the program, $SOON
for a time to come, and {hash TEXT} for the first 16 bytes of TEXT's SHA-256.
Some files say where things are to the byte, so the journal has a made-up folder
of the same length in place of $ROOT. It and the audit log were sealed again after
that change. A JavaScript plugin lacks its module, which is too large.
`

// These end the name of a file that may be run, that is compressed, and that is not lines of text.
const runnable, zipped, encoded = ".x", ".gz", ".base64"

// first and latest are the oldest archive and the newest.
const first, latest = "1.txtar", "2.txtar"

// madeUpRoot stands for root in the journal, and is as long as any.
var madeUpRoot = "/" + strings.Repeat("made-up-", 15)

// A paddedT gives a home a root of that length.
type paddedT struct {
	*testing.T
	root *string
}

// TempDir is padded at its first call alone.
func (p paddedT) TempDir() string {
	if *p.root != "" {
		return p.T.TempDir()
	}
	dir, err := os.MkdirTemp("", "")
	must(p.T, err)
	p.Cleanup(func() { must(p.T, os.RemoveAll(dir)) })
	dir, err = filepath.EvalSymlinks(dir)
	must(p.T, err)
	if len(dir)+2 > len(madeUpRoot) {
		p.Skipf("the path of %s is too long", dir)
	}
	*p.root = dir + "/" + strings.Repeat("_", len(madeUpRoot)-len(dir)-1)
	must(p.T, os.Mkdir(*p.root, 0o700))
	return *p.root
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHome(t *testing.T) *testkit.Home {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the frozen home has Unix paths")
	}
	return testkit.NewHome(paddedT{t, new(string)})
}

// root is the folder that holds a test's home, user and work folders.
func root(h *testkit.Home) string { return filepath.Dir(h.Dir) }

// shortHash is how the home names a folder after a project or a publisher. It
// is part of the format, so it is spelled out here, not imported.
func shortHash(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// files returns the regular files under dir, by their paths from it.
func files(t *testing.T, dir string) (all []txtar.File) {
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all = append(all, txtar.File{Name: name, Data: []byte(testkit.ReadFile(t, filepath.Join(dir, name)))})
		}
		return err
	}))
	return all
}

// freeze returns h's files as text that names no machine. hashed is the texts
// whose hashes name folders and depend on where h is.
func freeze(t *testing.T, h *testkit.Home, hashed ...string) []byte {
	pairs := []string{testkit.Binary(t), "$MCPRUN", root(h), "$ROOT"}
	for _, text := range hashed {
		pairs = append(pairs, shortHash(text), "{hash "+strings.ReplaceAll(text, root(h), "$ROOT")+"}")
	}
	portable, expiry := strings.NewReplacer(pairs...), regexp.MustCompile(`"expires": "[^"]*"`)
	var contents []txtar.File
	for _, f := range files(t, root(h)) {
		info, err := os.Stat(filepath.Join(root(h), f.Name))
		must(t, err)
		f.Data = moveJournal(t, f.Name, f.Data, root(h), madeUpRoot)
		if f.Name = portable.Replace(f.Name); info.Mode()&0o100 != 0 {
			f.Name += runnable
		}
		if isText(f.Data) {
			f.Data = []byte(expiry.ReplaceAllLiteralString(portable.Replace(string(f.Data)), `"expires": "$SOON"`))
		}
		contents = append(contents, f)
	}
	anonymizeLog(t, contents)
	host, _ := os.Hostname()
	for i, f := range contents {
		if bytes.Contains(f.Data, []byte(filepath.Dir(root(h)))) || bytes.Contains(f.Data, []byte(`"`+host+`"`)) {
			t.Errorf("%s names this machine", f.Name)
		}
		contents[i] = asText(t, f)
	}
	return txtar.Format(&txtar.Archive{Comment: []byte(archiveComment), Files: contents})
}

func isText(data []byte) bool {
	return len(data) == 0 || utf8.Valid(data) && bytes.HasSuffix(data, []byte("\n")) && !bytes.Contains(data, []byte{0})
}

func asText(t *testing.T, f txtar.File) txtar.File {
	if isText(f.Data) {
		return f
	}
	var small bytes.Buffer
	w := gzip.NewWriter(&small)
	_, err := w.Write(f.Data)
	if must(t, errors.Join(err, w.Close())); small.Len() < len(f.Data)/2 {
		f.Name, f.Data = f.Name+zipped, small.Bytes()
	}
	lines := slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, f.Data), 100))
	return txtar.File{Name: f.Name + encoded, Data: bytes.Join(lines, []byte("\n"))}
}

// thaw returns the machine in an archive.
func thaw(t *testing.T, name string) *testkit.Home {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join(testkit.Root(), "testdata", "formats", name))
	must(t, err)
	h := newHome(t)
	local := strings.NewReplacer("$MCPRUN", testkit.Binary(t), "$ROOT", root(h), "$SOON", time.Now().Add(time.Hour).Format(time.RFC3339))
	hash := regexp.MustCompile(`\{hash (.*?)\}`)
	expand := func(text string) string {
		return hash.ReplaceAllStringFunc(local.Replace(text), func(match string) string { return shortHash(hash.FindStringSubmatch(match)[1]) })
	}
	for _, f := range archive.Files {
		name, isEncoded := strings.CutSuffix(expand(f.Name), encoded)
		name, isZipped := strings.CutSuffix(name, zipped)
		name, isRunnable := strings.CutSuffix(name, runnable)
		data := f.Data
		if isEncoded {
			data, err = base64.StdEncoding.AppendDecode(nil, data)
			must(t, err)
		} else if name != auditLog { // whose chain is of these very bytes
			data = []byte(expand(string(data)))
		}
		if isZipped {
			r, err := gzip.NewReader(bytes.NewReader(data))
			must(t, err)
			data, err = io.ReadAll(r)
			must(t, err)
		}
		mode := fs.FileMode(0o644) // whatever the umask, since the journal compares it
		if isRunnable {
			mode = 0o755
		}
		must(t, os.Chmod(testkit.WriteFile(t, filepath.Join(root(h), name), string(moveJournal(t, name, data, madeUpRoot, root(h)))), mode))
	}
	return h
}

// forEveryArchive runs test on the machine of each release.
func forEveryArchive(t *testing.T, test func(*testing.T, *testkit.Home)) {
	t.Parallel()
	for _, name := range archives(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, thaw(t, name))
		})
	}
}

func archives(t *testing.T) []string {
	names, err := fs.Glob(os.DirFS(filepath.Join(testkit.Root(), "testdata", "formats")), "*.txtar")
	must(t, err)
	return names
}

// find returns the one file under h's root that matches pattern.
func find(t *testing.T, h *testkit.Home, pattern string) string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(root(h), pattern))
	if len(found) != 1 {
		t.Fatalf("%s matches %v (%v), want one file", pattern, found, err)
	}
	return found[0]
}

// packageOf returns the folder of a plugin's package.
func packageOf(t *testing.T, h *testkit.Home, plugin string) string {
	record := testkit.ReadFile(t, find(t, h, "home/plugins/"+plugin+".json"))
	return find(t, h, "home/packages/"+regexp.MustCompile(`"digest": "sha256:(\w+)`).FindStringSubmatch(record)[1])
}

// rewrite changes a file of an unsigned plugin as if it had been installed so,
// and returns the package's new folder.
func rewrite(t *testing.T, h *testkit.Home, plugin, name string, change func(string) string) string {
	// edit changes a file, and returns a function that follows its digest.
	edit := func(path string, change func(string) string) func(string) string {
		old := testkit.ReadFile(t, path)
		testkit.WriteFile(t, path, change(old))
		sum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
		return strings.NewReplacer(sum(old), sum(change(old))).Replace
	}
	record, dir := find(t, h, "home/plugins/"+plugin+".json"), packageOf(t, h, plugin)
	renamed := edit(filepath.Join(dir, "SHA256SUMS"), edit(filepath.Join(dir, name), change))
	edit(record, renamed)
	must(t, os.Rename(dir, renamed(dir)))
	return renamed(dir)
}
