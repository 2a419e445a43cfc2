// Package registry reads the MCP Registry's API, and says how an entry would run here.
//
// An entry is a stranger's text. Nothing in it is run, granted or trusted: it only
// names a source, which is then installed with that source's usual checks and consent.
package registry
