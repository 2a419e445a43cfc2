package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mcprun/mcprun/internal/state/pack"
)

const (
	schemaURL = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
	// maxDescription is the schema's limit, in characters.
	maxDescription = 100
)

// FileName is what the official publishing tool reads.
const FileName = "server.json"

// NameLabel is the label by which an image proves to the official registry whose entry it belongs to.
const NameLabel = "io.modelcontextprotocol.server.name"

// ServerJSON returns the file that lists pkg under name. The package will be at address.
func ServerJSON(name, address string, pkg *pack.Package) ([]byte, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	m := pkg.Manifest
	if m.Description == "" {
		return nil, errors.New("an entry needs a description: add one to " + pack.ManifestFile)
	}
	s := Server{Schema: schemaURL, Name: name, Description: m.Description, Version: m.Version}
	if letters := []rune(s.Description); len(letters) > maxDescription {
		s.Description = string(letters[:maxDescription-1]) + "…"
	}
	data, err := pkg.Zip()
	if err != nil {
		return nil, err
	}
	s.Meta.Provided.Plugin = true
	p := Package{RegistryType: ViaPackage, Identifier: address, Version: m.Version, FileSHA256: pack.Sum(data)}
	if reference, isImage := strings.CutPrefix(address, "oci://"); isImage {
		if !strings.ContainsAny(reference[strings.LastIndex(reference, "/")+1:], ":@") {
			reference += ":" + strings.ReplaceAll(m.Version, "+", "_") // as push tags it
		}
		p = Package{RegistryType: ViaImage, Identifier: reference}
	}
	p.Transport.Type = "stdio"
	if packageWay(p, true, nil).Unusable != "" {
		return nil, fmt.Errorf("an entry needs the package's address: give --url oci://REGISTRY/NAME, or --url https://… that ends in %s", pack.Extension)
	}
	s.Packages = []Package{p}
	text, err := json.MarshalIndent(s, "", "  ")
	return append(text, '\n'), err
}
