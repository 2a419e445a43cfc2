package documents

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestWhatLibreOfficeWrites(t *testing.T) {
	s, dir := serve(t)
	profile := "-env:UserInstallation=file://" + filepath.ToSlash(t.TempDir())
	lease, budget, talk := source("lease.fodt"), source("budget.fods"), source("talk.fodp")
	const csv = "csv:Text - txt - csv (StarCalc):44,34,76"
	for _, job := range [][]string{{"pdf", lease, talk}, {"docx", lease}, {"odt", lease}, {"doc", lease}, {"xlsx", budget}, {"ods", budget}, {csv, budget}, {"pptx", talk}, {"odp", talk}} {
		run(t, dir, "soffice", append([]string{profile, "--headless", "--convert-to"}, job...)...)
	}
	read := func(name string) string { return s.MustCall("documents_read", args{"path": name}) }

	printed := run(t, dir, "pdftotext", "lease.pdf", "-")
	findsTheWords(t, "lease.pdf", read("lease.pdf"), printed)
	// The printout repeats the header and footer, glues on the note's number, and shows what was deleted.
	printed = strings.Replace(strings.Replace(printed, "Quayside Lettings", "", 1), "Signed copy", "", 1)
	printed = strings.NewReplacer("monthly1", "monthly", "twelve", "").Replace(printed)
	for _, name := range []string{"lease.pdf", "lease.docx", "lease.odt"} {
		findsTheWords(t, name, read(name), printed)
		inOrder(t, name, read(name), "2 pages", "[Page 1]", "Quayside Lettings", "# Lease of a flat", "1. Repairs", "(b) Windows", "2. Pets",
			"| Charge | Due | Amount |\n| --- | --- | --- |\n| Water | Every quarter, within two weeks of the meter being read | 85 |\n| In all | | 340 |",
			"By bank transfer.", "[Page 2]", "security deposit", "承租人应当按照约定的方法使用房屋，不得擅自转租。", "Smoking is forbidden", "Signed copy")
	}
	for _, name := range []string{"lease.docx", "lease.odt"} {
		inOrder(t, name, read(name), "tracked changes", "monthly[^1]", "[house rules](https://example.com/rules)", "notice:\n", "[Comment by Agent: Check the law]")
	}
	for _, name := range []string{"budget.xlsx", "budget.ods"} {
		findsTheWords(t, name, read(name), testkit.ReadFile(t, filepath.Join(dir, "budget.csv")))
		inOrder(t, name, read(name), `[Sheet 1 "Costs"]`, "Budget for the year\n\n| Item | Paid | Share | Zip | Cost |",
			`| Rope \| chain | 1 March 2026 | 12.5% | 00501 | $1,200.00 |`, "| 合计 | | | | $2,400.00 |", "[Comment on A4: Ask for a discount]", "hidden", "Anchor")
	}
	for _, name := range []string{"talk.pdf", "talk.pptx", "talk.odp"} {
		findsTheWords(t, name, read(name), run(t, dir, "pdftotext", "talk.pdf", "-"))
		inOrder(t, name, read(name), "# Plans for the pier", "Upper remark", "Lower remark", " 2]", "| Stage | Weeks |", "| Piling | 6 |")
	}
	inOrder(t, "notes", read("talk.pptx")+read("talk.odp"), "Notes: Thank the harbour master", "Notes: Thank the harbour master")

	s.MustFail("documents_read", args{"path": "lease.doc"}, "old Word format (.doc)")
	inOrder(t, "search", s.MustCall("documents_search", args{"path": ".", "pattern": "Security Deposit|合计|piling"}),
		"8 matches in 8 of 8 documents", `budget.ods, sheet 1 "Costs": | 合计`, "lease.docx, page 2: The security deposit", "lease.odt, page 2", "lease.pdf, page 2",
		"talk.pptx, slide 2", "Not searched in full:\nlease.doc: it is in the old Word format")
}

func TestWhatChromiumPrints(t *testing.T) {
	s, dir := serve(t)
	for name, flags := range map[string][]string{"tagged.pdf": nil, "untagged.pdf": {"--disable-pdf-tagging"}} {
		testkit.PrintPDF(t, source("report.html"), filepath.Join(dir, name), flags...)
		text := s.MustCall("documents_read", args{"path": name})
		findsTheWords(t, name, text, run(t, dir, "pdftotext", name, "-"))
		inOrder(t, name, text, "# Harbour report", "the officials of the port are finishing their coffee.", "bound for the island quarries.", "Dredging of the inner basin",
			"| Vessel | Terms | Fee |", "| Dinghy | Hauled out every evening before the gates close | 12.50 |\n| Trawler | | 340.00 |\n| Total | | 352.50 |",
			"| Month | Ships | Cargo |", "| January | 41 | Timber and salt |", "[Page 2]",
			"本港口将于下月一日起调整渡轮的开船时间，请各位旅客提前到达码头办理登船手续。如遇大风或浓雾天气，航班可能延误或者取消",
			"Паром отправляется", "המעבורת יוצאת בשעה 10:30 מן הנמל", "السلام عليكم في الميناء الكبير", "Crème brûlée")
	}
}

func TestWhatDebianShips(t *testing.T) {
	s, dir := serve(t, "--max-output", "0")
	// Written by pdfTeX, XeTeX and Ghostscript.
	for _, path := range []string{
		"libtasn1-doc/libtasn1.pdf", "shared-mime-info/shared-mime-info-spec.pdf", "maint-guide-zh-cn/maint-guide.zh-cn.pdf", "bash/bash.pdf",
	} {
		file, err := os.Open(filepath.Join("/usr/share/doc", path))
		if err != nil {
			testkit.Missing(t, "/usr/share/doc/"+path)
		}
		data, _ := io.ReadAll(file)
		_ = file.Close()
		name := filepath.Base(testkit.WriteFile(t, filepath.Join(dir, filepath.Base(path)), string(data)))
		findsTheWords(t, name, s.MustCall("documents_read", args{"path": name, "pages": "1-20"}), run(t, dir, "pdftotext", "-l", "20", name, "-"))
	}
}

func TestWhatQpdfPacksAndEncrypts(t *testing.T) {
	s, dir := serve(t)
	testkit.WriteFile(t, filepath.Join(dir, "plain.pdf"), testkit.PDF("the first page", "the second page"))
	for _, cipher := range [][]string{{"40"}, {"128", "--use-aes=n"}, {"128", "--use-aes=y", "--cleartext-metadata"}, {"256", "--force-R5"}, {"256"}} {
		for _, password := range []string{"", "secret"} {
			encrypt := append([]string{"--allow-weak-crypto", "--object-streams=generate", "--linearize", "--encrypt", password, "owner"}, cipher...)
			run(t, dir, "qpdf", append(encrypt, "--", "plain.pdf", "locked.pdf")...)
			if password != "" {
				s.MustFail("documents_read", args{"path": "locked.pdf"}, "encrypted and needs a password")
				continue
			}
			inOrder(t, cipher[0], s.MustCall("documents_read", args{"path": "locked.pdf"}), "2 pages.\n\n[Page 1]\n\nthe first page", "the second page")
			whole := testkit.ReadFile(t, filepath.Join(dir, "locked.pdf"))
			testkit.WriteFile(t, filepath.Join(dir, "cut.pdf"), whole[:len(whole)-30])
			inOrder(t, cipher[0], s.MustCall("documents_read", args{"path": "cut.pdf"}), "damaged", "the first page", "the second page")
		}
	}
}
