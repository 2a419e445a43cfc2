package jsbuild

import (
	"path/filepath"
	"strings"
)

const officialSDK = "@modelcontextprotocol/sdk/dist/esm/"

// adaptations holds, for a few files of dependencies, pairs of old and new text.
// A release that lacks the old text is bundled as it is.
//
// The official SDK validates each request six times, which in an interpreter is
// a third of a small call. Its edits skip only a validation whose outcome is
// known, so every answer stays the same.
var adaptations = map[string][]string{
	officialSDK + "types.js": {
		"=> JSONRPCResultResponseSchema.safeParse(", "=> value?.result !== undefined && JSONRPCResultResponseSchema.safeParse(",
		"=> JSONRPCErrorResponseSchema.safeParse(", "=> value?.error !== undefined && JSONRPCErrorResponseSchema.safeParse(",
		"=> JSONRPCRequestSchema.safeParse(", "=> mcprunGuest.isPlainRequest(value) || JSONRPCRequestSchema.safeParse(",
	},
	officialSDK + "shared/stdio.js": {
		"return JSONRPCMessageSchema.parse(JSON.parse(line));",
		"const message = JSON.parse(line); return mcprunGuest.isPlainRequest(message) ? message : JSONRPCMessageSchema.parse(message);",
	},
	officialSDK + "shared/protocol.js": {
		"= isTaskAugmentedRequestParams(request.params) ? request.params.task : undefined;",
		"= request.params?.task !== undefined && isTaskAugmentedRequestParams(request.params) ? request.params.task : undefined;",
	},
	// The request has just been parsed with requestSchema.
	officialSDK + "server/index.js": {
		"validatedRequest = safeParse(CallToolRequestSchema, request);",
		"validatedRequest = requestSchema === CallToolRequestSchema ? { success: true, data: request } : safeParse(CallToolRequestSchema, request);",
	},
	// A transport would format the log on another thread.
	"pino/lib/transport.js": {"module.exports = transport", "module.exports = () => process.stderr"},
}

// adapt returns the source of a file with its adaptations made.
func adapt(file, source string) string {
	path := filepath.ToSlash(file)
	const folder = "/node_modules/"
	if at := strings.LastIndex(path, folder); at >= 0 {
		if pairs := adaptations[path[at+len(folder):]]; pairs != nil {
			return strings.NewReplacer(pairs...).Replace(source)
		}
	}
	return source
}
