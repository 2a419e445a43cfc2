// Package telemetry sends the log's entries to an OpenTelemetry collector: each as a
// log record, and each call as a span too.
//
// The official SDK makes, queues and batches them. Its exporters are not used, because
// they link gRPC, whose start-up every server would pay for, with a collector or without.
package telemetry
