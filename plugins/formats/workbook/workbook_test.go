package workbook

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/plugins/formats/office/officetest"
)

func shown(code string, value float64) string {
	return Formatted(value, code, false).Shown()
}

func TestValuesAreShownAsASpreadsheetShowsThem(t *testing.T) {
	for _, c := range []struct {
		code  string
		value float64
		want  string
	}{
		{"General", 0.30000000000000004, "0.3"}, {"", 1234567890123, "1234567890123"}, {"", 0.00001, "0.00001"}, {"@", -7, "-7"},
		{"0.00", 2.675, "2.68"}, {"0", 2.5, "3"}, {"0.0", -0.01, "0.0"}, {"#.##", 0.5, ".5"}, {"00000", 501, "00501"},
		{"#,##0.00", -1234567.891, "-1,234,567.89"}, {"0.0%", 0.125, "12.5%"}, {`#,##0,," m"`, 12500000000, "12,500 m"},
		{`[$€-407]#,##0.00;[Red](#,##0.00);"none"`, 5, "€5.00"}, {`0;[Red](0);"none"`, -5, "(5)"}, {`0;(0);"none"`, 0, "none"},
		{`_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`, -1200, "$(1,200.00)"},
		{`[<=9999999]###-####;(###) ###-####`, 5551234567, "(555) 123-4567"}, {`0 "days"`, 3, "3 days"},
		{"0.00_);[Red]0.00", -5, "-5.00"}, {"0;[Red]-0", -5, "-5"},
		{"0.00E+00", 12345, "1.23E+04"}, {"##0.0E+0", 0.00012, "120.0E-6"}, {"# ?/?", 1.75, "1 3/4"}, {"# ?/8", 0.5, "4/8"},
		{builtInFormat(14), 46082, "2026-03-01"}, {"dddd, d mmm yy", 46082, "Sunday, 1 Mar 26"}, {"yyyy-mm-dd", 1, "1900-01-01"},
		{`yyyy"年"m"月"d"日"`, 46082, "2026年3月1日"}, {"m/d/yy h:mm AM/PM", 46082.75, "3/1/26 6:00 PM"},
		{"[h]:mm:ss", 1.5, "36:00:00"}, {"mm:ss.0", 61.5 / 86400, "01:01.5"}, {"yyyy", 1e9, "1000000000"},
	} {
		if got := shown(c.code, c.value); got != c.want {
			t.Errorf("%v as %s: got %q, want %q", c.value, c.code, got, c.want)
		}
	}
}

