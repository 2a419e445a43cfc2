// Command generate writes the tables of package font from the data that Adobe
// publishes. Run it in that package's folder:
//
//	go run ./generate CMAPS GLYPHLIST AFMS
//
// CMAPS is a folder like cMap in Debian's poppler-data, GLYPHLIST one like that
// of Debian's aglfn, and AFMS holds the metrics of the 14 standard fonts.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/pdf/font"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: generate CMAPS GLYPHLIST AFMS")
	}
	for _, collection := range []string{"GB1", "CNS1", "Japan1", "Korea1"} {
		var table []byte
		var last rune
		for _, r := range font.Characters(read(os.Args[1], "Adobe-"+collection, "Adobe-"+collection+"-UCS2")) {
			table, last = binary.AppendVarint(table, int64(r-last)), r
		}
		write(collection, table)
	}
	var names []byte
	for line := range bytes.Lines(append(read(os.Args[2], "glyphlist.txt"), read(os.Args[2], "zapfdingbats.txt")...)) {
		if line[0] != '#' {
			names = append(append(names, bytes.TrimSpace(line)...), '\n')
		}
	}
	write("names", names)
	var metrics []byte
	for _, face := range strings.Fields("Helvetica Helvetica-Bold Times-Roman Times-Bold Times-Italic Times-BoldItalic Symbol ZapfDingbats") {
		for line := range strings.Lines(string(read(os.Args[3], face+".afm"))) {
			if f := strings.Fields(line); len(f) > 7 && f[0] == "C" {
				metrics = fmt.Appendln(metrics, face, f[1], f[4], f[7])
			}
		}
	}
	write("metrics", metrics)
}

func read(path ...string) []byte {
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		log.Fatal(err)
	}
	return data
}

func write(name string, data []byte) {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = w.Write(data)
	_ = w.Close()
	if err := os.WriteFile(filepath.Join("tables", name+".gz"), packed.Bytes(), 0o666); err != nil {
		log.Fatal(err)
	}
}
