package console

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/state/audit"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// A denial is put first for recentTime, since it is likely why the console was opened.
	recentTime = time.Hour
	// maxRecent are shown there, of the maxExamined newest.
	maxRecent, maxExamined = 3, 12
)

// A refusal is a denial, with the way to lift it.
type refusal struct {
	audit.Denial
	Plugin string
	// Link and Button are "" if nothing in the console would lift it.
	Link, Button string
}

// Refusals returns the call's denials.
func (c *call) Refusals() (all []refusal) {
	for i, d := range c.Denials {
		r := refusal{Denial: d, Plugin: c.Plugin}
		plugin := pluginLink(c.Plugin, c.Project)
		switch command := append(slices.Clip(d.Fix), "")[0]; {
		case strings.HasPrefix(command, "--"):
			r.Link, r.Button = fmt.Sprintf("/denials/%d/%d", c.N, i), "Allow…"
		case command == "approve":
			r.Link, r.Button = "/approvals", "Answer…"
		case command == "secret":
			r.Link, r.Button = plugin+"#secrets", "Set it…"
		case command == "enable":
			r.Link, r.Button = plugin+"#tools", "Switch on…"
		case command != "":
			r.Link, r.Button = plugin, "Review…"
		}
		all = append(all, r)
	}
	return all
}

// recentRefusals returns the latest denials that stopped a call, and that a grant would still lift.
func (s *site) recentRefusals(calls []*call) (recent []refusal) {
	seen, since := map[string]bool{}, time.Now().Add(-recentTime)
	for _, c := range slices.Backward(calls) {
		if c.Time.Before(since) || len(recent) == maxRecent || len(seen) == maxExamined {
			break
		} else if c.Outcome != audit.OutcomeDenied {
			continue
		}
		refusals := c.Refusals()
		if i := slices.IndexFunc(refusals, func(r refusal) bool { return strings.HasPrefix(r.Link, "/denials/") }); i >= 0 {
			if key := fmt.Sprint(c.Project, c.Plugin, refusals[i].Fix); !seen[key] {
				if seen[key] = true; !s.granted(c, refusals[i].Denial) || s.holdsBack(refusals[i].Fix) {
					recent = append(recent, refusals[i])
				}
			}
		}
	}
	return recent
}

// namesNoFolder reports whether a denial leaves it to the user to choose one.
func namesNoFolder(d audit.Denial) bool {
	return slices.Equal(d.Fix, []string{"--read", "FOLDER"}) || slices.Equal(d.Fix, []string{"--write", "FOLDER"})
}

// granted reports whether the plugin now has what a denial asked for.
func (s *site) granted(c *call, d audit.Denial) bool {
	p, err := s.managerOf(c.Project).Plugin(c.Plugin)
	typed, errFix := grants.FromFlags(d.Fix)
	if err != nil || errFix != nil {
		return false
	}
	if slices.Contains(s.base.FolderPlugins(s.flags), p.Name) {
		p.Grant.Paths = slices.Concat(s.flags.Paths, p.Grant.Paths)
	}
	if namesNoFolder(d) {
		return slices.ContainsFunc(p.Grant.Paths, func(g manifest.PathGrant) bool { return g.Write || d.Fix[0] == "--read" })
	}
	return len(typed.Paths) == 1 && !d.Exact && grants.Reaches(p, typed.Paths[0]) != "" || grants.Empty(grants.Without(typed, p.Grant))
}

// widen returns the folder to offer where a grant of the denied path would not help: the top
// of its repository, or for a folder that is yet to be made, the nearest one that is there.
func widen(m *manage.Manager, plugin string, paths []manifest.PathGrant) (folder, title string) {
	p, err := m.Plugin(plugin)
	if err != nil || len(paths) != 1 {
		return "", ""
	}
	there := func(path string) bool { _, err := os.Lstat(path); return err == nil }
	denied, git := paths[0], p.Manifest.Capabilities.Git
	if git && there(filepath.Join(denied.Path, ".git")) {
		return "", ""
	}
	for dir := filepath.Dir(denied.Path); !manage.AllFiles(dir) && denied.Guest == ""; dir = filepath.Dir(dir) {
		if git && there(filepath.Join(dir, ".git")) {
			return dir, "Allow its repository"
		} else if folder == "" && denied.Write && !there(denied.Path) && there(dir) {
			folder = dir
		}
	}
	return folder, "Allow the folder that would hold it"
}

// denialPage offers the narrowest grant that would lift a denial. For a file it also offers
// the folder, and under the Desktop bundle that folder to all of the file tools.
func (s *site) denialPage(r *http.Request) (page, error) {
	n, _ := strconv.Atoi(r.PathValue("n")) // no call is numbered 0
	i, errIndex := strconv.ParseUint(r.PathValue("i"), 10, 16)
	c, err := s.history.find(n)
	if err != nil {
		return page{}, err
	} else if errIndex != nil || int(i) >= len(c.Denials) {
		return page{}, errNoPage
	}
	d := c.Denials[i]
	typed, err := grants.FromFlags(d.Fix)
	if err != nil || grants.Empty(typed) {
		return page{}, errNoPage
	}
	a := &allowing{Denial: &refusal{Denial: d, Plugin: c.Plugin}, Project: c.Project, Back: "/", Plugin: pluginLink(c.Plugin, c.Project)}
	m, own := s.managerOf(c.Project), []string{c.Plugin}
	wider, title := widen(m, c.Plugin, typed.Paths)
	switch {
	case namesNoFolder(d):
		a.Pick, a.HeldBack = &picking{Plugins: own, Project: c.Project, Writes: typed.Paths[0].Write, Write: true}, s.holdsBack(d.Fix)
	case s.granted(c, d): // all that can be left is the Desktop bundle's own switch
		a.HeldBack = s.holdsBack(d.Fix)
		a.Allowed = !a.HeldBack
	case len(typed.Paths) != 1 || d.Exact:
		s.offer(a, m, "Allow only this", own, d.Fix)
	case wider != "":
		typed.Paths[0].Path = wider
		s.offer(a, m, title, own, grants.PathFlag(typed.Paths[0]))
	default:
		s.offer(a, m, "Allow only this", own, d.Fix)
		folder, ok := manage.Holder(typed.Paths[0])
		if ok {
			a.Choices[0].Title = "Allow only this file"
			s.offer(a, m, "Allow its folder", own, grants.PathFlag(folder))
		} else {
			folder = typed.Paths[0]
		}
		if all := s.folderPlugins(); len(all) > 1 && slices.Contains(all, c.Plugin) {
			s.offer(a, m, "Allow that for all file tools", all, grants.PathFlag(folder))
		}
	}
	return page{"Allow this?", "allow", a}, nil
}
