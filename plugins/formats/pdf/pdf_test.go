package pdf

import (
	"bytes"
	"compress/lzw"
	"compress/zlib"
	"encoding/ascii85"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const helvetica = "<</Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"

// A sample is a file of one page, whose font is /F. Further objects are numbered from 6.
type sample struct {
	content, font, page string
	objects             []string
}

func stream(entries, data string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(data), data)
}

func (s sample) String() string {
	if s.font == "" {
		s.font = helvetica
	}
	if !strings.HasSuffix(s.content, "endstream") {
		s.content = stream("", "/F 10 Tf "+s.content)
	}
	file, xref := "%PDF-1.7\n", ""
	for i, object := range append([]string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Kids[3 0 R]/MediaBox[0 0 600 800]/Resources<</Font<</F 5 0 R>>/XObject<</X 6 0 R/Y 7 0 R>>>>>>",
		"<</Type/Page/Parent 2 0 R/Contents 4 0 R" + s.page + ">>", s.content, s.font,
	}, s.objects...) {
		xref += fmt.Sprintf("%d 1\n%010d 00000 n \n", i+1, len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%sxref\n%strailer\n<</Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", file, xref, len(file))
}

// textOf returns the first page and any warning, or the error.
func textOf(file string) string {
	d, err := Open(strings.NewReader(file), int64(len(file)))
	if err != nil {
		return err.Error()
	}
	page, err := d.Page(0)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(page.String() + "\n" + d.Warning())
}

func at(x, y int, text string) string { return fmt.Sprintf("BT %d %d Td (%s) Tj ET\n", x, y, text) }

func packed(data string, pack func(io.Writer) io.WriteCloser) string {
	var out bytes.Buffer
	w := pack(&out)
	_, _ = io.WriteString(w, data)
	_ = w.Close()
	return out.String()
}

func deflated(data string) string {
	return packed(data, func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })
}

func composite(encoding, ordering, entries string) string {
	return "<</Subtype/Type0/Encoding" + encoding + "/DescendantFonts[<</CIDSystemInfo<</Ordering(" + ordering + ")>>" + entries + ">>]>>"
}

func numbers(values ...uint16) string {
	data, _ := binary.Append(nil, binary.BigEndian, values)
	return string(data)
}

