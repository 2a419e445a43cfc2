package table

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcprun/mcprun/plugins/data/row"
)

func open(t testing.TB, name, text string, o Options) (*Table, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	o.Progress = func(int) error { return nil }
	return OpenText(path, int64(len(text)), o)
}

// read returns a file's names, types and rows on one line, and its doubts.
func read(t testing.TB, name, text string, o Options) (rows, doubts string, err error) {
	table, err := open(t, name, text, o)
	if err != nil {
		return "", "", err
	}
	if rows, err = show(table); errors.Is(err, ErrSurprise) {
		if err = table.SurveyAll(); err == nil {
			rows, err = show(table)
		}
	}
	notes := slices.Clone(table.Doubts)
	for _, c := range table.Columns {
		notes = append(notes, c.Doubts...)
	}
	return rows, strings.Join(notes, "\n"), err
}

func show(table *Table) (string, error) {
	var columns []int
	var cells []string
	for i, c := range table.Columns {
		columns, cells = append(columns, i), append(cells, c.Name+":"+c.Type.String()[:1])
	}
	lines := []string{strings.Join(cells, " ")}
	err := table.Scan(columns, func(values []row.Value) error {
		for i := range cells {
			switch v := values[i]; v.Kind {
			case row.Null:
				cells[i] = "NULL"
			case row.Int:
				cells[i] = strconv.FormatInt(v.Int, 10)
			case row.Real:
				cells[i] = strconv.FormatFloat(v.Real, 'f', -1, 64)
			default:
				cells[i] = "'" + string(v.Text) + "'"
			}
		}
		lines = append(lines, strings.Join(cells, " "))
		return nil
	})
	return strings.Join(lines, " | "), err
}

const (
	clean     = "name,day,amount\nZoë,2024-03-25,1234.5\nBo,2024-01-02,-7\n"
	cleanRows = "name:T day:D amount:R | 'Zoë' '2024-03-25' 1234.5 | 'Bo' '2024-01-02' -7"
)

func TestFilesAsPeopleSaveThemReadLikeTheCleanOne(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, c := range map[string]struct{ text, doubt string }{
		"clean":                      {clean, ""},
		"BOM and CRLF":               {"\ufeff" + with("\n", "\r\n"), ""},
		"CR":                         {with("\n", "\r"), ""},
		"UTF-16":                     {utf16, ""},
		"Windows-1252":               {with("ë", "\xeb"), "line 2 is not UTF-8"},
		"semicolons":                 {with(",", ";", "1234.5", "1.234,50"), ""},
		"a sep line":                 {"sep=|\n" + with(",", "|"), ""},
		"spaces":                     {with(",", " , "), ""},
		"a trailing delimiter":       {with("\n", ",\n"), ""},
		"an empty first column":      {"," + strings.TrimSuffix(with("\n", "\n,"), ","), ""},
		"empty rows":                 {"\n,,\n" + with("\n", "\n\n,,\n"), ""},
		"a title":                    {"Sales for March\n\n" + clean, ""},
		"a padded title":             {"Sales for March,,\n" + clean, ""},
		"facts above":                {"Account,1234\nFrom,2024-01-01\n\n" + clean, `line 2 ("From, 2024-01-01")`},
		"facts as wide":              {"Account,1234,EUR\n\n" + clean, "line 1"},
		"a comment":                  {"# made by a, b, c\n" + clean, ""},
		"units":                      {with("amount\n", "amount\n,,EUR\n"), "left out as units: line 2"},
		"totals":                     {clean + "Total,,1227.5\n", "left out as totals: line 4"},
		"totals without a label":     {clean + ",,1227.5\n", "left out as totals: line 4"},
		"totals under another label": {clean + ",Balance,1227.5\n", "left out as totals: line 4"},
		"subtotals":                  {with("\nBo", "\nSubtotal,,1234.5\nBo") + "Subtotal,,-7\nGrand total,,1227.5\n", "line 3 (\"Subtotal, 1234.5\") and 2 more"},
		"a footer":                   {clean + "\nExported\n", "left out as a footer: line 5"},
		"the header again":           {with("\nBo", "\nname,day,amount\nBo"), "line 3"},
		"currency and brackets":      {with("1234.5", `"$1,234.50"`, "-7", "($7.00)"), ""},
		"spaces between thousands":   {with(",", ";", "1234.5", "1\u202f234,5 €", "-7", "−7 €"), ""},
		"apostrophes, minus at last": {with("1234.5", "CHF 1'234.5", "-7", "7-"), ""},
		"day first":                  {with("2024-03-25", "25/03/2024", "2024-01-02", "02/01/2024"), ""},
		"month first":                {with("2024-03-25", "3/25/24", "2024-01-02", "1/2/24"), ""},
		"dots":                       {with("2024-03-25", "25.03.2024", "2024-01-02", "2.1.2024"), ""},
		"months by name":             {with("2024-03-25", `"March 25th, 2024"`, "2024-01-02", "02-Jan-24"), ""},
		"year first":                 {with("2024-03-25", "2024/3/25", "2024-01-02", "2024年1月2日"), ""},
	} {
		rows, doubts, err := read(t, "t.csv", c.text, Options{})
		if rows != cleanRows || err != nil || !strings.Contains(doubts, c.doubt) || c.doubt == "" && doubts != "" {
			t.Errorf("%s: got %s\n%s\n%v", name, rows, doubts, err)
		}
	}
}

