// Package wassette reads the policy that comes with one of Wassette's components,
// and words it as install's flags. It grants nothing.
package wassette

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/manifest"
)

// MaxSize is a hundred times a long policy.
const MaxSize = 256 << 10

// A Flag is one of install's, with its value.
type Flag struct{ Name, Value string }

// A Policy is what a component's author suggests that it be allowed.
type Policy struct {
	Flags []Flag
	// Unmatched describes the entries for which mcprun has no flag.
	Unmatched []string
}

// Parse reads a policy.yaml.
func Parse(data []byte) (*Policy, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("it is larger than the limit of %d KiB", MaxSize>>10)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var document any
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	permissions, found := members(document)["permissions"]
	if !found || permissions != nil && members(permissions) == nil {
		return nil, errors.New("it has no permissions: with storage, network or environment under it")
	}
	p, sections := new(Policy), members(permissions)
	for _, name := range []string{"storage", "network", "environment"} {
		p.readSection(name, sections[name])
		delete(sections, name)
	}
	if size := members(members(sections["resources"])["limits"])["memory"]; size != nil {
		p.memory(scalar(size))
		delete(sections, "resources")
	}
	for _, name := range lists.Keys(sections) {
		if sections[name] != nil {
			p.unmatched("the section %s", name)
		}
	}
	return p, nil
}

// members returns a mapping with its keys in lower case, or nil for anything else.
func members(node any) map[string]any {
	mapping, ok := node.(map[string]any)
	if !ok {
		return nil
	}
	folded := map[string]any{}
	for _, key := range lists.Keys(mapping) {
		folded[strings.ToLower(strings.TrimSpace(key))] = mapping[key]
	}
	return folded
}

// items takes one value for a list of one.
func items(node any) []any {
	if list, ok := node.([]any); ok || node == nil {
		return list
	}
	return []any{node}
}

func scalar(node any) string {
	if _, isList := node.([]any); isList || node == nil || members(node) != nil {
		return ""
	}
	return strings.TrimSpace(fmt.Sprint(node))
}

func (p *Policy) add(name, value string) {
	if flag := (Flag{name, value}); !slices.Contains(p.Flags, flag) {
		p.Flags = append(p.Flags, flag)
	}
}

func (p *Policy) unmatched(format string, args ...any) {
	p.Unmatched = append(p.Unmatched, fmt.Sprintf("%.100s", fmt.Sprintf(format, args...)))
}

func (p *Policy) readSection(name string, node any) {
	section := members(node)
	if section == nil && node != nil {
		p.unmatched("%s, which has no allow: under it", name)
	}
	for _, list := range lists.Keys(section) {
		if list != "allow" && list != "deny" {
			p.unmatched("%s.%s", name, list)
			continue
		}
		for _, item := range items(section[list]) {
			entry, matched := members(item), false
			value := scalar(item) + scalar(entry["uri"]) + scalar(entry["host"]) + scalar(entry["cidr"]) + scalar(entry["key"])
			switch allow := list == "allow"; {
			case value == "":
				value = "an entry with no uri, host or key"
			case name == "storage":
				matched = p.storage(value, items(entry["access"]), allow)
			case name == "network":
				matched = allow && entry["cidr"] == nil && p.host(value)
			default:
				matched = allow && p.variable(value)
			}
			if !matched && item != nil {
				p.unmatched("%s %s", list, value)
			}
		}
	}
}

func (p *Policy) storage(uri string, access []any, allow bool) bool {
	name, isFile := strings.CutPrefix(uri, "fs://")
	if !isFile || name == "" || strings.Contains(name, "::") {
		return false
	}
	writes := slices.ContainsFunc(access, func(a any) bool { return strings.Contains(strings.ToLower(scalar(a)), "write") })
	if !allow { // --deny hides, which is more than a policy that denies only writing asks
		if writes && len(access) == 1 {
			return false
		}
		p.add("--deny", name)
		return true
	}
	name = path.Clean(strings.TrimSuffix(strings.TrimSuffix(name, "**"), "/*"))
	switch {
	case strings.ContainsAny(name, "*?"):
		return false
	case name == "/", name == ".": // the whole disk is never the thing to suggest
		name = "FOLDER"
	case !path.IsAbs(name) && name[0] != '~' && strings.IndexByte(name, ':') != 1:
		// It is in a folder of Wassette's own, and the component knows it by this name.
		name = "FOLDER::" + path.Join("/", name)
	}
	if writes {
		p.add("--write", name)
	} else {
		p.add("--read", name)
	}
	return true
}

// host keeps only an address's origin, since Wassette ignores its path.
func (p *Policy) host(text string) bool {
	if text == "*" {
		p.add("--http", text)
		return true
	}
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return false
	}
	rule, err := manifest.ParseHTTPRule(u.Scheme + "://" + u.Host)
	if err != nil {
		return false
	}
	// A cloud's metadata service hands out the machine's credentials.
	if address, _ := netip.ParseAddr(rule.Host()); address.IsLinkLocalUnicast() || rule.Host() == "metadata.google.internal" || rule.Host() == "fd00:ec2::254" {
		return false
	}
	p.add("--http", rule.String())
	return true
}

func (p *Policy) variable(key string) bool {
	if strings.ContainsFunc(strings.ToUpper(key), func(r rune) bool { return r != '_' && (r < 'A' || r > 'Z') && (r < '0' || r > '9') }) {
		return false
	}
	if jsbuild.IsSecret(key) {
		p.add("--secret", key)
	} else {
		p.add("--pass-env", key)
	}
	return true
}

// memory reads a size as Kubernetes writes it, such as "512Mi".
func (p *Policy) memory(text string) {
	var size manifest.Size
	if err := size.UnmarshalText([]byte(strings.TrimSuffix(text, "i"))); err != nil || (manifest.Limits{Memory: size}).Check() != nil {
		p.unmatched("memory %s", text)
		return
	}
	p.add("--memory", size.String())
}
