package testkit

import (
	"bytes"
	"fmt"
	"strings"
)

// PDF returns a file with a page for each text, whose lines are ASCII.
func PDF(pages ...string) string {
	objects, kids := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}, ""
	for _, text := range pages {
		lines := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`, "\n", ")' (").Replace(text)
		content := "BT /F 11 Tf 14 TL 72 770 Td (" + lines + ")' ET"
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>", len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids)
	file, xref := bytes.NewBufferString("%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"), fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		xref = fmt.Appendf(xref, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", file, xref, len(objects)+1, file.Len())
}