func TestValuesAreKeptOrTheDoubtIsNamed(t *testing.T) {
	for _, c := range []struct {
		file, text string
		options    Options
		rows, note string
	}{
		{text: "zip\n00501\n12345\n", rows: "zip:T | '00501' | '12345'"},
		{text: "a,b\n=\"12\",+4915112345678\n", rows: "a:T b:T | '12' '+4915112345678'"},
		{text: "a,b\n12345678901234567890,9007199254740993\n", rows: "a:T b:I | '12345678901234567890' 9007199254740993"},
		{text: "ip,n\n192.168.100.200,1\n", rows: "ip:T n:I | '192.168.100.200' 1"},
		{text: "country,n\nNA,1\nFR,n/a\nDE,2\n", rows: "country:T n:I | 'NA' 1 | 'FR' NULL | 'DE' 2", note: `NULL on line 3 ("n/a")`},
		{text: "a,n\nx,1\ny,2\nz,many\n", rows: "a:T n:I | 'x' 1 | 'y' 2 | 'z' 'many'", note: `line 4 ("many")`},
		{text: "a,n\nx,12.5%\ny,7%\n", rows: "a:T n:R | 'x' 0.125 | 'y' 0.07", note: "fractions"},
		{text: "a,n\nx,$1\ny,€2\n", rows: "a:T n:I | 'x' 1 | 'y' 2", note: "mixes $ and €"},
		{text: "a,n\nx,5 kg\ny,12 kg\n", rows: "a:T n:T | 'x' '5 kg' | 'y' '12 kg'", note: "compares as text"},
		{text: "amount\n1,5\n2,25\n3\n", rows: "amount:R | 1.5 | 2.25 | 3"},
		{text: "a;n\nx;1.234\n", note: `line 2 ("1.234") could have decimals or thousands`},
		{text: "a;n\nx;1.234\n", options: Options{Decimal: ","}, rows: "a:T n:I | 'x' 1234"},
		{text: "a;n\nx;1.234\n", options: Options{Decimal: "."}, rows: "a:T n:R | 'x' 1.234"},
		{text: "a;n\n0,5;1.234\n", rows: "a:R n:I | 0.5 1234"},
		{text: "a,n\nx,1.234\n", rows: "a:T n:R | 'x' 1.234"},
		{text: "a,n\nx,\"1,234\"\n", rows: "a:T n:I | 'x' 1234", note: `pass decimal=","`},
		{text: "a,d\nx,01/02/2024\n", rows: "a:T d:T | 'x' '01/02/2024'", note: "date_order"},
		{text: "a,d\nx,01/02/2024 2:30 PM\n", options: Options{DateOrder: "mdy"}, rows: "a:T d:D | 'x' '2024-01-02 14:30'"},
		{text: "firm,n\nBP,1\nShell,2\nTotal,9\n", rows: "firm:T n:I | 'BP' 1 | 'Shell' 2 | 'Total' 9", note: "may be totals"},
		{text: "a,n\nx,1\ny,2\nz,4\nYhteensä,7\n", rows: "a:T n:I | 'x' 1 | 'y' 2 | 'z' 4 | 'Yhteensä' 7", note: "may be totals: line 5"},
		{text: "name,b\n#1 fan,\nMary Jane Doe,\n", rows: "name:T b:T | '#1 fan' NULL | 'Mary Jane Doe' NULL"},
		{text: "Staff, 2024 list\n\na,b\nx,y\n", rows: "Staff:T 2024 list:T | 'a' 'b' | 'x' 'y'", note: "header_row=3"},
		{text: "name\nSmith, Jo\nDoe, Al\n", rows: "Smith:T Jo:T | 'Doe' 'Al'", note: `line 1 ("name")`},
		{text: "Guest list\nname\nAna\nBo\n", rows: "Guest list:T | 'name' | 'Ana' | 'Bo'", note: "if it is a title, pass header_row=2"},
		{text: "Names\nName\nAna\n", rows: "Names:T | 'Name' | 'Ana'", note: "header_row=2"},
		{text: "Full name\nAna\nBo\n", rows: "Full name:T | 'Ana' | 'Bo'"},
		{text: "Ana,Leeds\nBo,York\nCy,Leeds\n", rows: "Ana:T Leeds:T | 'Bo' 'York' | 'Cy' 'Leeds'", note: "header_row=0"},
		{text: "Rex,dog\nTom,cat\n", rows: "Rex:T dog:T | 'Tom' 'cat'", note: "header_row=0"},
		{text: "Rex,dog\nTom,cat\n", options: Options{Raw: true}, rows: "Rex:T dog:T | 'Tom' 'cat'", note: "header_row=0"},
		{text: "Rex,dog\nTom,cat\n", options: Options{HeaderRow: new(0)}, rows: "column1:T column2:T | 'Rex' 'dog' | 'Tom' 'cat'"},
		{text: "Pet name,Kind\nTom,cat\n", rows: "Pet name:T Kind:T | 'Tom' 'cat'"},
		{text: "Rent,2000\nFood,400\nCar,90\n", rows: "Rent:T 2000:I | 'Food' 400 | 'Car' 90", note: "header_row=0"},
		{text: "Rent,950\n", rows: "Rent:T 950:T", note: "header_row=0"},
		{text: "pen,TBD\npen,4\nink,5\n", rows: "pen:T TBD:I | 'pen' 4 | 'ink' 5", note: "header_row=0"},
		{text: "In,Sum\npay,9\ntip,1\n\nOut,Sum\ntea,2\nbun,4\n", rows: "In:T Sum:I | 'pay' 9 | 'tip' 1 | 'Out' 'Sum' | 'tea' 2 | 'bun' 4", note: "another table may start at line 5"},
		{text: "appVersion,conversion\n1.10,1.10\n1.2,2.25\n", rows: "appVersion:T conversion:R | '1.10' 1.1 | '1.2' 2.25", note: "holds versions"},
		{text: "a,go\nx,1.9\ny,1.10\n", rows: "a:T go:R | 'x' 1.9 | 'y' 1.1", note: `last zero of line 3 ("1.10")`},
		{text: "a,b,c\n1.90,1.9,$1.9\n1.10,1.15,$1.10\n", rows: "a:R b:R c:R | 1.9 1.9 1.9 | 1.1 1.15 1.1"},
		{text: "d,n\n5 ene 2024,1\n", rows: "d:T n:I | '5 ene 2024' 1", note: "English months"},
		{text: "film,year\nGhost,1990\nTotal Recall,1990\n", rows: "film:T year:I | 'Ghost' 1990 | 'Total Recall' 1990"},
		{text: "a,n\nx,01\nTotal,1\n", options: Options{Raw: true}, rows: "a:T n:T | 'x' '01' | 'Total' '1'"},
		{text: "a,b\n1,2\n3,4,5\n6,7\n", rows: "a:I b:I column3:I | 1 2 NULL | 3 4 5 | 6 7 NULL", note: "more fields"},
		{text: "a,b,c\n1,2,3\n4,5\n6,7,8\n", rows: "a:I b:I c:I | 1 2 3 | 4 5 NULL | 6 7 8", note: "fewer fields"},
		{text: ",a,A,a_2\n0,1,2,3\n", rows: "column1:I a:I A_3:I a_2:I | 0 1 2 3", note: "shares its name"},
		{text: "id,,c\nx,y,z\nu,v,w\n", rows: "id:T column2:T c:T | 'x' 'y' 'z' | 'u' 'v' 'w'"},
		{text: "x,1\ny,2\n", rows: "column1:T column2:I | 'x' 1 | 'y' 2", note: "header_row=1"},
		{text: "x,1\ny,2\n", options: Options{HeaderRow: new(1)}, rows: "x:T 1:I | 'y' 2"},
		{text: "land,2023,2024\nFR,5,6\nDE,7,8\n", rows: "land:T 2023:I 2024:I | 'FR' 5 6 | 'DE' 7 8"},
		{text: "id,b\n\"x\r\n\"\"y\"\"\",\" z \"\n", rows: "id:T b:T | 'x\n\"y\"' ' z '"},
		{text: "a,b\n\"Big\" Joe,5\"\n", rows: `a:T b:T | '"Big" Joe' '5"'`, note: "a quote in the wrong place"},
		{text: "a,b\n1,2\n3,\"x\n4,5\n", note: "line 3 opens a quote that never closes"},
		{text: "a,b\n\x93\x8c\x8b\x9e,1\n", options: Options{Encoding: "shift_jis"}, rows: "a:T b:I | '東京' 1"},
		{text: "a\x00,\x00b\x00\n\x00", note: "it is not text"},
		{text: "\n\n", note: "it is empty"},
		{file: "t.jsonl", text: `{"a":1,"b":{"c": [1]}}` + "\n" + `{"c":true,"a":1.234,"b":""}`, rows: `a:R b:T c:I | 1 '{"c":[1]}' NULL | 1.234 '' 1`},
		{file: "t.json", text: `[{"a":"]"},` + "\n" + `{"a":null}]`, rows: "a:T | ']' | NULL"},
		{file: "t.json", text: `{"n":1,"items":[{"a":1},{"a":NaN}]}`, rows: "a:I | 1 | NULL", note: `under the key "items"`},
		{file: "t.jsonl", text: `{"a":NaN,"b":"NaN \" NaN","c":-Infinity,"d":[Infinity]}` + "\n" + `{"a":1,"c":2}`,
			rows: `a:I b:T c:I d:T | NULL 'NaN " NaN' '-Infinity' '["Infinity"]' | 1 NULL 2 NULL`, note: "NULL"},
		{file: "t.jsonl", text: `{"v":"1.10"}`, rows: "v:T | '1.10'", note: "numbers as strings"},
		{file: "t.jsonl", text: "{}\n{\"a\":1,}\n", note: "line 2 is not valid JSON"},
		{file: "t.json", text: `[{"a":1},`, note: "cut short"},
		{file: "t.json", text: `{"a":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + "}", note: "levels deep"},
	} {
		rows, notes, err := read(t, "t"+c.file, c.text, c.options)
		if err != nil {
			rows, notes = "", err.Error()
		}
		if rows != c.rows || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%.80q: got %s\n%s", c.text, rows, notes)
		}
	}
}

// What comes after the sample has to be read as it would be within it.
func TestALateRowIsReadLikeAnEarlyOne(t *testing.T) {
	filler := "x," + strings.Repeat("y", 1000) + ",,5\n"
	for _, late := range []string{"x,y,,5.5", "x,y,,007", "x,y,,oops", "x,y,,$5", "x,y,3,5", "x,y,,5,6", "x,y,", "Total,,,1", "é\xff,y,,5", "\nThe end", "a,b,c,d"} {
		var got [2]string
		for i, n := range []int{10, SampleSize/len(filler) + 100} {
			rows, doubts, err := read(t, "t.csv", "a,b,c,d\n"+strings.Repeat(filler, n)+late+"\n", Options{})
			lines := strings.Split(rows, " | ")
			got[i] = fmt.Sprint(lines[0], lines[len(lines)-1], len(lines)-n, doubts == "", err)
		}
		if got[0] != got[1] {
			t.Errorf("%q: early it gives %s, and late %s", late, got[0], got[1])
		}
	}
}

func TestTheEndOfALargeFileIsDoubtedLikeThatOfASmallOne(t *testing.T) {
	const pairs = SampleSize/2000 + 100
	label := strings.Repeat("y", 1000)
	for _, c := range []struct {
		a, b, last string
		columns    []int
		want       error
	}{
		{"2", "3", fmt.Sprint(5 * pairs), nil, ErrSurprise},
		{"2", "-2", "2", []int{1}, nil},
		{"9000", "-8999", fmt.Sprint(pairs), []int{1}, ErrSurprise},
		{"2", "3", "40", []int{1}, nil},
		{"1.8", "1.9", "1.10", []int{1}, ErrSurprise},
	} {
		text := "a,n\n" + strings.Repeat(label+","+c.a+"\n"+label+","+c.b+"\n", pairs) + "Yhteensä," + c.last + "\n\n"
		table, err := open(t, "t.csv", text, Options{})
		if err == nil {
			err = table.Scan(c.columns, func([]row.Value) error { return nil })
		}
		if _, doubts, _ := read(t, "t.csv", text, Options{}); !errors.Is(err, c.want) || (doubts == "") != (c.want == nil) {
			t.Errorf("%v: got %v and %q", c, err, doubts)
		}
	}
}

func TestFieldsSurviveQuotingWhereverTheBufferEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var text string
		var want, got []string
		for range 1 + random.IntN(5) {
			fields := []string{"k"}
			want = append(want, "k")
			for range random.IntN(4) {
				field := ""
				for range random.IntN(4) {
					field += []string{"a", "é", ",", `"`, "\n", " ", "="}[random.IntN(7)]
				}
				if want = append(want, field); strings.ContainsAny(field, ",\"\n ") || random.IntN(2) == 0 {
					field = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
				}
				fields = append(fields, field)
			}
			text += strings.Join(fields, ",") + []string{"\n", "\r\n", "\r"}[random.IntN(3)]
		}
		s, data := newSplitter(',', false), []byte(text)
		each := func(r *record) error {
			for i := range r.cells {
				got = append(got, string(r.text(i)))
			}
			return nil
		}
		used, err := s.records(data[:random.IntN(len(data))], false, each)
		if _, err2 := s.records(data[used:], true, each); err != nil || err2 != nil || !slices.Equal(got, want) {
			t.Fatalf("%q gave %q, %v, %v", text, got, err, err2)
		}
	}
}

