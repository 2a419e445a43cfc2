package quickjs

import (
	"fmt"

	"github.com/mcprun/mcprun/internal/driver/quickjs/jsload"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// checkSyntax parses one of the user's ES modules on trial, since the engine crashes
// on a mistake that it meets in a cycle of imports. The module's own files are
// spared the second parse: they were published, or checked by the builder.
func (l *jsLoader) checkSyntax(file string) error {
	if _, kind, _ := l.find(file); kind == jsload.File || l.linking.sound[file] {
		return nil
	}
	source, err := l.source(file)
	if err != nil {
		return err
	}
	// Once it has parsed all, the engine asks for the first import, and drops the module when that fails.
	l.linking.trying = true
	thrown, _ := l.settle(l.eval(file, append(source, "\n;import '';"...), evalModule|compileOnly))
	defer l.free(thrown)
	if l.linking.trying {
		l.linking.trying = false
		message := l.property(thrown, "message")
		defer l.free(message)
		return &jsError{"SyntaxError", fmt.Sprintf("%s: %.500s", file, l.text(message, sandbox.MaxOutput))}
	}
	if l.linking.sound == nil || len(l.linking.sound) > maxReexports {
		l.linking.sound = map[string]bool{}
	}
	l.linking.sound[file] = true
	return nil
}
