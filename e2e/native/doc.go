// Package native tests the sources whose servers run as processes: pypi:, exec:
// and npm: with --native, confined and not, and their import from a host.
package native
