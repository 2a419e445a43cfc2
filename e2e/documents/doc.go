// Package documents tests the documents plugin through the built binary, on files
// that LibreOffice, Chromium and qpdf write and that Debian ships, against what
// pdftotext and LibreOffice read in them.
package documents
