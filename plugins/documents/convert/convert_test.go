package convert

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/mcprun/mcprun/plugins/formats/office/officetest"
)

// textOf returns a file's pages with "¶" between them, or the error.
func textOf(file *bytes.Reader) string {
	doc, err := Open(file, file.Size())
	if err != nil {
		return err.Error()
	}
	var pages []string
	for i := range doc.Count {
		page, err := doc.Page(i, 0, time.Now().Add(time.Hour))
		if err != nil {
			return err.Error()
		}
		pages = append(pages, page.String())
	}
	return strings.Join(pages, "¶")
}

func wordFile(body string) *bytes.Reader {
	return officetest.Zip(
		"word/document.xml", "<document><body>"+body+"</body></document>",
		"word/_rels/document.xml.rels", officetest.Links("s styles s.xml", "n numbering n.xml", "f footnotes f.xml", "c chart c.xml", "h hyperlink https://example.com/a"),
		"word/s.xml", `<styles><style styleId="berschrift2"><name val="heading 2"/><pPr><numPr><numId val="1"/></numPr></pPr></style>
			<style styleId="Loop"><basedOn val="Loop"/></style></styles>`,
		"word/n.xml", `<numbering><abstractNum abstractNumId="0"><lvl ilvl="0"><start val="4"/><numFmt val="upperRoman"/><lvlText val="%1."/></lvl>
			<lvl ilvl="1"><numFmt val="chineseCounting"/><lvlText val="%1-%2"/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num>
			<num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num></numbering>`,
		"word/f.xml", `<footnotes><footnote id="2"><p><r><t>Note</t><footnoteReference id="2"/></r></p></footnote></footnotes>`,
		"word/c.xml", `<chartSpace><title><tx><p><r><t>Sales</t></r></p></tx></title><ser><tx><v>Tea</v></tx>
			<cat><pt idx="0"><v>May</v></pt><pt idx="1"><v>45292</v></pt><formatCode>mmm-yy</formatCode></cat><val><pt idx="0"><v>4.4000000000000004</v></pt></val></ser></chartSpace>`)
}

func p(properties, text string) string {
	return "<p><pPr>" + properties + "</pPr><r><t>" + text + "</t></r></p>"
}

func wordSamples() map[string]string {
	box := "<txbxContent>" + p("", "Boxed") + "</txbxContent>"
	raised := func(text string) string { return `<r><rPr><vertAlign val="superscript"/></rPr><t>` + text + "</t></r>" }
	row := func(a, b string) string { return "<tr><tc>" + a + "</tc><tc>" + b + "</tc></tr>" }
	return map[string]string{
		"## IV. Terms\n\n   IV-一 Sub\nI. Anew\n\nPlain": p(`<pStyle val="berschrift2"/>`, "Terms") + p(`<numPr><ilvl val="1"/><numId val="1"/></numPr>`, "Sub") +
			p(`<numPr><numId val="2"/></numPr>`, "Anew") + p(`<pStyle val="Loop"/>`, "Plain"),
		"new ~~void~~ [site](https://example.com/a)": `<p><del><r><delText>old</delText></r></del><ins><r><t>new </t></r></ins><r><instrText>PAGE</instrText></r>
			<r><rPr><strike/></rPr><t>void</t></r><r><t> </t></r><hyperlink r:id="h"><r><t>site</t></r></hyperlink></p>`,
		"one¶two[^1]\n\n[^1]: Note¶three": `<p><r><t>one</t><lastRenderedPageBreak/><t>two</t><footnoteReference id="2"/></r></p>
			<p><r><br type="page"/></r></p><p><r><lastRenderedPageBreak/><t>three</t></r></p>`,
		"a\n\nb¶c": p("<sectPr/>", "a") + p(`<sectPr><type val="continuous"/></sectPr>`, "b") + "<sdt><sdtContent>" + p("", "c") + "</sdtContent></sdt><sectPr/>",
		"Boxed":    "<p><r><AlternateContent><Choice>" + box + "</Choice><Fallback>" + box + "</Fallback></AlternateContent></r></p>",
		"10^12 m2": "<p><r><t>10</t></r>" + raised("1") + raised("2") + "<r><t> m</t></r>" + raised("2") + "</p>",
		"(a+b)/2":  "<p><oMath><f><num><r><t>a+b</t></r></num><den><r><t>2</t></r></den></f></oMath></p>",
		"[Chart: Sales]\n\n| | Tea |\n| --- | --- |\n| May | 4.4 |\n| 2024-01-01 | |": `<p><r><graphicData><chart r:id="c"/></graphicData></r></p>`,
		"| A | B |\n| --- | --- |\n| x <br> y | 1; 2 |¶| A | B |\n| --- | --- |\n| z | |": "<tbl>" + row(p("", "A"), p("", "B")) +
			row(p("", "x")+p("", "y"), "<tbl>"+row(p("", "1"), p("", "2"))+"</tbl>") + row("<p><r><lastRenderedPageBreak/><t>z</t></r></p>", "") + "</tbl>",
		"[There are only pictures here, perhaps scanned. Reading any text in them takes OCR.]": "<p><r><blip/></r></p>",
	}
}

