package jsbuild

import "strings"

const officialSDK = "@modelcontextprotocol/sdk/dist/esm/"

// adaptations holds, for a few files of dependencies, pairs of old and new text.
// A release that lacks the old text is stored as it is.
//
// The official SDK validates each call seven times, which in an interpreter is
// most of a small one. Its edits skip only a validation whose outcome is
// known, so every answer stays the same.
var adaptations = map[string][]string{
	officialSDK + "types.js": {
		"=> JSONRPCResultResponseSchema.safeParse(", "=> value?.result !== undefined && JSONRPCResultResponseSchema.safeParse(",
		"=> JSONRPCErrorResponseSchema.safeParse(", "=> value?.error !== undefined && JSONRPCErrorResponseSchema.safeParse(",
		"=> JSONRPCRequestSchema.safeParse(", "=> mcprunGuest.sdk.isPlainRequest(value) || JSONRPCRequestSchema.safeParse(",
		"const CallToolRequestSchema = ", "const CallToolRequestSchema = mcprunGuest.sdk.callSchema = ",
	},
	officialSDK + "shared/stdio.js": {
		"return JSONRPCMessageSchema.parse(JSON.parse(line));",
		"const message = JSON.parse(line); return mcprunGuest.sdk.isPlainRequest(message) ? message : JSONRPCMessageSchema.parse(message);",
		// An empty rest would be searched, and then joined to the next message.
		"= this._buffer.subarray(index + 1);", "= index + 1 === this._buffer.length ? undefined : this._buffer.subarray(index + 1);",
	},
	officialSDK + "shared/protocol.js": {
		"= isTaskAugmentedRequestParams(request.params) ? request.params.task : undefined;",
		"= request.params?.task !== undefined && isTaskAugmentedRequestParams(request.params) ? request.params.task : undefined;",
		"= parseWithCompat(requestSchema, request);", "= mcprunGuest.sdk.plainCall(requestSchema, request) ?? parseWithCompat(requestSchema, request);",
	},
	officialSDK + "server/index.js": {
		"validationResult = safeParse(CallToolResultSchema, result);",
		"validationResult = mcprunGuest.sdk.isPlainResult(result) ? { success: true, data: result } : safeParse(CallToolResultSchema, result);",
		// The request has just been parsed with requestSchema.
		"validatedRequest = safeParse(CallToolRequestSchema, request);",
		"validatedRequest = requestSchema === CallToolRequestSchema ? { success: true, data: request } : safeParse(CallToolRequestSchema, request);",
	},
	// A transport would format the log on another thread.
	"pino/lib/transport.js": {"module.exports = transport", "module.exports = () => process.stderr"},
	// OpenTelemetry waits for its module hooks to answer from their thread, and module.register starts none.
	"import-in-the-middle/index.js": {"function waitForAllMessagesAcknowledged () {", "function waitForAllMessagesAcknowledged () { return Promise.resolve();"},
}

// addonLoaders are the packages through which others find their native code.
var addonLoaders = []string{"bindings", "node-gyp-build", "node-gyp-build-optional-packages", "@mapbox/node-pre-gyp", "node-pre-gyp"}

// adapt returns a file's content with its adaptations made. Its lines stay where they were.
func adapt(file string, content []byte) []byte {
	const folder = "/node_modules/"
	at := strings.LastIndex(file, folder)
	if at < 0 {
		return content
	}
	switch name := file[at+len(folder):]; name {
	case "bindings/bindings.js", "node-gyp-build/index.js", "node-gyp-build-optional-packages/index.js":
		// These would blame a missing build, which no build could mend.
		return []byte("module.exports = () => mcprunGuest.requireAddon(module.parent?.filename ?? __filename);")
	case "@napi-rs/canvas/index.js":
		// PDF.js takes DOMMatrix from here in order to load at all. That part is JavaScript, and only drawing is native.
		return []byte(`const native = function () { mcprunGuest.requireAddon(__filename); };` +
			`module.exports = { ...require("./geometry"), Canvas: native, Image: native, ImageData: native, Path2D: native, createCanvas: native, loadImage: native };`)
	default:
		if pairs := adaptations[name]; pairs != nil {
			return []byte(strings.NewReplacer(pairs...).Replace(string(content)))
		}
	}
	return content
}
