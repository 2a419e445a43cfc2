package install

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/manifest"
)

const foreignModule = "plugin.wasm"

func isWasm(data []byte) bool { return bytes.HasPrefix(data, []byte("\x00asm")) }

// foreignPackage wraps a hyper-mcp module, which has no manifest, in one that
// allows whatever the user's flags grant.
func foreignPackage(module []byte, fileName string, r *Request) (*pack.Package, error) {
	stem := strings.ReplaceAll(strings.TrimSuffix(strings.ToLower(fileName), ".wasm"), "_", "-")
	name := cmp.Or(r.As, stem)
	if manifest.CheckName(name) != nil {
		if !r.inspecting {
			return nil, fmt.Errorf("%s has no manifest to name it: add --as NAME", fileName)
		}
		name = "plugin"
	}
	m := &manifest.Manifest{
		Name: name, Version: "0.0.0", Module: foreignModule, ABI: manifest.ABIMCP, Foreign: true,
		Capabilities: manifest.Capabilities{
			Files:  manifest.FilesWrite,
			HTTP:   []string{"*"},
			Client: []string{"elicitation", "sampling", "roots"},
		},
	}
	return pack.New(pack.Files{pack.ManifestFile: m.Encode(), foreignModule: module})
}
