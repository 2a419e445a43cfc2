package data

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A fixture is a server whose data plugin may read one folder.
type fixture struct {
	*testkit.Session
	t    *testing.T
	home *testkit.Home
	dir  string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, home: testkit.NewHome(t), dir: t.TempDir()}
	f.home.MustRun("install", "data", "--read", f.dir, "--yes")
	f.home.MustRun("limit", "data", "--rate", "0", "--timeout", "10m")
	f.Session = f.home.Connect(testkit.ClientOptions{}, "--max-output", "0")
	return f
}

func (f *fixture) write(name, text string) {
	testkit.WriteFile(f.t, filepath.Join(f.dir, name), text)
}

// arguments leave time for a machine that is busy.
func arguments(path, sql string) map[string]any {
	return map[string]any{"path": path, "sql": sql, "max_rows": 10000, "timeout": 500}
}

func (f *fixture) query(path, sql string) string {
	f.t.Helper()
	return f.MustCall("data_query", arguments(path, sql))
}

// wantRows checks a result without its heading and count.
func (f *fixture) wantRows(path, sql string, want ...string) {
	f.t.Helper()
	if got := f.query(path, sql); strings.Join(rowsOf(got), "\n") != strings.Join(want, "\n") {
		f.t.Errorf("%s gave:\n%s\nwant %q", sql, got, want)
	}
}

func (f *fixture) wantError(path, sql string, want ...string) {
	f.t.Helper()
	f.MustFail("data_query", arguments(path, sql), want...)
}

func rowsOf(result string) []string {
	result, _, _ = strings.Cut(result, "\nNote: ")
	lines := strings.Split(result, "\n")
	return lines[1 : len(lines)-1]
}

func (f *fixture) sqliteCommand(database string) *exec.Cmd {
	cmd := exec.Command(testkit.Program(f.t, "sqlite3"), "-batch", "-bail", "-tabs", "-nullvalue", `\N`, database)
	cmd.Dir = f.dir
	return cmd
}

// sqlite runs a script in the real sqlite3.
func (f *fixture) sqlite(database, script string) string {
	f.t.Helper()
	cmd := f.sqliteCommand(database)
	cmd.Stdin = strings.NewReader(script)
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("sqlite3: %v\n%s", err, output[max(0, len(output)-1000):])
	}
	return string(output)
}

// A sheet has rows of cells between tabs, and XML for after them.
type sheet struct{ name, rows, after string }

func workbook(sheets ...sheet) string {
	const relation = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	add := func(name, format string, args ...any) {
		part, _ := w.Create(name) // a buffer cannot fail
		fmt.Fprintf(part, format, args...)
	}
	var names, links string
	for i, s := range sheets {
		names += fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="r%[2]d"/>`, html.EscapeString(s.name), i+1)
		links += fmt.Sprintf(`<Relationship Id="r%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`, i+1, relation)
		var cells strings.Builder
		for r, line := range strings.Split(s.rows, "\n") {
			fmt.Fprintf(&cells, `<row r="%d">`, r+1)
			for c, text := range strings.Split(line, "\t") {
				if _, err := strconv.ParseFloat(text, 64); err == nil {
					fmt.Fprintf(&cells, `<c r="%c%d"><v>%s</v></c>`, 'A'+c, r+1, text)
				} else if text != "" {
					fmt.Fprintf(&cells, `<c r="%c%d" t="inlineStr"><is><t>%s</t></is></c>`, 'A'+c, r+1, html.EscapeString(text))
				}
			}
			cells.WriteString("</row>")
		}
		add(fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1), "<worksheet><sheetData>%s</sheetData>%s</worksheet>", &cells, s.after)
	}
	add("[Content_Types].xml", "<Types/>")
	add("_rels/.rels", `<Relationships><Relationship Id="r" Type="%s/officeDocument" Target="xl/workbook.xml"/></Relationships>`, relation)
	add("xl/workbook.xml", `<workbook xmlns:r="%s"><sheets>%s</sheets></workbook>`, relation, names)
	add("xl/_rels/workbook.xml.rels", "<Relationships>%s</Relationships>", links)
	_ = w.Close()
	return archive.String()
}