func fuzzFile(f *testing.F, name string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, _, err := read(t, name, text, Options{}); errors.Is(err, ErrSurprise) {
			t.Fatal("the survey and the scan read a value differently")
		}
	})
}

func FuzzDelimited(f *testing.F) {
	fuzzFile(f, "t.csv", clean, "sep=;\nT\n\na;b\n;kg\n1.234,5 €;\"x\"\"\"\n(1e+5);5 Mar 24 1:00 PM\nTotal;3\n")
}

func FuzzJSON(f *testing.F) { fuzzFile(f, "t.json", `[{"a":1,"b":["\""]},2]`, `{"a":[{"b":NaN}]}`) }

func FuzzCell(f *testing.F) {
	for _, seed := range []string{"-1.5", "1.234,567", "1,234", "(1,234.5 €)", "1.2e-3%", "Mar 5, 2024 14:30", "１２"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var g reading
		var quick, slow number
		if quick.parsePlain([]byte(text)) && (!slow.parseDecorated([]byte(text)) || quick.class != slow.class || quick.readings() != slow.readings()) {
			t.Fatalf("%q is %+v the quick way, and else %+v", text, quick, slow)
		}
		if class := g.classify([]byte(text), written); class == integer || class == withPoint {
			if want, err := strconv.ParseFloat(text, 64); err == nil && g.number.readings()[0] != want {
				t.Fatalf("%q was read as %+v", text, g.number)
			}
		}
	})
}
