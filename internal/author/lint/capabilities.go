package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/manifest"
)

func (l *linter) checkCapabilities() {
	if l.Module != nil && !l.Manifest.ABI.Traits().Script { // the engine imports everything
		l.checkImports()
	}
	if !slices.ContainsFunc(l.Catalog.Tools, func(t manifest.Tool) bool { return t.Risk >= manifest.RiskWrite }) {
		l.checkReadOnly()
	}
}

// checkImports finds what is declared though the module has no function to use it with.
func (l *linter) checkImports() {
	c := l.Manifest.Capabilities
	unused := func(declared bool, what, use string, functions ...string) {
		if declared && !l.imports(functions...) {
			l.report(ruleCapability, "", fmt.Sprintf("the manifest declares %s, but the module has no way to %s", what, use),
				"Remove "+what+" from plugin.toml. If the code means to "+use+", do that through the SDK.")
		}
	}
	// Every Rust plugin can stat a path, to enter its first folder, so that does not count.
	files := []string{"path_open", "path_create", "path_remove", "path_rename", "path_unlink", "file_", "folders",
		"wasi:filesystem/types@0.2#[method]descriptor.", "mcprun:plugin/files"}
	requests := []string{"http_request", "wasi:http/outgoing-handler"}
	unused(c.Files != "", "files", "open a file", files...)
	unused(c.Storage, "storage", "open a file", files...)
	unused(len(c.HTTP) > 0, "http", "send a request", requests...)
	unused(len(c.TCP) > 0, "tcp", "open a connection", "tcp_dial", "wasi:sockets/tcp")
	unused(len(c.Env) > 0, "env", "read a variable", "environ_get", "wasi:cli/environment")
	if abi := l.Manifest.ABI.Traits(); !abi.Server && (!abi.Component || !l.imports("wasi:cli/stdin")) { // a server asks on its stdout
		for _, kind := range c.Client {
			function := map[string]string{"elicitation": "create_elicitation", "sampling": "create_message", "roots": "list_roots"}[kind]
			unused(true, fmt.Sprintf("client %q", kind), "ask for it", function, "ask", "mcprun:plugin/host@1#ask")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(l.Manifest.Secrets)) {
		secret, what := l.Manifest.Secrets[key], fmt.Sprintf("the secret %q", key)
		unused(secret.Expose && secret.Env == "", what, "read it", "secret", "config_get", "mcprun:plugin/host@1#secret", "wasi:config/")
		unused(!secret.Expose, what, "send a request", requests...)
	}
}

// imports reports whether the name of any import starts with one of the prefixes.
func (l *linter) imports(prefixes ...string) bool {
	return slices.ContainsFunc(l.Module.Imports, func(i admit.Import) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(i.Name, prefix) })
	})
}

// checkReadOnly finds what a plugin whose tools all only read can never use.
func (l *linter) checkReadOnly() {
	const reason = ", but every tool is read-only"
	if l.Manifest.Capabilities.Files == manifest.FilesWrite {
		l.report(ruleCapability, "", `the manifest declares files = "write"`+reason, `Declare files = "read".`)
	}
	for _, rule := range l.Manifest.Capabilities.HTTP {
		methods, _, listed := strings.Cut(strings.ToUpper(strings.TrimSpace(rule)), " ")
		writes := slices.ContainsFunc(strings.Split(methods, ","), func(m string) bool { return among(m, "POST PUT PATCH DELETE") })
		if listed && writes {
			l.report(ruleCapability, "", fmt.Sprintf("the rule %q allows writing", rule)+reason,
				"Keep to GET and HEAD, or mark a POST that only reads as READ-POST.")
		}
	}
}
