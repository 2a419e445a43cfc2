package main

import (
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