func TestWordKeepsItsStructure(t *testing.T) {
	for want, body := range wordSamples() {
		if got := textOf(wordFile(body)); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

const (
	shapes = `<sp><ph idx="1"/><txBody><p><r><t>Point</t></r></p><p><pPr lvl="1"><buAutoNum type="alphaLcPeriod"/></pPr><r><t>Sub</t></r></p></txBody></sp>
		<grpSp><off x="0" y="100"/><sp><txBody><p><r><t>Above</t></r></p></txBody></sp></grpSp>
		<sp><ph type="ctrTitle"/><off x="0" y="9000000"/><txBody><p><r><t>Title</t></r><br/><r><t>here</t></r></p></txBody></sp>`
	text = `<h outline-level="2">Part</h><list><list-item><p>a<s c="2"/>b
		c</p></list-item></list><p>one<soft-page-break/>two<ruby><ruby-base>漢</ruby-base><ruby-text>kan</ruby-text></ruby></p>
		<table-of-content><table-of-content-source><p>Template</p></table-of-content-source><index-body><p>Entry</p></index-body></table-of-content>`
)

func slideFile(shapes string) *bytes.Reader {
	return officetest.Zip(
		"ppt/presentation.xml", `<presentation><sldIdLst><sldId id="256" r:id="s"/></sldIdLst></presentation>`,
		"ppt/_rels/presentation.xml.rels", officetest.Links("s slide s.xml"),
		"ppt/_rels/s.xml.rels", officetest.Links("l slideLayout l.xml"),
		"ppt/l.xml", `<sldLayout><sp><ph idx="1"/><off x="0" y="2000000"/></sp></sldLayout>`,
		"ppt/s.xml", `<sld show="0"><cSld><spTree>`+shapes+`</spTree></cSld></sld>`)
}

func openDocumentFile(kind, body string) *bytes.Reader {
	return officetest.Zip("content.xml", "<d><body><"+kind+">"+body+"</"+kind+"></body></d>")
}

func TestSlidesAndOpenDocumentKeepTheirStructure(t *testing.T) {
	for want, file := range map[string]*bytes.Reader{
		"[This slide is hidden.]\n\n# Title here\n\nAbove\n\n- Point\n   a. Sub": slideFile(shapes),
		"## Part\n\n- a  b c\n\none¶two漢\n\nEntry":                               openDocumentFile("text", text),
	} {
		if got := textOf(file); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestALongSheetGoesOnWhereItStopped(t *testing.T) {
	file := openDocumentFile("spreadsheet", `<table><table-row number-rows-repeated="300"><table-cell><p>x</p></table-cell></table-row></table>`)
	doc, err := Open(file, file.Size())
	if err != nil {
		t.Fatal(err)
	}
	first, _ := doc.Page(0, 0, time.Time{})
	rest, _ := doc.Page(0, first.NextRow, time.Time{})
	if rows := strings.Count(first.Text+rest.Text, "x"); first.NextRow == 0 || rest.NextRow != 0 || rows != 300 {
		t.Errorf("stopped at %d and %d, with %d rows", first.NextRow, rest.NextRow, rows)
	}
}

func TestRepeatsCannotMultiplyText(t *testing.T) {
	nested := "<p>some text</p>"
	for range 8 {
		nested = `<table><table-row><table-cell number-columns-repeated="64">` + nested + `</table-cell></table-row></table>`
	}
	if got := textOf(openDocumentFile("text", nested)); got != errTooLong.Error() {
		t.Errorf("got %.100q", got)
	}
}

func FuzzBodies(f *testing.F) {
	for _, body := range wordSamples() {
		f.Add(body)
	}
	f.Add(shapes)
	f.Add(text)
	f.Fuzz(func(t *testing.T, body string) {
		for _, file := range []*bytes.Reader{wordFile(body), slideFile(body), openDocumentFile("text", body), openDocumentFile("presentation", "<page>"+body+"</page>")} {
			if got := textOf(file); strings.ContainsAny(got, breaks) {
				t.Errorf("a page break is left in %q", got)
			}
		}
	})
}
