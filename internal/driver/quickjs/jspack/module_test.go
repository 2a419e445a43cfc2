package jspack

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

// engine is a module with an empty type section and a custom section of its own.
const engine = wasmHeader + "\x01\x01\x00" + "\x00\x05\x04name"

func join(t rapid.TB, files map[string][]byte) []byte {
	wasm, err := Join([]byte(engine), files)
	if err != nil {
		t.Fatal(err)
	}
	return wasm
}

func open(t rapid.TB, files map[string][]byte) *Module {
	m, err := Open(join(t, files))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAFolderListsWhatItsFilesNamesImply(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files, oracle := map[string][]byte{}, fstest.MapFS{}
		for _, name := range rapid.SliceOfN(rapid.StringMatching(`app/(a[-0a]?/){0,3}a[-0]?\.js`), 1, 20).Draw(t, "names") {
			files[name], oracle[name] = nil, new(fstest.MapFile)
		}
		m := open(t, files)
		_ = fs.WalkDir(oracle, AppFolder, func(name string, entry fs.DirEntry, _ error) error {
			var want []Entry
			children, _ := oracle.ReadDir(name)
			for _, child := range children {
				want = append(want, Entry{Name: child.Name(), Type: child.Type()})
			}
			_, phantom := m.Stat(name + "x")
			if got, found := m.Stat(name); !found || phantom || got.Type != entry.Type() || !slices.Equal(m.List(name), want) {
				t.Fatalf("%s is %v and holds %v, want %v", name, got, m.List(name), want)
			}
			return nil
		})
	})
}

func TestAPositionInTheTreeBecomesTheAuthors(t *testing.T) {
	lines := open(t, map[string][]byte{LinesFolder + "/src/a.ts": []byte(`[4, 9]`)}).Lines()
	const text = `(file:///.mcprun/app/src/a.ts:2:5) /.mcprun/app/node_modules/@s/b/c.js:7:1 /.mcprun/app/data.txt`
	if got := string(lines.Rewrite([]byte(text))); got != `(src/a.ts:9) node_modules/@s/b/c.js:7 /.mcprun/app/data.txt` {
		t.Fatalf("got %s", got)
	}
}

func TestWhatIsJoinedOpensAgain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.MapOf(rapid.StringMatching(`(app/)?[a-z]{1,8}\.js`), rapid.SliceOf(rapid.Byte())).Draw(t, "files")
		wasm := join(t, files)
		m, err := Open(wasm)
		if err != nil || string(m.Engine) != engine || !bytes.Equal(wasm, join(t, files)) {
			t.Fatalf("the engine came back as %v, %v, or joining is not repeatable", m, err)
		}
		for name, want := range files {
			if got, err := m.Read(name); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("%s came back as %q, %v", name, got, err)
			}
		}
	})
}

func TestAnUnfitModuleIsRefusedByName(t *testing.T) {
	good := string(join(t, map[string][]byte{BundleFile: []byte("1")}))
	for want, wasm := range map[string]string{
		"holds no JavaScript": engine,
		"make it with":        good[:len(good)-1],
		`format "3"`:          strings.Replace(good, sectionPrefix+"1", sectionPrefix+"3", 1),
		"damaged":             strings.Replace(good, "PK\x05\x06", "XXXX", 1),
		"longer than":         string(join(t, map[string][]byte{strings.Repeat("a/", 300) + "a": nil})),
	} {
		if _, err := Open([]byte(wasm)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFileCannotExpandPastItsLimit(t *testing.T) {
	wasm := join(t, map[string][]byte{"f": make([]byte, 1000)})
	sizeAt := bytes.LastIndex(wasm, []byte("PK\x01\x02")) + 24
	for claim, want := range map[string]string{"\x00\x00\x00\x10": "larger than the limit", "\x01\x00\x00\x00": "not a valid zip"} {
		copy(wasm[sizeAt:], claim)
		m, err := Open(wasm)
		if err == nil {
			_, err = m.Read("f")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPositionsBecomeTheAuthorsAndJSONStaysValid(t *testing.T) {
	lines := open(t, map[string][]byte{BundleFile: nil, LinesFile: []byte(`{"sources": ["src/a.ts", "b\"\n.ts"], "origins": [[0, 0], [0, 12], [1, 3], [7, 1]]}`)}).Lines()
	const text = `"mcprun-bundle.js:1:1 (mcprun-bundle.js:2:30) mcprun-bundle.js:3 mcprun-bundle.js:4:1 mcprun-bundle.js:99:1"`
	const want = `"mcprun-bundle.js:1:1 (src/a.ts:12) b__.ts:3 mcprun-bundle.js:4:1 mcprun-bundle.js:99:1"`
	if got := lines.Rewrite([]byte(text)); string(got) != want || !json.Valid(got) {
		t.Fatalf("got %s", got)
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(join(f, map[string][]byte{LinesFile: []byte(`{"sources":["a"],"origins":[[0,1]]}`)}))
	f.Add(join(f, map[string][]byte{HeadFile: []byte(`{"entry":"b/c","links":{"b":"a"}}`), "app/a/c": nil, "lines/a": []byte("[1]")}))
	f.Fuzz(func(t *testing.T, wasm []byte) {
		if m, err := Open(wasm); err == nil {
			if !bytes.HasPrefix(wasm, m.Engine) {
				t.Fatal("the engine is not the module's beginning")
			}
			m.Lines().Rewrite([]byte(BundleFile + ":1:1 " + AppPath + "/a:1"))
			if head, err := m.Head(); err == nil {
				m.List(AppFolder + "/" + head.Follow(head.Entry))
			}
		}
	})
}
