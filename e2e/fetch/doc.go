// Package fetch tests the bundled fetch plugin on real pages, against the text
// that Chromium shows for them.
package fetch
