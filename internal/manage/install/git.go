package install

import (
	"context"
	"sync"

	"github.com/mcprun/mcprun/internal/manage/gitsettings"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/manifest"
)

// takeGitSettings fills the settings that come from the user's git settings, afresh
// at each install or update. If git cannot be asked, they stay as they are.
func (p *Plan) takeGitSettings(ctx context.Context) {
	if p.readGit == nil {
		p.readGit = sync.OnceValues(func() (string, error) { return gitsettings.Read(ctx) })
	}
	for name, setting := range p.Plugin.Manifest.Config {
		if setting.From == "" || p.request.Inspecting {
			continue
		}
		if text, err := p.readGit(); err != nil {
			p.Fetched.Notes = append(p.Fetched.Notes, "your git settings were not read: "+err.Error())
		} else {
			p.Plugin.Grant = grants.Merge(p.Plugin.Grant, manifest.Grant{Settings: map[string]string{name: text}})
		}
	}
}
