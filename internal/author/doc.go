// Package author is the plugin author's loop: start a folder from a template,
// build it with its language's toolchain, rebuild it on save, replay its recorded
// calls in the sandbox, and seal it. Each language registers itself from one file.
//
// It may import internal/manage and all below it, and nothing of internal/serve.
package author
