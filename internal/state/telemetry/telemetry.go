package telemetry

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/log"
	"go.opentelemetry.io/otel/propagation"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcprun/mcprun/internal/state/audit"
	"github.com/mcprun/mcprun/internal/state/store"
)

const (
	service = "mcprun"
	// batchTime is how long an entry waits for others.
	batchTime = time.Second
	// queueSize is how many entries wait for a slow collector. Past it they are dropped, and stay in the log.
	queueSize = 4096
	// lastWords is how long a process that ends waits for a collector.
	lastWords = time.Second
)

// A Sender serves one collector.
type Sender struct {
	spans *sdktrace.TracerProvider
	logs  *sdklog.LoggerProvider
}

// Start returns a sender, which tells warn of its first failure.
func Start(config store.OTelConfig, transport http.RoundTripper, version string, warn func(error)) *Sender {
	var once sync.Once
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { once.Do(func() { warn(err) }) }))
	// What is set here wins over the OTEL_ variables, which are any user's to set.
	machine, _ := os.Hostname()
	sampler := sdktrace.WithSampler(sdktrace.ParentBased(sdktrace.AlwaysSample()))
	about := resource.NewSchemaless(attribute.String("host.name", machine), attribute.String("service.name", service), attribute.String("service.version", version))
	c := collector{config, transport}
	return &Sender{
		sdktrace.NewTracerProvider(sampler, sdktrace.WithResource(about), sdktrace.WithBatcher(spanExporter{c}, sdktrace.WithBatchTimeout(batchTime), sdktrace.WithMaxQueueSize(queueSize))),
		sdklog.NewLoggerProvider(sdklog.WithResource(about), sdklog.WithProcessor(sdklog.NewBatchProcessor(logExporter{c}, sdklog.WithExportInterval(batchTime), sdklog.WithMaxQueueSize(queueSize)))),
	}
}

// Close sends what is queued, if the collector takes it soon.
func (s *Sender) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), lastWords)
	defer cancel()
	var wg sync.WaitGroup
	for _, shutdown := range []func(context.Context) error{s.spans.Shutdown, s.logs.Shutdown} {
		wg.Go(func() {
			if err := shutdown(ctx); err != nil {
				otel.Handle(err)
			}
		})
	}
	wg.Wait()
}

// Send queues an entry, and never waits.
func (s *Sender) Send(e *audit.Entry) {
	ctx, name := context.Background(), "mcprun."+e.Event
	shared := present(attribute.String("mcprun.plugin", e.Plugin), attribute.String("mcprun.client", e.Client), attribute.String("mcprun.outcome", e.Outcome),
		attribute.String("user.name", e.User), attribute.String("host.name", e.Machine))
	if e.Event == "" {
		ctx, name = s.span(e, shared), "mcprun.call"
	}
	sent := *e
	sent.Arguments = nil
	body, _ := json.Marshal(sent.Stored()) // as it was for the log
	var record log.Record
	record.SetEventName(name)
	record.SetTimestamp(e.Time)
	record.SetBody(attribute.StringValue(string(body)))
	record.AddAttributes(shared...)
	if record.SetSeverity(log.SeverityInfo); e.Denied() {
		record.SetSeverity(log.SeverityWarn)
	}
	s.logs.Logger(service).Emit(ctx, record)
}

// span follows MCP's semantic conventions, for a server.
func (s *Sender) span(e *audit.Entry, shared []attribute.KeyValue) context.Context {
	ctx := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": e.Span.Parent, "tracestate": e.Span.State})
	name, about := e.Span.Method, []attribute.KeyValue{attribute.String("mcp.method.name", e.Span.Method), attribute.String("mcprun.risk", e.Risk)}
	if e.Span.Method == "tools/call" {
		name, about = name+" "+e.Tool, append(about, attribute.String("gen_ai.tool.name", e.Tool), attribute.String("gen_ai.operation.name", "execute_tool"))
	}
	ctx, span := s.spans.Tracer(service).Start(ctx, name, trace.WithSpanKind(trace.SpanKindServer), trace.WithTimestamp(e.Span.Start), trace.WithAttributes(append(about, shared...)...))
	if e.Outcome != audit.OutcomeOK {
		kind := e.Outcome
		if strings.HasPrefix(name, "tools/call") && kind != audit.OutcomeCancelled {
			kind = "tool_error"
		}
		span.SetAttributes(attribute.String("error.type", kind))
		span.SetStatus(codes.Error, "")
	}
	span.End(trace.WithTimestamp(e.Span.Start.Add(time.Duration(e.DurationMS * float64(time.Millisecond)))))
	return ctx
}

func present(all ...attribute.KeyValue) (kept []attribute.KeyValue) {
	for _, a := range all {
		if a.Value.AsString() != "" {
			kept = append(kept, a)
		}
	}
	return kept
}