func fontSamples() map[string]sample {
	// Its character map gives glyphs 1 and 2 to "O" and "P".
	trueType := numbers(1, 0, 1, 0, 0, 0) + "cmap" + numbers(0, 0, 0, 28, 0, 0, 0, 1, 3, 1, 0, 12, 6, 0, 0, 'O', 2, 1, 2)
	// Its encoding gives code 1 to the glyph with standard string 109, "fi".
	compact := "\x01\x00\x04\x01\x00\x00" + "\x00\x01\x01\x01\x07\x9e\x0f\xa1\x10\xa4\x11" + "\x00\x00" + "\x00\x00\x6d" + "\x00\x01\x01" + "\x00\x02"
	const embedded = "<</Subtype/Type1/FontDescriptor<</%s 6 0 R>>>>"
	return map[string]sample{
		"café “x” (a)": {content: at(9, 9, `caf\351 \223x\224 \(a\)`)},
		"office Ж é 😀": {content: at(9, 9, `o\1ce \2 \3 \4`), font: "<</BaseFont/Times-Roman/Encoding<</Differences[1/f_f_i/afii10024/eacute.sc/u1F600]>>>>"},
		"αβ":           {content: at(9, 9, "ab"), font: "<</BaseFont/Symbol>>"},
		"Hungarian: é": {content: "BT [(Hungarian: \\302) 380 (e)] TJ ET", font: "<</BaseFont/Times-Roman>>"},
		"type one":     {content: at(9, 9, `\1ype one`), font: fmt.Sprintf(embedded, "FontFile"), objects: []string{stream("", "/Encoding 256 array dup 1 /t put readonly def")}},
		"fine":         {content: at(9, 9, `\1ne`), font: fmt.Sprintf(embedded, "FontFile3"), objects: []string{stream("", compact)}},
		"AB":           {content: at(9, 9, `\1\2`), font: "<</Subtype/Type3/FontMatrix[1 0 0 1 0 0]/FirstChar 1/Widths[4 4]/Encoding<</Differences[1/a65/a66]>>>>"},
		"PO":           {content: "BT <00020001> Tj ET", font: composite("/Identity-H", "Identity", "/FontDescriptor<</FontFile2 6 0 R>>"), objects: []string{stream("", trueType)}},
		"啊阿":           {content: "BT <03AC03AD> Tj ET", font: composite("/Identity-H", "GB1", "")},
		"中文A":          {content: "BT <D6D0CEC441> Tj ET", font: composite("/GBK-EUC-H", "GB1", "")},
		"中文":           {content: "BT <A4A4A4E5> Tj ET", font: composite("/ETen-B5-H", "CNS1", "")},
		"日本":           {content: "BT <93FA967B> Tj ET", font: composite("/90ms-RKSJ-H", "Japan1", "")},
		"한글":           {content: "BT <D55CAE00> Tj ET", font: composite("/UniKS-UCS2-H", "Korea1", "")},
		"右から左へ":        {content: "BT 88 700 Td <5DE63078> Tj 12 0 Td <53F3304B3089> Tj ET", font: composite("/UniJIS-UTF16-V", "Japan1", "")},
		"春眠不觉":         {content: "BT 99 700 Td <6625> Tj 0 -10 Td <7720> Tj -12 10 Td <4E0D> Tj 0 -10 Td <89C9> Tj ET", font: composite("/UniGB-UCS2-H", "GB1", "")},
		"שלום 12 עולם": {content: "BT <05DD05DC05D505E2002000310032002005DD05D505DC05E9> Tj ET", font: composite("/UniGB-UCS2-H", "Identity", "")},
		"abc ffi": {content: at(9, 9, `\1\2\3 \4`), font: "<</ToUnicode 6 0 R>>", objects: []string{stream("",
			"1 beginbfrange <01> <02> <0061> endbfrange 1 beginbfrange <03> <04> [<0063> <FB03>] endbfrange")}},
		"\ufffd\n\n[1 characters on this page are in a font that does not say which they are. Reading them takes OCR.]": {content: "BT <0123> Tj ET", font: composite("/Identity-H", "Identity", "")},
	}
}

