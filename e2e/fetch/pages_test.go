package fetch

import (
	"encoding/json"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// pages are under /usr/share, from the packages of .ci/install.
var pages = []struct{ generator, path string }{
	{"AsciiDoc", "doc/git-doc/git-log.html"},
	{"DocBook", "doc/postgresql-doc-15/html/functions-string.html"},
	{"MkDocs", "doc/mkdocs/html/user-guide/configuration.html"},
	{"Sphinx", "doc/python-attr-doc/html/api.html"},
	{"rustdoc", "doc/cargo/doc/syn/punctuated/struct.Punctuated.html"},
	{"Javadoc", "doc/junit4/api/org/junit/Assert.html"},
	{"Doxygen", "doc/libjsoncpp-doc/class_json_1_1_value.html"},
	{"Doxygen source", "doc/libjsoncpp-doc/reader_8h_source.html"},
	{"Texinfo", "R/doc/manual/R-data.html"},
	{"Apache's XSLT", "doc/apache2-doc/manual/en/mod/mod_rewrite.html"},
	{"SQLite's scripts", "doc/sqlite3/lang_expr.html"},
	{"GTK-Doc", "gtk-doc/html/glib/glib-Hash-Tables.html"},
}

var (
	word    = regexp.MustCompile(`[\pL\pN]+`)
	target  = regexp.MustCompile(`\]\((https?|mailto|ftp):[^ )]*( "(\\.|[^"\\])*"| '[^']*')?\)`)
	markup  = regexp.MustCompile("</?su[bp]>|[*`~\\[\\]\\\\]")
	leftOut = regexp.MustCompile(`\n\n\[Left out: .*\]$`)
)

// words returns a text's words, without Markdown's marks, which may be inside one.
func words(text string) []string {
	return word.FindAllString(strings.ToLower(markup.ReplaceAllString(html.UnescapeString(text), "")), -1)
}

// missing returns the words of shown that a result lacks, as often as it lacks
// them, so two that have run together are both missing. split counts those that
// it has in two halves, as where Chromium's text joins what only a margin parts.
func missing(shown, result string) (lacking []string, split int) {
	whole, halves := map[string]int{}, map[string]int{}
	previous := ""
	for _, w := range words(strings.ReplaceAll(target.ReplaceAllString(result, ""), "<br>", " ")) {
		whole[w]++
		halves[previous+w]++
		previous = w
	}
	for _, w := range words(shown) {
		if whole[w]--; whole[w] >= 0 {
			continue
		}
		if halves[w]--; halves[w] >= 0 {
			split++
		} else {
			lacking = append(lacking, w)
		}
	}
	return lacking, split
}

func TestRealPagesKeepTheWordsThatChromiumShows(t *testing.T) {
	node, chromium := testkit.Node(t), testkit.Program(t, "chromium")
	site := httptest.NewServer(http.FileServer(http.Dir("/usr/share")))
	defer site.Close()
	script := testkit.WriteFile(t, filepath.Join(testkit.NodeDir(t), "visible.mjs"), testkit.ReadFile(t, "testdata/visible.mjs"))
	visit := exec.CommandContext(t.Context(), node, script, chromium)
	for _, page := range pages {
		if _, err := os.Stat("/usr/share/" + page.path); err != nil {
			testkit.Missing(t, page.path)
		}
		visit.Args = append(visit.Args, site.URL+"/"+page.path)
	}
	visit.Stderr = os.Stderr
	output, err := visit.Output()
	var shown []string
	if err != nil || json.Unmarshal(output, &shown) != nil {
		t.Fatalf("Chromium: %v\n%.500s", err, output)
	}

	home := testkit.NewHome(t)
	home.MustRun("install", "fetch", "--http", site.URL, "--yes")
	client := home.Connect(testkit.ClientOptions{}, "--max-output", "0")
	for i, page := range pages {
		fetch := func(full bool) string {
			return client.MustCall("fetch", map[string]any{"url": site.URL + "/" + page.path, "max_length": 999999, "full": full})
		}
		content := fetch(false)
		note, announced := leftOut.FindString(content), 0
		for _, number := range regexp.MustCompile(`\d+`).FindAllString(note, -1) {
			n, _ := strconv.Atoi(number)
			announced += n
		}
		lost, split := missing(shown[i], fetch(true))
		omitted, _ := missing(shown[i], strings.TrimSuffix(content, note))
		total := len(words(shown[i]))
		t.Logf("%-16s %6d words shown; in full, %d missing and %2d split; by default, %3d missing and %3d announced", page.generator, total, len(lost), split, len(omitted), announced)
		if total < 500 || len(lost) > 0 || 200*split > total {
			t.Errorf("%s: of %d words, the full page splits %d and lacks %.600s", page.generator, total, split, strings.Join(lost, " "))
		}
		// The note counts what is between spaces, and one such may be several words here.
		if len(omitted)-len(lost) > 2*announced || 5*len(omitted) > total {
			t.Errorf("%s: the note is %q, and the content lacks %.600s", page.generator, note, strings.Join(omitted, " "))
		}
	}
}
