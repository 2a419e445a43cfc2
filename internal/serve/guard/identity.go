package guard

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
)

// pluginID tells a plugin from any other that has had its name, here or in
// another project.
func pluginID(p *lineup.Plugin) string { return p.Store.Dir() + "\x00" + p.Owner() }

// exactCall returns a digest that only the same tool of the same package, with
// the same arguments, has. purpose keeps one guard's from standing for another's.
func exactCall(r *Request, purpose string) string {
	p := r.Tool.Plugin
	parts := fmt.Sprintf("%q", []string{purpose, pluginID(p), p.Digest, r.Tool.Name, string(canonicalJSON(r.Args))})
	return fmt.Sprintf("%x", sha256.Sum256([]byte(parts)))
}

// canonicalJSON gives a value one spelling: keys sorted, and each only once.
func canonicalJSON(raw json.RawMessage) json.RawMessage {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return raw
	}
	return output.Encode(value)
}
