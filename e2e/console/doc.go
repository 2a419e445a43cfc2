// Package console tests the console through the built binary: over plain HTTP, and in Chromium.
package console
