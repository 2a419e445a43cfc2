package native

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/manifest"
)

// nodeProcess returns how to run the Node behind a name or a version manager's shim.
func nodeProcess(ctx context.Context, dir, program string) (manifest.Process, error) {
	p := newProcess()
	if _, err := exec.LookPath(program); err != nil {
		return p, errors.New("node is not on PATH: install Node.js")
	}
	node, err := output(ctx, dir, program, "-p", "process.execPath")
	p.Command, p.Env["PATH"] = []string{node}, filepath.Dir(node)+":"+systemPath
	show(&p, append(ownLibraries(node), node)...)
	return p, err
}

// NPM prepares a package that has been fetched, to run on the user's Node.
func (b *Builder) NPM(ctx context.Context, f *jsbuild.Fetched) (*Server, error) {
	draft, err := b.Drafts.New()
	if err != nil {
		return nil, err
	}
	p, err := nodeProcess(ctx, filepath.Dir(draft), "node")
	if err != nil {
		return nil, err
	}
	s := &Server{About: *f.Package}
	locked, err := readNPMLock(f.Root)
	if err != nil {
		return nil, err
	}
	var scripted []string
	for _, place := range lists.Keys(locked) {
		pkg, name := locked[place], place[strings.LastIndex(place, "node_modules/")+len("node_modules/"):]
		s.Lock += fmt.Sprintln(place, pkg.Version, pkg.Integrity)
		s.Browser = s.Browser || IsBrowser(name)
		if pkg.HasInstallScript && exists(f.Root, place) && !IsBrowser(name) { // whose script fetches a browser
			scripted = append(scripted, name)
		}
	}
	if err := (&copier{draft: draft}).tree(ctx, filepath.Join(f.Root, "node_modules"), "node_modules", true); err != nil {
		return nil, err
	}
	s.Notes = append(s.Notes, fmt.Sprintf("it runs on your Node, with %s pinned by version and hash.", term.Count(len(locked), "package")))
	if len(scripted) > 0 {
		note := "the install scripts of " + strings.Join(scripted, ", ") + " were run in the sandbox."
		if err := b.runScripts(ctx, p, draft, scripted); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil { // many only print a message, or build what is optional
			note = fmt.Sprintf("the install scripts of %s failed in the sandbox, so it may lack a part: %v", strings.Join(scripted, ", "), err)
		}
		s.Notes = append(s.Notes, note)
	}
	if s.Browser {
		b.showBrowsers(&p)
	}
	inner, _ := filepath.Rel(f.Root, filepath.Join(f.Dir, f.Entry))
	if start := head(filepath.Join(draft, inner)); start == "" {
		return nil, fmt.Errorf("its program %.80q is not in the package. %s", f.Entry, s.Notes[len(s.Notes)-1])
	} else if strings.Contains(start, "\x00") || strings.HasPrefix(start, "#!") && !strings.Contains(strings.SplitN(start, "\n", 2)[0], "node") {
		p.Command = nil
		if err := makeRunnable(draft, inner); err != nil {
			return nil, err
		}
	}
	p.Command = append(p.Command, path.Join(app, filepath.ToSlash(inner)))
	code, readme := readSource(f.Dir)
	s.Survey = jsbuild.SurveyText(code, readme, f.Package.Name)
	return s, b.seal(s, draft, p)
}

func makeRunnable(draft, file string) error {
	root, err := os.OpenRoot(draft)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.Chmod(file, 0o700)
}

type lockedPackage struct {
	Version, Integrity string
	HasInstallScript   bool
}

func readNPMLock(dir string) (map[string]lockedPackage, error) {
	var lock struct{ Packages map[string]lockedPackage }
	data, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	if err == nil {
		err = json.Unmarshal(data, &lock)
	}
	for place := range lock.Packages {
		if !strings.HasPrefix(place, "node_modules/") {
			delete(lock.Packages, place)
		}
	}
	return lock.Packages, err
}

// runScripts runs packages' install scripts in the sandbox, with Node's headers,
// and no site but those that the user gave the server.
func (b *Builder) runScripts(ctx context.Context, node manifest.Process, draft string, packages []string) error {
	defer b.Working("Running its install scripts in the sandbox")()
	prefix := filepath.Dir(filepath.Dir(node.Command[0]))
	places := []string{filepath.Join(prefix, "lib", "node_modules", "npm"), "/usr/share/nodejs/npm"}
	npm := places[max(0, slices.IndexFunc(places, func(dir string) bool { return exists(dir) }))]
	p := newProcess()
	show(&p, append(lists.Keys(node.Mounts), npm, filepath.Join(prefix, "include", "node"))...)
	p.Env = map[string]string{"PATH": node.Env["PATH"], "HOME": "/tmp", "npm_config_nodedir": prefix}
	p.Command = append([]string{node.Command[0], filepath.Join(npm, "bin", "npm-cli.js"), "rebuild", "--no-update-notifier", "--"}, packages...)
	return b.job(ctx, p, draft, b.HTTP)
}

// IsBrowser reports whether a package's name says that it drives a browser.
func IsBrowser(name string) bool {
	return regexp.MustCompile(`playwright|puppeteer|chrome-devtools`).MatchString(name)
}

// showBrowsers lets p run the browsers that Playwright and Puppeteer have downloaded.
// Profiles, with the user's cookies, lie beside those, and so each is named alone.
func (b *Builder) showBrowsers(p *manifest.Process) {
	if b.Unconfined {
		return
	}
	const guest = "/.mcprun/tmp/browsers"
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	isBrowser := regexp.MustCompile(`^((chromium|chromium_headless_shell|firefox|webkit|ffmpeg)-\d+|chrome|chrome-headless-shell|firefox)$`).MatchString
	for variable, usual := range map[string]string{
		"PLAYWRIGHT_BROWSERS_PATH": filepath.Join(cache, "ms-playwright"), "PUPPETEER_CACHE_DIR": filepath.Join(home, ".cache", "puppeteer"),
	} {
		dir := cmp.Or(os.Getenv(variable), usual)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if isBrowser(entry.Name()) && entry.IsDir() && filepath.IsAbs(dir) {
				p.Env[variable], p.Mounts[guest+"/"+entry.Name()] = guest, filepath.Join(dir, entry.Name())
			}
		}
	}
	// A browser's own sandbox needs namespaces, which nothing in mcprun's may make.
	p.Env["PLAYWRIGHT_MCP_SANDBOX"], p.Env["PUPPETEER_DANGEROUS_NO_SANDBOX"] = "false", "true"
}
