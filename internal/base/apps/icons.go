package apps

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// maxIconBytes bounds the icons of one entry, which every listing repeats.
const maxIconBytes = 64 << 10

// An Icon is MCP's.
type Icon struct {
	Source   string   `json:"src"`
	MIMEType string   `json:"mimeType,omitempty"`
	Sizes    []string `json:"sizes,omitempty"`
	Theme    string   `json:"theme,omitempty"`
}

// Icons returns those of a JSON list that a host can safely show: images
// written in place or at an https address. It skips whatever else is there.
func Icons(list []byte) (icons []Icon) {
	var items []json.RawMessage
	_ = json.Unmarshal(list, &items) // what is no list has no icons
	room := maxIconBytes
	for _, item := range items {
		var icon Icon
		_ = json.Unmarshal(item, &icon) // a member of the wrong type is as if left out
		if icon.Theme != "light" && icon.Theme != "dark" {
			icon.Theme = ""
		}
		size := len(icon.Source) + len(icon.MIMEType) + len(strings.Join(icon.Sizes, `","`))
		if size <= room && (strings.HasPrefix(icon.Source, "data:image/") || icon.site() != "") {
			icons, room = append(icons, icon), room-size
		}
	}
	return icons
}

func (i Icon) site() string {
	if u, err := url.Parse(i.Source); err == nil && u.Scheme == "https" && u.Host != "" && u.User == nil {
		return "https://" + u.Host
	}
	return ""
}

// IconSites returns the sites from which a host would load the icons in JSON lists.
func IconSites[List ~string](lists []List) (sites []string) {
	for _, list := range lists {
		for _, icon := range Icons([]byte(list)) {
			if site := icon.site(); site != "" {
				sites = append(sites, site)
			}
		}
	}
	slices.Sort(sites)
	return slices.Compact(sites)
}
