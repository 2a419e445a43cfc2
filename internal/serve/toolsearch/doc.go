// Package toolsearch ranks tools against a request in plain words, by BM25 over
// their names and descriptions. It imports nothing else of mcprun.
package toolsearch
