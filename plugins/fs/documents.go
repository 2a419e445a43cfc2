package main

import (
	"os"
	"path"
	"slices"
	"strings"
)

const documentAdvice = "it is a PDF or Office document, not text; documents_read reads it. If that tool is missing: mcprun install documents --read FOLDER"

// notAsText is why such a file is not written or edited.
const notAsText = "a PDF or Office document is not text, and could not be opened afterwards; write a new .md, .html or .csv file instead"

// isDocument reports whether a file is one for the documents plugin, by its name.
func isDocument(name string) bool {
	return slices.Contains([]string{".pdf", ".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".odt", ".ods", ".odp"}, strings.ToLower(path.Ext(name)))
}

func startsAsDocument(text string) bool {
	return strings.HasPrefix(text, "%PDF-") || strings.HasPrefix(text, "PK\x03\x04")
}

// holdsDocument reports whether a file is one by its contents too.
func holdsDocument(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 8)
	n, _ := file.Read(start)
	return startsAsDocument(string(start[:n]))
}
