package jsload

import (
	"slices"
	"strings"
)

// bareBuiltins lists the modules of the platform that need no "node:" before
// them: Node's, and undici, whose own code would need sockets.
var bareBuiltins = strings.Fields(`_http_agent _http_client _http_common _http_incoming _http_outgoing _http_server
	_stream_duplex _stream_passthrough _stream_readable _stream_transform _stream_wrap _stream_writable _tls_common _tls_wrap
	assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector inspector/promises
	module net os path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl
	stream stream/consumers stream/promises stream/web string_decoder sys timers timers/promises tls trace_events tty
	undici url util util/types v8 vm wasi worker_threads zlib`)

// BuiltinName returns the name, without "node:", of the platform's module that a specifier means.
func BuiltinName(specifier string) (name string, ok bool) {
	name, prefixed := strings.CutPrefix(specifier, "node:")
	return name, prefixed || slices.Contains(bareBuiltins, name)
}