func contentSamples() map[string]sample {
	const line = "/F 10 Tf BT (%s) Tj ET"
	lzwOf := func(w io.Writer) io.WriteCloser { return lzw.NewWriter(w, lzw.MSB, 8) }
	picture := stream("/Subtype/Image", "")
	return map[string]sample{
		"10^3 m2":               {content: "BT (10) Tj /F 7 Tf 4 Ts (3) Tj /F 10 Tf 0 Ts ( m) Tj /F 7 Tf 4 Ts (2) Tj ET"},
		"in ~~30 days~~ 60":     {content: at(9, 9, "in 30 days 60") + "19.5 12 m 54.5 12 l S"},
		"on a line, underlined": {content: at(99, 9, "on a line, underlined") + "9 12 m 400 12 l 99 8 m 180 8 l S"},
		"| A | B |\n| --- | --- |\n| long name | 5 |": {content: "9 9 200 60 re 9 50 m 209 50 l 99 9 m 99 69 l S " +
			at(12, 55, "A") + at(102, 55, "B") + at(12, 26, "long") + at(12, 14, "name") + at(102, 14, "5")},
		"two words":   {content: "BT [(tw) 20 (o) -250 (words)] TJ ET"},
		"SPREAD OUT":  {content: "2 Tc " + at(9, 9, "SPREAD OUT")},
		"bold once":   {content: at(9, 9, "bold once") + "1 0 0 1 0.3 0 cm " + at(9, 9, "bold once")},
		"seen":        {content: at(9, 9, "seen") + at(900, 9, "off the page")},
		"define":      {content: "BT [(defi ) 278 (ne)] TJ ET"},
		"ab cd ef":    {content: at(46, 9, "f") + at(40, 9, "e") + at(31, 9, "d") + at(26, 9, "c") + at(17, 9, "b") + at(11, 9, "a")},
		"real":        {content: "/Span<</ActualText(real)>>BDC " + at(9, 9, "drawn") + "EMC"},
		"after":       {content: "BI /W 1/H 1 ID \x00( EI \xff\x01 EI\n" + at(9, 9, "after")},
		"in a form":   {content: at(9, 9, "in a") + "/X Do", objects: []string{stream("/Subtype/Form/Matrix[1 0 0 1 29 9]", at(0, 0, "form")+"/X Do")}},
		"turned page": {content: "0 1 -1 0 300 0 cm " + at(60, 9, "page") + at(27, 9, "turned"), page: "/Rotate 90"},
		"lzw":         {content: stream("/Filter/LZWDecode", packed(fmt.Sprintf(line, "lzw"), lzwOf))},
		"chained":     {content: stream("/Filter[/ASCII85Decode/FlateDecode]", packed(deflated(fmt.Sprintf(line, "chained")), ascii85.NewEncoder)+"~>")},
		"run":         {content: stream("/Filter[/AHx/RL]", fmt.Sprintf("15%x fd20 80>", fmt.Sprintf(line, "run")))},
		"Name: Ana\n\n[x] Agreed\n\n[Comment by Bo: Why?]": {content: at(50, 700, "Name:") + at(64, 650, "Agreed"), page: `/Annots[
			<</Subtype/Widget/FT/Tx/V(Ana)/Rect[85 698 200 712]>> <</Subtype/Widget/FT/Btn/AS/Yes/Rect[50 648 60 658]>>
			<</Subtype/Widget/FT/Tx/Ff 8192/V(a password)/Rect[9 9 99 20]>> <</Subtype/Text/T(Bo)/Contents(Why?)>>]`},
		"[This page is a scanned image or a picture, with no text layer. Reading it takes OCR.]":         {content: "600 0 0 800 0 0 cm /X Do", objects: []string{picture}},
		"Filed\n\n[Most of this page is a picture, perhaps a scan. Reading any text in that takes OCR.]": {content: at(9, 9, "Filed") + "600 0 0 800 0 0 cm /X Do", objects: []string{picture}},
		"recognised": {content: "3 Tr " + at(9, 9, "recognised") + "600 0 0 800 0 0 cm /X Do", objects: []string{picture}},
		"":           {},
	}
}

func layoutSamples() map[string]sample {
	left := []string{"The ferry leaves the pier when", "the tide has turned and all of", "the lorries are safe on board", "and lashed down for the trip."}
	right := []string{"It comes back in the evening,", "unless fog keeps it in a port", "on the far side of the strait", "until the following morning."}
	var down, across string
	for i := range left {
		down = at(50, 700-12*i, left[i]) + down + at(220, 700-12*i, right[i])
		across += at(50, 700-12*i, strings.ReplaceAll(left[i], "ferry", "boat")) + at(220, 700-12*i, right[i])
	}
	columns := strings.Join(left, " ") + "\n\n" + strings.Join(right, " ")
	const rules = "40 660 200 56 re 140 660 m 140 716 l 40 694 m 240 694 l S "
	return map[string]sample{
		"# Sailings and fares\n\n" + columns:              {content: down + "/F 24 Tf " + at(100, 740, "Sailings and fares")},
		strings.ReplaceAll(columns, "ferry", "boat"):      {content: across},
		"A word is hyphenated, as in grub-efi-amd64 here": {content: at(9, 99, "A word is hy-") + at(9, 87, "phenated, as in grub-efi-") + at(9, 75, "amd64 here")},
		"Preface ..... 3":       {content: at(9, 9, "Preface . . . . . . . . . . . . 3")},
		"- one\n- two\n- three": {content: at(9, 99, `\225`) + at(9, 87, `\225`) + at(9, 75, `\225`) + at(30, 99, "one") + at(30, 87, "two") + at(30, 75, "three")},
		"| Item | Note |\n| --- | --- |\n| a\\|b | wraps here |": {content: rules + at(45, 700, "Item") + at(145, 700, "Note") + at(45, 680, "a|b") + at(145, 680, "wraps") + at(145, 668, "here")},
		"| Tea | 1 | hot |\n| --- | --- | --- |\n| Iced coffee | 22 | cold |\n| Milk | | warm |\n\nFooter": {content: at(50, 50, "Footer") +
			at(50, 700, "Tea") + at(150, 700, "1") + at(200, 700, "hot") + at(50, 686, "Iced") + at(50, 674, "coffee") + at(145, 686, "22") + at(200, 686, "cold") + at(50, 660, "Milk") + at(200, 660, "warm")},
	}
}

