// Package officetest makes small packages for tests.
package officetest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
)

// Zip returns an archive of parts, given as pairs of name and contents.
func Zip(parts ...string) *bytes.Reader {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for i := 0; i < len(parts); i += 2 {
		part, _ := w.Create(parts[i])
		_, _ = io.WriteString(part, parts[i+1])
	}
	_ = w.Close()
	return bytes.NewReader(archive.Bytes())
}

// Links returns a part of relationships, each given as "ID TYPE TARGET".
func Links(links ...string) string {
	var xml strings.Builder
	for _, link := range links {
		f, mode := strings.Fields(link), ""
		if f[1] == "hyperlink" {
			mode = "External"
		}
		fmt.Fprintf(&xml, `<Relationship Id=%q Type="urn:x/%s" Target=%q TargetMode=%q/>`, f[0], f[1], f[2], mode)
	}
	return "<Relationships>" + xml.String() + "</Relationships>"
}
