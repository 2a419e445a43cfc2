package documents

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

var lease = testkit.PDF("Lease of a flat", "The security deposit is returned within 30 days.")

func TestTheManual(t *testing.T) {
	h := testkit.NewHome(t)
	testkit.WriteFile(t, filepath.Join(h.User, "papers", "lease.pdf"), lease)
	testkit.Contains(t, testkit.RunDoc(t, h, "docs/documents.md"), "1 match in 1 of 1 document.\nlease.pdf, page 2: The security deposit is returned within 30 days.", "[Page 2]")
}

func TestBadFilesAreNamedAndTheRestAreSearched(t *testing.T) {
	s, dir := serve(t, "--deny", "private.pdf")
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	part, _ := archive.Create("word/document.xml")
	_, _ = io.WriteString(part, "<document>"+strings.Repeat(" ", 64<<20))
	_ = archive.Close()
	for name, text := range map[string]string{
		"lease.pdf": lease, "private.pdf": lease, "../outside.pdf": lease, "bomb.docx": bomb.String(), "cut.xlsx": bomb.String()[:100], "empty.pdf": "",
		"scan.pdf": strings.Replace(testkit.PDF("1234567890"), "(1234567890)'", "BI ID x EI   ", 1),
	} {
		testkit.WriteFile(t, filepath.Join(dir, name), text)
	}
	for path, want := range map[string]string{
		"bomb.docx": "zip bomb", "cut.xlsx": "damaged or cut short", "empty.pdf": "it is empty", "notes.txt": "fs_read_text_file", ".": "it is a folder",
		"missing.pdf": "no such file", "../outside.pdf": "documents may not read", "private.pdf": "private.pdf",
	} {
		s.MustFail("documents_read", args{"path": path}, want)
	}
	s.MustFail("documents_read", args{"path": "lease.pdf", "pages": 3}, "no page 3, only 2 pages")
	testkit.Contains(t, s.MustCall("documents_read", args{"path": "scan.pdf"}), "scanned image")
	inOrder(t, "search", s.MustCall("documents_search", args{"path": dir, "pattern": "deposit"}),
		"1 match in 1 of 2 documents.\nlease.pdf, page 2", "Not searched in full:", "bomb.docx: it looks like a zip bomb", "cut.xlsx", "empty.pdf", "scan.pdf: Scanned")
}

func TestASearchOfTheFirstFolderNamesTheOthers(t *testing.T) {
	other := t.TempDir()
	s, _ := serve(t, "--read", other)
	testkit.Contains(t, s.MustCall("documents_search", args{"path": ".", "pattern": "deposit"}), "Also granted, and not searched: ", filepath.Base(other))
}

func TestALongDocumentComesInParts(t *testing.T) {
	s, dir := serve(t, "--max-output", "2000")
	testkit.WriteFile(t, filepath.Join(dir, "long.pdf"), testkit.PDF(slices.Repeat([]string{"A page of a long report."}, 300)...))
	inOrder(t, "long.pdf", s.MustCall("documents_read", args{"path": "long.pdf"}), "long.pdf: PDF, 300 pages.", "[Page 1]", "mcprun_read_more")
	inOrder(t, "long.pdf", s.MustCall("documents_read", args{"path": "long.pdf", "pages": "299-"}), "[Page 299]", "[Page 300]")
}

func TestFsPointsToDocuments(t *testing.T) {
	s, dir := serve(t)
	testkit.WriteFile(t, filepath.Join(dir, "lease.pdf"), lease)
	s.MustFail("fs_read_text_file", args{"path": "lease.pdf"}, "documents_read")
	s.MustFail("fs_read_text_file", args{"path": "lease.pdf", "head": 5}, "documents_read")
	s.MustFail("fs_read_text_file", args{"path": "missing.pdf"}, "no such file")
	testkit.Contains(t, s.MustCall("fs_search_content", args{"path": ".", "pattern": "plain"}), "notes.txt", "documents_search")
}

func TestFetchReadsAPDF(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("Content-Type", "application/octet-stream"); r.URL.Path == "/cut.pdf" {
			_, _ = io.WriteString(w, lease[:30])
			return
		}
		_, _ = io.WriteString(w, lease)
	}))
	defer web.Close()
	h := testkit.NewHome(t)
	h.MustRun("install", "fetch", "--http", web.URL, "--yes")
	s := h.Connect(testkit.ClientOptions{})
	testkit.Contains(t, s.MustCall("fetch", args{"url": web.URL + "/lease.pdf"}), "[Page 1]\n\nLease of a flat\n\n[Page 2]\n\nThe security deposit")
	s.MustFail("fetch", args{"url": web.URL + "/cut.pdf"}, "damaged or cut short")
}

func TestTheDesktopBundleReadsDocumentsButNotThoseHiddenFromFs(t *testing.T) {
	h := testkit.NewHome(t)
	dir := filepath.Dir(testkit.WriteFile(t, filepath.Join(h.User, "papers", "lease.pdf"), lease))
	testkit.WriteFile(t, filepath.Join(dir, "private.pdf"), lease)
	reads := func(name string, folders ...string) bool {
		t.Helper()
		client := mcp.NewClient(&mcp.Implementation{Name: "desktop"}, nil)
		s, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: h.Command(append([]string{"desktop", "--writable=true", "--"}, folders...)...)}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "documents_read", Arguments: args{"path": filepath.Join(dir, name)}})
		return err == nil && strings.Contains(testkit.Text(result), "security deposit")
	}
	if reads("lease.pdf") || !reads("private.pdf", dir) {
		t.Error("documents should read the folders that were picked, and none without")
	}
	h.MustRun("install", "fs", "--read", dir, "--deny", "private.pdf", "--yes")
	if !reads("lease.pdf", dir) || reads("private.pdf", dir) {
		t.Error("documents should read all but what is hidden from fs")
	}
	if h.MustRun("disable", "fs"); reads("lease.pdf", dir) {
		t.Error("documents reads the folders though fs is disabled")
	}
}
