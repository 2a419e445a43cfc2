package hostfuncs

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
)

// A ruling is what the policy says of a path. Later ones forbid more.
type ruling uint8

const (
	writable   ruling = iota
	readOnly          // granted for reading
	executed          // run by other programs, and not named by the grant
	ownBinary         // mcprun itself
	credential        // not named by the grant; invisible, as is all that follows
	outside           // not granted
	denied            // matched by a deny glob
	reserved          // mcprun's homes and the system's folders
)

func (r ruling) visible() bool { return r < credential }

// A policy rules on host paths by their names, and by what the last survey found.
type policy struct {
	grants []*mount
	hidden []string
	deny   []glob
	git    bool   // the plugin may write the parts of a repository
	key    string // tells its survey from those of other grants

	surveyed [2]*survey
	named    []int // for each grant, how much of its folded path the user spelled out
	anchors  []anchor
	denied   []denyRule
	links    []string
}

func newPolicy(grants []*mount, hidden, deny []string) (*policy, error) {
	p := &policy{grants: grants, hidden: hidden}
	if len(grants) == 0 {
		// Nothing is reachable, so the only use of anchors is not to suggest a grant that would fail.
		p.anchors = systemAnchors()
		for _, home := range hidden {
			if filepath.IsAbs(home) {
				p.anchors = append(p.anchors, anchor{fold(slashForm(home)), reserved})
			}
		}
		return p, nil
	}
	for _, m := range grants {
		p.key += fmt.Sprintf("%q", m.spellings())
	}
	p.key += fmt.Sprintf("%q", deny)
	for _, value := range deny {
		globs, err := parseDeny(value)
		if err != nil {
			return nil, fmt.Errorf("--deny %q: %w", value, err)
		}
		p.deny = append(p.deny, globs...)
	}
	p.refresh()
	return p, nil
}

// refresh takes in the links that were made or changed since the last time.
func (p *policy) refresh() {
	if len(p.grants) == 0 {
		return
	}
	machine, granted := surveyMachine(p.hidden), surveyGrants(p.key, p.grants, p.deny)
	if p.surveyed == [2]*survey{machine, granted} {
		return
	}
	p.surveyed, p.denied, p.links = [2]*survey{machine, granted}, granted.denied, slices.Concat(machine.links, granted.links)
	p.anchors, p.named = slices.Concat(systemAnchors(), machine.anchors, granted.anchors), nil
	for _, m := range p.grants {
		named := len(m.folded)
		renamed := hasName(m.folded, 0, isCredential) || fold(path.Base(m.typed)) != path.Base(m.folded)
		if renamed && p.inCredential(m.folded) && !p.inCredential(fold(m.typed)) {
			named = 0 // an innocent name that links to credentials does not name them
		}
		p.named = append(p.named, named)
	}
	// Every path that a guest touches is compared with every anchor.
	p.anchors = slices.DeleteFunc(p.anchors, func(a anchor) bool {
		return a.ruling < outside && !slices.ContainsFunc(p.grants, func(m *mount) bool { return within(a.folded, m.folded) || within(m.folded, a.folded) })
	})
}

func (p *policy) inCredential(folded string) bool {
	return hasName(folded, 0, isCredential) ||
		slices.ContainsFunc(p.anchors, func(a anchor) bool { return a.ruling == credential && within(folded, a.folded) })
}

// judge rules on a host path that has no links in the part that a grant spells.
func (p *policy) judge(host string) ruling {
	folded := fold(host)
	result, named := p.granted(host, folded)
	switch {
	case isTemporary(folded):
		return reserved
	case result == outside:
	case hasName(folded, named, isCredential):
		result = credential
	case hasName(folded, named, isExecuted) && (!p.git || partOf(folded, named) == noPart):
		result = executed
	}
	for _, a := range p.anchors {
		lifted := (a.ruling == executed || a.ruling == credential) && named >= len(a.folded)
		if a.ruling > result && !lifted && within(folded, a.folded) {
			result = a.ruling
		}
	}
	if result < denied && result != outside && slices.ContainsFunc(p.denied, func(d denyRule) bool { return d.hides(host, folded) }) {
		return denied
	}
	return result
}

// granted returns what the closest grant says of host, and how much of folded
// that grant names. A closer grant that matches only in another letter case may
// or may not be the same place, so it can take writing away and gives nothing.
func (p *policy) granted(host, folded string) (result ruling, named int) {
	result = outside
	closest := -1
	for i, m := range p.grants {
		if size := len(m.folded); within(host, m.real) && (size > closest || size == closest && m.write) {
			result, named, closest = readOnly, p.named[i], size
			if m.write {
				result = writable
			}
		}
	}
	for _, m := range p.grants {
		if !m.write && len(m.folded) > closest && within(folded, m.folded) {
			result = max(result, readOnly)
		}
	}
	return result, named
}

// leadsToRule reports whether some rule applies to a path below host because of
// what host is called. A link or a moved folder must not take such a place:
// what it leads to was written under another name, to which no rule applied.
func (p *policy) leadsToRule(host string) bool {
	folded := fold(host)
	return beginsName(folded) || p.holdsGrant(folded) || p.holdsLink(folded) ||
		slices.ContainsFunc(p.anchors, func(a anchor) bool { return a.folded != folded && within(a.folded, folded) })
}

// holdsGrant reports whether a folded path is granted itself or lies above one that is.
func (p *policy) holdsGrant(folded string) bool {
	return slices.ContainsFunc(p.grants, func(m *mount) bool { return within(m.folded, folded) || within(fold(m.typed), folded) })
}

// holdsLink reports whether a folded path is, or lies above, a link through which
// something is protected.
func (p *policy) holdsLink(folded string) bool {
	return slices.ContainsFunc(p.links, func(link string) bool { return within(link, folded) })
}

// InSystemFolder reports whether a host path leads into /proc or its like,
// which no grant opens.
func InSystemFolder(name string) bool {
	folded := fold(slashForm(realPath(name)))
	return slices.ContainsFunc(systemFolders, func(folder string) bool { return within(folded, folder) })
}

func systemAnchors() (anchors []anchor) {
	for _, folder := range systemFolders {
		anchors = append(anchors, anchor{folder, reserved})
	}
	return anchors
}
