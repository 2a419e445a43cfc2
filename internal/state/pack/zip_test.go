package pack

import (
	"archive/zip"
	"bytes"
	"hash/crc32"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	testManifest = "name = \"demo\"\nversion = \"1.0.0\"\nassets = \"assets\"\n"
	testCatalog  = `{"tools":[{"name":"greet","inputSchema":{"type":"object"}}]}`
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func testFiles() Files {
	return Files{ManifestFile: []byte(testManifest), CatalogFile: []byte(testCatalog), "plugin.wasm": []byte("module"), "assets/a.txt": []byte("asset")}
}

func signed(key *SecretKey, files Files) *Package {
	p := &Package{Files: files, Manifest: must(New(testFiles())).Manifest}
	p.Sign(key)
	return p
}

// An entry is added to a zip as it is, whatever it claims.
type entry struct {
	name, data string
	mode       fs.FileMode
	size       uint64
}

func zipOf(files Files, extra ...entry) []byte {
	var entries []entry
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entries = append(entries, entry{name: name, data: string(files[name])})
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, e := range append(entries, extra...) {
		size := uint64(len(e.data))
		h := &zip.FileHeader{Name: e.name, CRC32: crc32.ChecksumIEEE([]byte(e.data)), CompressedSize64: size, UncompressedSize64: size}
		if h.SetMode(e.mode | 0o644); e.size != 0 {
			h.UncompressedSize64 = e.size
		}
		must(must(w.CreateRaw(h)).Write([]byte(e.data)))
	}
	must(0, w.Close())
	return out.Bytes()
}

// A vector is a package, labelled by the words that its refusal must hold.
type vector struct {
	name, fails string
	data        []byte
}

func vectors() []vector {
	key, other := must(GenerateKey()), must(GenerateKey())
	good := signed(key, testFiles()).All()
	set := func(files Files, name, data string) Files {
		files = maps.Clone(files)
		if files[name] = []byte(data); data == "" {
			delete(files, name)
		}
		return files
	}
	resigned := func(name, data string) []byte { return zipOf(signed(key, set(testFiles(), name, data)).All()) }
	evil := signed(other, set(testFiles(), "plugin.wasm", "evil")).All()
	noAsset := set(good, "assets/a.txt", "")
	whole := zipOf(good)
	return []vector{
		{"whole", "", whole},
		{"with folder entries", "", zipOf(good, entry{name: "assets/", mode: fs.ModeDir})},
		{"unsigned", "", zipOf(must(New(testFiles())).All())},
		{"changed module", "plugin.wasm was changed", zipOf(set(good, "plugin.wasm", "evil"))},
		{"changed manifest", "plugin.toml was changed", zipOf(set(good, ManifestFile, testManifest+"capabilities.storage = true"))},
		{"changed catalog", "catalog.json was changed", zipOf(set(good, CatalogFile, "{}"))},
		{"changed asset", "assets/a.txt was changed", zipOf(set(good, "assets/a.txt", "evil"))},
		{"changed sums", "signature does not match", zipOf(set(set(good, "plugin.wasm", "evil"), SumsFile, string(evil[SumsFile])))},
		{"changed comment", "signature does not match", zipOf(set(good, SignatureFile, strings.Replace(string(good[SignatureFile]), "demo-1", "demo-9", 1)))},
		{"another's signature", "not by the publisher's key", zipOf(set(good, SignatureFile, string(evil[SignatureFile])))},
		{"junk signature", "not a minisign signature", zipOf(set(good, SignatureFile, "junk"))},
		{"missing signature", "SHA256SUMS.minisig is missing", zipOf(set(good, SignatureFile, ""))},
		{"missing key", "publisher.pub is missing", zipOf(set(good, PublisherFile, ""))},
		{"missing key and signature", "publisher.pub is missing", zipOf(set(set(good, PublisherFile, ""), SignatureFile, ""))},
		{"missing sums", "SHA256SUMS is missing", zipOf(set(good, SumsFile, ""))},
		{"missing asset", "assets/a.txt is missing", zipOf(noAsset)},
		{"signed without module", "plugin.wasm is missing", resigned("plugin.wasm", "")},
		{"signed without catalog", "catalog.json is missing", resigned(CatalogFile, "")},
		{"added file", "assets/b.txt was added", zipOf(set(good, "assets/b.txt", "x"))},
		{"duplicated file", "duplicate", zipOf(good, entry{name: "plugin.wasm", data: "evil"})},
		{"duplicated in another case", "duplicate", resigned("PLUGIN.wasm", "evil")},
		{"file and folder", "also the folder", resigned("assets/a.txt/b", "x")},
		{"parent path", "leave the package", resigned("../evil", "x")},
		{"absolute path", "leave the package", resigned("/tmp/evil", "x")},
		{"Windows path", "leave the package", resigned(`..\evil`, "x")},
		{"drive", "leave the package", resigned("C:evil", "x")},
		{"folder outside", "leave the package", zipOf(good, entry{name: "../evil/", mode: fs.ModeDir})},
		{"line break in a name", "control character", resigned("a\nb", "x")},
		{"link", "symbolic link", zipOf(noAsset, entry{name: "assets/a.txt", data: "asset", mode: fs.ModeSymlink})},
		{"device", "not a regular file", zipOf(noAsset, entry{name: "assets/a.txt", data: "asset", mode: fs.ModeDevice})},
		{"expands past the limit", "limit is 256 MiB", zipOf(noAsset, entry{name: "assets/a.txt", data: "asset", size: MaxSize})},
		{"sizes that wrap around", "limit is 256 MiB", zipOf(good, entry{name: "b", size: 1 << 63}, entry{name: "c", size: 1 << 63})},
		{"expands past its own size", "past its stated size", zipOf(noAsset, entry{name: "assets/a.txt", data: "asset", size: 1})},
		{"large manifest", "limit is 1 MiB", resigned(ManifestFile, testManifest+strings.Repeat("\n", 1<<20))},
		{"newer manifest", "format 2", resigned(ManifestFile, "format = 2\n"+testManifest)},
		{"cut off", "cut off", whole[:len(whole)/2]},
		{"not a zip", "not a zip", []byte("<html>")},
	}
}

func TestVectors(t *testing.T) {
	for _, v := range vectors() {
		_, err := Read(v.data)
		if v.fails == "" && err != nil || v.fails != "" && (err == nil || !strings.Contains(err.Error(), v.fails)) {
			t.Errorf("%s: got %v, want %q", v.name, err, v.fails)
		}
	}
}

func TestAnyFilesSurviveThePackage(t *testing.T) {
	key := must(GenerateKey())
	rapid.Check(t, func(t *rapid.T) {
		files := testFiles()
		maps.Copy(files, rapid.MapOfN(rapid.StringMatching(`assets/[x-zé *]{1,3}/[a-c ]{1,3}`), rapid.SliceOf(rapid.Byte()), 0, 4).Draw(t, "assets"))
		data := must(signed(key, files).Zip())
		got, err := Read(data)
		if err != nil || !maps.EqualFunc(got.Files, files, bytes.Equal) || got.Publisher != key.Public() {
			t.Fatalf("the package came back different: %v", err)
		}
		if !bytes.Equal(must(got.Zip()), data) {
			t.Fatal("packing it again gave other bytes")
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, v := range vectors() {
		if len(v.data) < 1<<16 {
			f.Add(v.data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Read(data)
		if err != nil {
			return
		}
		sums := must(ParseSums(p.Sums()))
		for name, data := range p.Files {
			if !fs.ValidPath(name) || sums.Check(name, data) != nil {
				t.Fatalf("accepted %q", name)
			}
		}
		if len(sums) != len(p.Files) || p.Publisher != "" && p.Publisher.Verify(p.Sums(), p.Signature) != nil {
			t.Fatal("accepted a package that its publisher did not sign")
		}
	})
}

func FuzzParseSums(f *testing.F) {
	f.Add(must(New(testFiles())).Sums())
	f.Fuzz(func(t *testing.T, data []byte) {
		if sums, err := ParseSums(data); err == nil && !maps.Equal(must(ParseSums(sums.Encode())), sums) {
			t.Fatalf("%q does not survive encoding", data)
		}
	})
}
