package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcprun/mcprun/plugins/documents/convert"
	"github.com/mcprun/mcprun/plugins/formats/office/officetest"
)

func TestPagesAreChosenByNumberOrName(t *testing.T) {
	doc := &convert.Document{Unit: "sheet", Count: 5, Names: []string{"Costs", "2026", "1", "Q1-Q2", "a, b"}}
	for list, want := range map[string]string{
		"": "1-5", "All": "1-5", "3": "3", " 4 - 9 ": "4-5", "2-": "2-5", "5,1-2,2": "5,1-2", "[1, 3]": "1,3", "costs": "1", "2026": "2", "1": "1", "Q1-Q2,Costs": "4,1", "a, b": "5",
		"0": "not a sheet or a range", "3-2": "not a sheet or a range", "6": "no sheet 6, only 5 sheets", "Sales": `its sheets are 1 "Costs", 2 "2026"`,
	} {
		pages, err := choosePages(doc, list)
		if err == nil && ranges(pages) != want || err != nil && (len(want) < 10 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, %v; want %s", list, pages, err, want)
		}
	}
}

func TestAResultThatIsCutSaysSoAtBothEnds(t *testing.T) {
	doc := &convert.Document{Kind: "Workbook", Unit: "sheet", Count: 3, Warning: func() string { return "" }}
	doc.Page = func(_, row int, _ time.Time) (convert.Page, error) { return convert.Page{NextRow: row + 100}, nil }
	const note = `[This result stops early. To go on, call documents_read with pages="2-3" and start_row=150.]`
	if got, err := readPages(doc, readArgs{Pages: "2-", StartRow: 50}); got != "Workbook, 3 sheets.\n"+note+"\n\n[Sheet 2]\n\n"+note {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAPatternFindsWhatWasMeant(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"Security deposit", "security\nDEPOSIT", true}, {"tenant's", "tenant’s", true}, {"well-known", "wellknown", true}, {"房屋", "房\n屋", true},
		{"$1,200 (net)", "$1,200 (net)", true}, {"C++", "c++", true}, {`\d+ days?`, "30 days", true}, {"cafe\u0301", "café", true},
		{"Total 3,945", "| Total | | 3,945 |", true}, {"1-2", "12", false}, {"a b", "ab", false}, {`\bcat\b`, "cats", false}, {"(?-i)Cat", "cat", false},
		{"cafe", "CAFÉ", true}, {"Núñez", "Nunez", true}, {"lodz", "Łódź", true}, {"istanbul", "İstanbul", true}, {"viet", "Việt", true}, {"αθηνα", "Αθήνα", true},
		{"strasse", "Straße", true}, {"Straße", "STRASSE", true}, {"oeuvre", "œuvre", true}, {"noel", "Noël", true}, {"елка", "ёлка", true}, {"мои", "мой", false}, {"cafe", "cafa", false},
		{"email", "e-mail", true}, {"1900000", "1,900,000", true}, {"1,900", "1900", true}, {"12500", "12 500", true}, {"1,90", "190", false}, {"190", "1.90", false},
		{`"security deposit"`, "a security deposit", true}, {"*deposit*", "deposit", true}, {"smetana|dvorak", "Dvořák", true}, {"big (a|cat|b)", "cat", false},
	} {
		if re, err := compilePattern(c.pattern); err != nil || re.MatchString(c.text) != c.want {
			t.Errorf("%q in %q: want %v (%v)", c.pattern, c.text, c.want, err)
		}
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	data, _ := io.ReadAll(officetest.Zip("content.xml", "<d><body><text><p>"+text+"</p></text></body></d>"))
	long := time.Now().Add(-time.Duration(len(text)) * time.Hour)
	for _, err := range []error{os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, data, 0o666), os.Chtimes(name, long, long)} {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestASearchSeesChangesAndGoesOnWhereItStopped(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.odt", "b/c.ODT", "b/d.odt", "b/~$d.odt", "b.odt", "notes.txt"} {
		write(t, name, "a needle")
	}
	expect := func(args searchArgs, want string) {
		t.Helper()
		args.Path, args.Pattern = ".", "needle"
		if got, err := search(t.Context(), args); got != want {
			t.Errorf("got\n%s\n%v\nwant\n%s", got, err, want)
		}
	}
	const text = "\nPassed over 1 plain text file, which fs_search_content searches."
	expect(searchArgs{Limit: 1}, "4 matches in 4 of 4 documents.\na.odt, page 1: a needle"+text+"\n\nMore matches, which a higher limit shows:\nb/c.ODT: page 1\nb/d.odt: page 1\nb.odt: page 1")
	write(t, "b.odt", "only hay here")
	expect(searchArgs{Limit: 9, From: "b/d.odt"}, "1 match in 1 of 2 documents.\nb/d.odt, page 1: a needle"+text)

	late := &finder{root: "."}
	if err := late.folder(""); err != nil || !strings.Contains(late.report(), `from="a.odt"`) {
		t.Errorf("got %s, %v", late.report(), err)
	}
}

func TestANameThatLooksTheSameIsFound(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "Re\u0301sume\u0301\u202f1.odt", "found")
	if got, err := read(t.Context(), readArgs{Path: "Résumé 1.odt"}); !strings.HasSuffix(got, "[Page 1]\n\nfound") {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzExcerpt(f *testing.F) {
	f.Add("b+", strings.Repeat("é", 200)+"b\nb"+strings.Repeat("中", 200))
	f.Fuzz(func(t *testing.T, pattern, text string) {
		re, err := compilePattern(pattern)
		if err != nil {
			return
		}
		found := &finder{pattern: re, searchArgs: searchArgs{Limit: 5}}
		found.page("file", piece{text: strings.ToValidUTF8(text, "")})
		for _, passage := range found.passages {
			if strings.Contains(passage, "\n") || passage != strings.ToValidUTF8(passage, "") {
				t.Errorf("%q is not a line of text", passage)
			}
		}
	})
}
