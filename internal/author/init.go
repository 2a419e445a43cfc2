package author

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/manifest"
)

const initHeader = `# Check this against what the server needs: it can reach only what is declared
# here, and then only what the user grants.
`

// Advice is what the author of an existing server should know before building it.
type Advice struct {
	// Unavailable has a sentence for each thing that the server cannot have.
	Unavailable []string
	// Changes must be made to its source.
	Changes []string
}

// Init writes the manifest of the MCP stdio server in dir, and changes none of its source.
func (b *Builder) Init(ctx context.Context, dir, entry string) (m *manifest.Manifest, advice Advice, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, advice, err
	}
	file := filepath.Join(dir, manifest.FileName)
	m = &manifest.Manifest{Name: jsbuild.PluginName(filepath.Base(dir)), Version: "0.1.0", ABI: manifest.ABIStdio}
	switch {
	case exists(file):
		err = fmt.Errorf("%s already exists: edit it, or delete it to start again", file)
	case exists(dir, "go.mod"):
		m.Build = manifest.Build{Lang: "go", Entry: entry}
	case exists(dir, "Cargo.toml"):
		m.Build = manifest.Build{Lang: "rust", Entry: entry}
	case isPythonServer(dir, entry):
		m.Build.Entry = entry
		advice.Changes, err = describePythonServer(ctx, &Job{Dir: dir, Manifest: m, SDK: b.SDK, CacheDir: b.CacheDir, Log: b.Log})
	case entry != "" || len(matching(dir, slices.Concat(languages["ts"].Markers, languages["js"].Markers)...)) > 0:
		advice.Unavailable, err = describeNodeServer(ctx, m, dir, entry)
	default:
		err = fmt.Errorf("%s has no package.json, go.mod or Cargo.toml, and no Python: name a server's folder, or start one with: mcprun new NAME --lang ts", dir)
	}
	if err != nil {
		return nil, advice, err
	}
	text := bytes.ReplaceAll(m.Encode(), []byte("[config]\n"), nil)
	text = bytes.ReplaceAll(text, []byte("[secrets]\n"), nil)
	if m, err = manifest.Parse(text); err != nil {
		return nil, advice, err
	}
	return m, advice, atomicfile.Create(file, append([]byte(initHeader), text...), 0o666)
}

func describeNodeServer(ctx context.Context, m *manifest.Manifest, dir, entry string) ([]string, error) {
	server, err := nodeServer(ctx, dir, filepath.ToSlash(entry))
	if err != nil {
		return nil, err
	}
	survey, err := jsbuild.Inspect(server)
	if err != nil {
		return nil, err
	}
	if p, err := jsbuild.ReadPackage(dir); err == nil {
		p.Describe(m)
	} else if !os.IsNotExist(err) {
		return nil, err
	}
	m.ABI, m.Build = manifest.ABIQuickJS, manifest.Build{Lang: "js", Entry: server.Entry}
	if strings.HasSuffix(path.Ext(server.Entry), "ts") {
		m.Build.Lang = "ts"
	}
	declare(m, survey)
	return survey.Unavailable, nil
}

// declare puts into m what the server's code mentions.
func declare(m *manifest.Manifest, survey *jsbuild.Survey) {
	m.Capabilities = manifest.Capabilities{Files: survey.Files, Client: survey.Client}
	m.Config, m.Secrets = map[string]manifest.Setting{}, map[string]manifest.Secret{}
	var rules []string
	origins := slices.Clone(survey.Origins)
	for _, name := range survey.Variables {
		if jsbuild.IsSecret(name) {
			continue
		}
		setting := manifest.Setting{Env: name, Optional: true}
		// An address that the user may change is a rule that follows the setting.
		if address := survey.Addresses[name]; address != "" || survey.Network && strings.HasSuffix(name, "URL") {
			rules = append(rules, "{"+name+"}")
			origins = slices.DeleteFunc(origins, func(origin string) bool { return strings.HasPrefix(address+"/", origin+"/") })
			if setting.Optional = false; address != "" {
				setting.Default = &address
			}
		}
		m.Config[name] = setting
	}
	if survey.Network {
		m.Capabilities.HTTP = append(rules, origins...)
	}
	for _, name := range survey.Variables {
		if jsbuild.IsSecret(name) {
			// With nowhere to send it, the server must be using the value itself.
			m.Secrets[name] = manifest.Secret{Env: name, For: m.Capabilities.HTTP, Expose: len(m.Capabilities.HTTP) == 0}
		}
	}
	m.Description = cmp.Or(m.Description, "The "+m.Name+" server.")
}