func excelFile(sheet string) *bytes.Reader {
	return officetest.Zip(
		"xl/workbook.xml", `<workbook><workbookPr date1904="1"/><sheets><sheet name="One" sheetId="7" r:id="s"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", officetest.Links("s worksheet s.xml", "t sharedStrings t.xml", "f styles f.xml"),
		"xl/t.xml", `<sst><si><r><t>東</t></r><r><t xml:space="preserve">京 _x000A_</t></r><rPh><t>とうきょう</t></rPh></si><si><t/></si></sst>`,
		"xl/f.xml", `<styleSheet><cellXfs><xf/><xf numFmtId="22"/><xf numFmtId="21"/></cellXfs></styleSheet>`,
		"xl/s.xml", "<worksheet>"+sheet+"</worksheet>")
}

func openDocumentFile(rows string) *bytes.Reader {
	return officetest.Zip("content.xml", `<d><body><spreadsheet><table name="Empty"/><table name="Two">`+rows+`</table></spreadsheet></body></d>`)
}

// dump returns the last sheet's rows as "number: kind=text ...", or the error.
func dump(file *bytes.Reader) string {
	book, err := Open(file, file.Size())
	if err != nil || len(book.Sheets) == 0 {
		return fmt.Sprint(err)
	}
	var text strings.Builder
	last := len(book.Sheets) - 1
	err = book.Rows(last, func(row Row) error {
		if text.Len() > 1000 {
			return nil
		}
		fmt.Fprint(&text, row.Number, ":")
		for _, c := range row.Cells {
			if c.Kind == Number || c.Kind == Bool {
				c.Text = c.Shown()
			}
			fmt.Fprintf(&text, " %c%q", "_tnbde"[c.Kind], c.Text)
		}
		text.WriteString("\n")
		return nil
	})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(text.String(), book.Merged(last))
}

const (
	excelRows = `<sheetData><row r="2"><c r="B2" t="s"><v>0</v></c><c t="b"><v>1</v></c><c r="E2" t="s"><v>1</v></c></row><row r="3"><c s="1"/></row>
		<row><c s="1"><v>1.5</v></c><c s="2"><v>0.25</v></c><c t="e"><v>#N/A</v></c><c><f>A1*2</f><v/></c><c t="inlineStr"><is><t>007</t></is></c><c><v>1e3</v></c></row>
		</sheetData><mergeCells><mergeCell ref="B2:AA3"/></mergeCells>`
	openDocumentRows = `<table-row number-rows-repeated="3"><table-cell number-columns-repeated="16384"/></table-row>
		<table-row-group><table-row number-rows-repeated="2"><table-cell value-type="float" value="2" number-columns-repeated="2"/></table-row></table-row-group>
		<table-row><table-cell number-columns-spanned="2"><p>a<s c="2"/>b</p><p>c</p></table-cell><covered-table-cell/><table-cell value-type="time" time-value="PT36H05M00S"/></table-row>
		<table-row number-rows-repeated="1048000"><table-cell/></table-row>`
)

func TestCellsKeepTheirTypesAndPlaces(t *testing.T) {
	for want, file := range map[string]*bytes.Reader{
		`2: _"" t"東京 \n" b"TRUE"` + "\n" + `4: d"1904-01-02 12:00:00" d"06:00:00" e"#N/A" e"=A1*2" t"007" n"1000"` + "\n[{2 2 3 27}]": excelFile(excelRows),
		"4: n\"2\" n\"2\"\n5: n\"2\" n\"2\"\n" + `6: t"a  b\nc" _"" d"36:05:00"` + "\n[{6 1 6 2}]":                                    openDocumentFile(openDocumentRows),
		"a text that is missing": excelFile(`<row><c t="s"><v>9</v></c></row>`),
		"a cell outside":         excelFile(`<row><c r="ZZZZZZZZ1"><v>9</v></c></row>`),
		"looks like a bomb":      openDocumentFile(`<table-row number-rows-repeated="1000000"><table-cell number-columns-repeated="1000"><p>x</p></table-cell></table-row>`),
	} {
		if got := dump(file); !strings.Contains(got, want) {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func FuzzSheets(f *testing.F) {
	f.Add(excelRows)
	f.Add(openDocumentRows)
	f.Fuzz(func(t *testing.T, rows string) {
		if dump(excelFile(rows)) == "" || dump(openDocumentFile(rows)) == "" {
			t.Error("no result and no error")
		}
	})
}

func FuzzFormats(f *testing.F) {
	f.Add(`[>5]#,##0.00E+00;[h]:mm:ss.00 AM/PM;# ??/??;"x"@`, -1.5)
	f.Fuzz(func(t *testing.T, code string, value float64) {
		if value-value == 0 && len(shown(code, value)) > 100*maxFormat {
			t.Error("the result is out of proportion")
		}
	})
}

func TestAZeroThatStandsInForAResultIsNotOne(t *testing.T) {
	for calculation, want := range map[string]string{"": "0", `<calcPr fullCalcOnLoad="1"/>`: "=B1*2"} {
		got := dump(officetest.Zip(
			"xl/workbook.xml", `<workbook><sheets><sheet name="One" r:id="s"/></sheets>`+calculation+"</workbook>",
			"xl/_rels/workbook.xml.rels", officetest.Links("s worksheet s.xml"),
			"xl/s.xml", "<worksheet><row><c><f>B1*2</f><v>0</v></c></row></worksheet>"))
		if !strings.Contains(got, `"`+want+`"`) {
			t.Errorf("with %q: got %s", calculation, got)
		}
	}
}
