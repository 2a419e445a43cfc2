package telemetry

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	logspb "go.opentelemetry.io/proto/otlp/logs/v1"
	resourcepb "go.opentelemetry.io/proto/otlp/resource/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/mcprun/mcprun/internal/base/clock"
	"github.com/mcprun/mcprun/internal/state/store"
)

// A collector takes OTLP over HTTP. A request has the same bytes as TracesData or LogsData.
type collector struct {
	store.OTelConfig
	transport http.RoundTripper
}

func (collector) Shutdown(context.Context) error   { return nil }
func (collector) ForceFlush(context.Context) error { return nil }

// post tries again, until the SDK's deadline, when the collector asks for that. One that is not there is not waited for.
func (c collector) post(ctx context.Context, signal string, message proto.Message) error {
	body, err := proto.Marshal(message)
	for pause := time.Second; err == nil; pause *= 2 {
		var status int
		switch status, err = c.postOnce(ctx, signal, body); {
		case err != nil:
		case status/100 == 2:
			return nil
		case status != http.StatusTooManyRequests && (status < http.StatusBadGateway || status > http.StatusGatewayTimeout) || !clock.Sleep(ctx, pause):
			err = fmt.Errorf("it answered %d %s", status, http.StatusText(status))
		}
	}
	return err
}

func (c collector) postOnce(ctx context.Context, signal string, body []byte) (status int, _ error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(c.Endpoint, "/")+"/v1/"+signal, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	for name, value := range c.Headers {
		req.Header.Set(name, value)
	}
	req.Header.Set("Content-Type", "application/x-protobuf")
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, resp.Body.Close()
}

// text takes each value as a string, which all of ours are.
func text(value attribute.Value) *commonpb.AnyValue {
	return &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: strings.ToValidUTF8(value.AsString(), "\ufffd")}}
}

func pairs(attributes ...attribute.KeyValue) (all []*commonpb.KeyValue) {
	for _, a := range attributes {
		all = append(all, &commonpb.KeyValue{Key: string(a.Key), Value: text(a.Value)})
	}
	return all
}

func nanos(t time.Time) uint64 { return uint64(t.UnixNano()) }

type spanExporter struct{ collector }

func (e spanExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	scope := &tracepb.ScopeSpans{Scope: &commonpb.InstrumentationScope{Name: service}}
	for _, s := range spans {
		traceID, id, parent := s.SpanContext().TraceID(), s.SpanContext().SpanID(), s.Parent().SpanID()
		span := &tracepb.Span{
			TraceId: traceID[:], SpanId: id[:], TraceState: s.SpanContext().TraceState().String(), Name: s.Name(), Kind: tracepb.Span_SPAN_KIND_SERVER,
			StartTimeUnixNano: nanos(s.StartTime()), EndTimeUnixNano: nanos(s.EndTime()), Attributes: pairs(s.Attributes()...),
		}
		if parent.IsValid() {
			span.ParentSpanId = parent[:]
		}
		if s.Status().Code == codes.Error {
			span.Status = &tracepb.Status{Code: tracepb.Status_STATUS_CODE_ERROR}
		}
		scope.Spans = append(scope.Spans, span)
	}
	if len(spans) == 0 {
		return nil
	}
	about := &resourcepb.Resource{Attributes: pairs(spans[0].Resource().Attributes()...)}
	return e.post(ctx, "traces", &tracepb.TracesData{ResourceSpans: []*tracepb.ResourceSpans{{Resource: about, ScopeSpans: []*tracepb.ScopeSpans{scope}}}})
}

type logExporter struct{ collector }

func (e logExporter) Export(ctx context.Context, records []sdklog.Record) error {
	scope := &logspb.ScopeLogs{Scope: &commonpb.InstrumentationScope{Name: service}}
	for _, r := range records {
		record := &logspb.LogRecord{
			EventName: r.EventName(), TimeUnixNano: nanos(r.Timestamp()), ObservedTimeUnixNano: nanos(r.ObservedTimestamp()),
			SeverityNumber: logspb.SeverityNumber(r.Severity()), Body: text(r.Body()),
		}
		if traceID, id := r.TraceID(), r.SpanID(); id.IsValid() {
			record.TraceId, record.SpanId = traceID[:], id[:]
		}
		r.WalkAttributes(func(a attribute.KeyValue) bool {
			record.Attributes = append(record.Attributes, pairs(a)...)
			return true
		})
		scope.LogRecords = append(scope.LogRecords, record)
	}
	if len(records) == 0 {
		return nil
	}
	about := &resourcepb.Resource{Attributes: pairs(records[0].Resource().Attributes()...)}
	return e.post(ctx, "logs", &logspb.LogsData{ResourceLogs: []*logspb.ResourceLogs{{Resource: about, ScopeLogs: []*logspb.ScopeLogs{scope}}}})
}