func TestAPageReadsAsItLooks(t *testing.T) {
	for _, samples := range []map[string]sample{fontSamples(), contentSamples(), layoutSamples()} {
		for want, s := range samples {
			if got := textOf(s.String()); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		}
	}
}

func TestColumnsKeepTheirFootnotesThoughThoseAreDrawnFirst(t *testing.T) {
	column := func(x, y int, name string) (content string) {
		for i := range 7 {
			content += at(x, y-12*i, "some words of "+name)
		}
		return content
	}
	text := textOf(sample{content: column(50, 300, "B") + column(200, 300, "D") + column(50, 700, "A") + column(200, 700, "C")}.String())
	if order := string(slices.Compact(slices.DeleteFunc([]rune(text), func(r rune) bool { return r < 'A' || r > 'D' }))); order != "ABCD" {
		t.Errorf("read as %s:\n%s", order, text)
	}
}

func TestATableKeepsAColumnThatIsEmptyOnALaterPage(t *testing.T) {
	table := func(rows ...string) (content string) {
		for i, r := range rows {
			for j, cell := range strings.Split(r, ",") {
				content += at(50+100*j, 700-14*i, cell)
			}
		}
		return "/F 10 Tf " + content
	}
	const grid = "45 682 400 28 re 45 696 m 445 696 l 145 682 m 145 710 l 245 682 m 245 710 l 345 682 m 345 710 l S "
	const kept = "| Rent | | 950 | 50 |\n| --- | --- | --- | --- |\n| Tea | | 3 | 47 |"
	later := table("Rent,,950,50", "Tea,,3,47")
	for _, c := range []struct{ first, later, want string }{
		{table("Item,In,Out,Left", "Pay,1000,,1000"), later, kept},
		{"", grid + later, kept},
		{"1 0 0 1 12 0 cm " + table("Item,In,Out,Left", "Pay,1000,,1000"), later, "| Rent | 950 | 50 |\n| --- | --- | --- |\n| Tea | 3 | 47 |"},
	} {
		const page = "<</Type/Page/Parent 2 0 R/Contents 6 0 R>>"
		file := sample{content: c.first, objects: []string{stream("", c.later), page, page}}.String()
		file = strings.Replace(file, "<</Type/Pages/Kids[3 0 R]", "<</Kids[3 0 R 7 0 R 8 0 R]", 1)
		d, err := Open(strings.NewReader(file), int64(len(file)))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := d.Page(2); got.Text != c.want {
			t.Errorf("got\n%s\n%v\nwant\n%s", got, err, c.want)
		}
	}
}

