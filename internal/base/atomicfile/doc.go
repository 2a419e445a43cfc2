// Package atomicfile replaces files so that a reader, or a crash, sees the old
// contents or the new ones and never a mixture. It imports only the standard
// library.
package atomicfile
