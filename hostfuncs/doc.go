// Package hostfuncs holds the gates: the only code that touches the disk or
// the network for a guest. There is one each for files, HTTP, TCP and secrets.
// A gate allows what the plugin's manifest.Access and the current Call's risk
// level both allow, and records the rest as a Denial.
//
// It imports manifest and internal/base, and knows nothing of modules, the store or the CLI.
package hostfuncs
