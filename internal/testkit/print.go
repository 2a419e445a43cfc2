package testkit

import (
	"os/exec"
	"path/filepath"
)

// PrintPDF has Chromium print a local page, with no network, and returns the path of the PDF.
func PrintPDF(t T, page, pdf string, flags ...string) string {
	t.Helper()
	flags = append([]string{
		"--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=" + t.TempDir(), "--host-resolver-rules=MAP * ~NOTFOUND",
		"--disable-background-networking", "--no-pdf-header-footer", "--print-to-pdf=" + pdf,
	}, flags...)
	if output, err := exec.Command(Program(t, "chromium"), append(flags, "file://"+filepath.ToSlash(page))...).CombinedOutput(); err != nil {
		t.Fatalf("chromium: %v\n%s", err, output)
	}
	return pdf
}
