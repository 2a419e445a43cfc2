// Package formats holds mcprun to two promises about what it stores: it opens
// whatever an earlier release wrote, and it refuses a later release's file by
// name and leaves it untouched.
//
// Each archive in testdata/formats is a user's machine as one release left it.
// Never rewrite one. A release that stores something new adds another, which
// takes Linux, the jail and npm:
//
//	go test ./e2e/formats -run TestFreeze -freeze 3.txtar
package formats
