// Package git tests the bundled git plugin, in the built binary, against real git.
package git
