package manage

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// An Offer says what a grant would give away, before it is made.
type Offer struct {
	Plugin string
	// Gains completes "It can". If there are none, the plugin has all of it already.
	Gains    []string
	Warnings []string
	// Installs is set for a bundled plugin that the grant would install, and so give
	// to every host. Gains is then all that it can do.
	Installs bool
	// Seal stands for the plugin, its grant and all of the above.
	Seal string
}

// ErrOfferChanged is Accept's refusal of an offer that no longer holds.
var ErrOfferChanged = errors.New("the plugin or the folder changed after you were shown this, so nothing was granted. Look at it again")

// Offer describes what Accept would do with flags of `mcprun grant`. Of a folder to write,
// a plugin that only reads gets the reading.
func (m *Manager) Offer(name string, flags []string) (*Offer, error) {
	p, err := m.Plugin(name)
	if err != nil {
		return nil, err
	}
	return extend(p, flags)
}

// Accept makes the grant that Offer described, if seal shows that it is still the same.
func (m *Manager) Accept(name string, flags []string, seal string) error {
	st, edit := m.StoreOf(name), m.edit
	if st.OnlyBundled(name) {
		edit = m.installBundled
	}
	_, err := edit(st, name, func(p *store.Plugin) error {
		offer, err := extend(p, flags)
		if err == nil && offer.Seal != seal {
			return ErrOfferChanged
		}
		return err
	})
	return err
}

// extend grants p what flags name, and says what that changed.
func extend(p *store.Plugin, flags []string) (*Offer, error) {
	before, err := consent.Describe(p)
	if err != nil {
		return nil, err
	}
	typed := p.Manifest.Consent()
	if !slices.Equal(flags, []string{"--declared"}) {
		if typed, err = grants.FromFlags(flags); err != nil {
			return nil, err
		}
	}
	for i := range typed.Paths {
		typed.Paths[i].Write = typed.Paths[i].Write && p.Manifest.Capabilities.Files == manifest.FilesWrite
	}
	if err := grants.Add(p, typed); err != nil {
		return nil, err
	}
	after, err := consent.Describe(p)
	if err != nil {
		return nil, err
	}
	offer := &Offer{Plugin: p.Name, Gains: lists.Minus(after.Can, before.Can), Installs: !p.Installed}
	gained := grants.Without(after.Grant, before.Grant)
	added := slices.Concat(gained.HTTP, gained.TCP)
	if offer.Installs {
		offer.Gains = after.Can
	} else if len(offer.Gains) == 0 { // a rule can add an address that its words do not show
		for _, rule := range added {
			offer.Gains = append(offer.Gains, "reach "+rule)
		}
	}
	offer.Warnings = append(pathWarnings(typed.Paths), after.Warnings...)
	if slices.ContainsFunc(added, func(rule string) bool { return !strings.Contains(rule, "*") }) {
		offer.Gains = append(offer.Gains, "do so without asking, even after private data was read, and even if that address is on your own network")
	}
	sealed, err := json.Marshal([]any{p.Owner(), p.Digest, p.Grant, offer})
	offer.Seal = fmt.Sprintf("%x", sha256.Sum256(sealed))
	return offer, err
}

// pathWarnings says where a path gives more than its name suggests.
func pathWarnings(paths []manifest.PathGrant) (warnings []string) {
	home, _ := os.UserHomeDir()
	for _, p := range paths {
		if real, err := places.EvalLinks(p.Path); err == nil && real != p.Path {
			warnings = append(warnings, p.Path+" leads through a link, to "+real+".")
		}
		if grants.Within(home, p.Path) {
			warnings = append(warnings, p.Path+" holds all of your files. A folder inside it would give away less.")
		}
	}
	return warnings
}

// Holder returns the folder around a path, for a user who would rather not allow its
// files one by one. There is none for a folder, or where it would be all of the user's files.
func Holder(path manifest.PathGrant) (folder manifest.PathGrant, ok bool) {
	folder = manifest.PathGrant{Path: filepath.Dir(path.Path), Write: path.Write}
	info, err := os.Stat(path.Path)
	isFolder := err == nil && info.IsDir()
	return folder, !isFolder && path.Guest == "" && !AllFiles(folder.Path)
}

// AllFiles reports whether a folder is a root, or holds the user's home.
func AllFiles(folder string) bool {
	home, _ := os.UserHomeDir()
	return filepath.Dir(folder) == folder || grants.Within(home, folder)
}