func TestDamageIsMendedOrNamed(t *testing.T) {
	good := sample{content: at(9, 9, "old")}.String()
	edit := func(old, text string) string { return strings.Replace(good, old, text, 1) }
	update := "4 0 obj\n" + stream("", "/F 10 Tf "+at(9, 9, "new")) + "\nendobj\n"
	updated := fmt.Sprintf("%s%sxref\n4 1\n%010d 00000 n \ntrailer\n<</Root 1 0 R/Prev %d>>\nstartxref\n%d\n%%%%EOF", good, update, len(good), strings.Index(good, "xref"), len(good+update))
	calling := func(name string) string {
		return stream("/Subtype/Form", at(9, 9, "")+"BT ( ) Tj ET"+strings.Repeat(name+" Do ", 1000))
	}
	const mended = "\nThe file is damaged. This is what could be recovered, and parts may be missing."
	for _, c := range []struct{ name, file, want string }{
		{"updated", updated, "new"},
		{"after a mail header", "From: someone\n\n" + good, "old"},
		{"wrong length", edit("/Length 31", "/Length 11"), "old"},
		{"shifted", edit("1 0 obj", "\n\n\n\n\n\n\n\n\n1 0 obj"), "old" + mended},
		{"no trailer", good[:strings.Index(good, "xref")] + update, "new" + mended},
		{"a loop of pages", edit("Kids[3 0 R]", "Kids[2 0 R]"), "old" + mended},
		{"bad stream", sample{content: stream("/Filter/FlateDecode", "xx\xff\xff")}.String(), "[This page is damaged, and text may be missing.]"},
		{"cut short", good[:40], "it is damaged or cut short: no page can be found in it"},
		{"bomb", sample{content: stream("/Filter/FlateDecode", deflated(strings.Repeat(" ", 50<<20)))}.String(), "it looks like a decompression bomb: one of its streams unpacks to over 48 MiB"},
		{"bomb of forms", sample{content: strings.Repeat("/X Do ", 1000), objects: []string{calling("/Y"), calling("/Z")}}.String(), "it looks like a decompression bomb: it unpacks to far more than any real PDF of its size"},
	} {
		if got := textOf(c.file); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// Damage of the kind that a bad disk or writer does: no mutation may panic, hang or give bad text.
func TestMutatedFilesGiveTextOrAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := strings.Fields("0 -1 1e9 99999999999999999999 .000000001 [ ] << >> ( ) / 4 6 R null Q q cm BT Do re f EMC <FFFFFFFF> \x00 \xff")
	for _, samples := range []map[string]sample{fontSamples(), contentSamples(), layoutSamples()} {
		for _, name := range slices.Sorted(maps.Keys(samples)) {
			for range 100 {
				pieces := strings.SplitAfter(strings.NewReplacer("/", " /", "[", "[ ").Replace(samples[name].String()), " ")
				for range 1 + random.IntN(4) {
					pieces[random.IntN(len(pieces))] = odd[random.IntN(len(odd))] + " "
				}
				if text := textOf(strings.Join(pieces, "")); !utf8.ValidString(text) {
					t.Fatalf("%q is not text", text)
				}
			}
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, s := range fontSamples() {
		f.Add(s.String())
	}
	f.Add("%PDF-1.5\n1 0 obj<</Type/ObjStm/N 1/First 4>>stream\n2 0 <</Type/Page>>\nendstream\n3 0 obj<</Type/XRef/W[1 1 1]/Size 3/DecodeParms<</Predictor 12/Columns 3>>>>stream\n\x02\x01\x00\nendstream\n" +
		"4 0 obj<</Filter/Standard/V 4/R 4/U(u)/O(o)>>\nstartxref\n81")
	f.Fuzz(func(t *testing.T, file string) {
		if text := textOf(file); !utf8.ValidString(text) {
			t.Errorf("%q is not text", text)
		}
	})
}

func FuzzPage(f *testing.F) {
	for _, samples := range []map[string]sample{fontSamples(), contentSamples(), layoutSamples()} {
		for _, s := range samples {
			f.Add(s.content, s.font, s.page, strings.Join(s.objects, ""))
		}
	}
	f.Fuzz(func(t *testing.T, content, font, page, object string) {
		if text := textOf(sample{content, font, page, []string{object}}.String()); !utf8.ValidString(text) {
			t.Errorf("%q is not text", text)
		}
	})
}
