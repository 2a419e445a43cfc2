// Package gatefs serves the file gate over FUSE, so that a native program meets
// the same rules as any guest. It decides nothing, and lets the kernel keep no file's
// name or contents: a mount over a hidden file would not outlast its next save.
package gatefs
