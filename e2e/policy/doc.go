// Package policy tests the managed policy, the chained log and OpenTelemetry through the built binary.
package policy
