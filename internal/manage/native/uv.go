package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/state/pack"
)

// FindUV returns the path of uv.
func FindUV() (string, error) {
	path, err := exec.LookPath("uv")
	if err != nil {
		return "", errors.New("uv is not on PATH: install it (https://docs.astral.sh/uv/), since it is needed to fetch Python packages, though not to run them")
	}
	return filepath.EvalSymlinks(path)
}

// Wants says which packages a virtual environment is to have.
type Wants struct {
	// Requirements name packages of an index, and Constraints narrow the versions of any.
	Requirements, Constraints []string
	// Python is a version or a range, if one is asked for.
	Python string
	// AsOf, unless zero, leaves out the versions published since.
	AsOf time.Time
}

// A requirement has a name, and then no address or path: fetching those can run their code.
var requirement = lazy.Regexp(`^([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?) *(\[[\w., -]*\])? *(\(?[<>=!~][\w.*+!<>=~, -]*\)?)? *(;[\w .<>=!~'"(),-]*)?$`)

var archive = lazy.Regexp(`(?i)\.(whl|zip|tar|tgz|gz|bz2|xz|zst|lz|lzma|tbz|txz|tlz)$`)

// CheckRequirement returns the name of the package that text asks for.
func CheckRequirement(text string) (string, error) {
	match := requirement().FindStringSubmatch(text)
	if match == nil || archive().MatchString(match[1]) {
		return "", fmt.Errorf("%.80q is not a package on PyPI: write NAME or NAME==VERSION, and no address, folder or file", text)
	}
	return normalName(match[1]), nil
}

func normalName(name string) string {
	return regexp.MustCompile(`[-_.]+`).ReplaceAllString(strings.ToLower(name), "-")
}

// An environment is a virtual one in the making, at the top of a draft.
type environment struct {
	*Builder
	Wants
	uv, draft string
	python    *python
	// lock has every package's version and hashes.
	lock string
	// built is set if a package had no wheel, so that all was installed in the sandbox.
	built bool
}

func (e *environment) scratch(name string) string { return filepath.Join(filepath.Dir(e.draft), name) }

// run runs uv with the user's own settings, and none of a project's.
func (e *environment) run(ctx context.Context, args ...string) (string, error) {
	return output(ctx, filepath.Dir(e.draft), e.uv, append([]string{"--color=never", "--no-progress"}, args...)...)
}

// newEnvironment chooses an interpreter and every package's version.
func (b *Builder) newEnvironment(ctx context.Context, w Wants) (e *environment, err error) {
	e = &environment{Builder: b, Wants: w}
	for _, text := range slices.Concat(w.Requirements, w.Constraints) {
		if _, err := CheckRequirement(text); err != nil {
			return nil, err
		}
	}
	// uv would take any other word for a program, and run it.
	if !regexp.MustCompile(`^(c?python|pypy)?[@-]?[\d.*<>=!~, ]*((a|b|rc)\d+|t)?$`).MatchString(w.Python) || w.Python != "" && !strings.Contains(w.Python, "3") {
		return nil, fmt.Errorf("%.40q is not a version of Python, such as 3.12", w.Python)
	}
	if e.uv, err = FindUV(); err != nil {
		return nil, err
	}
	if e.draft, err = b.Drafts.New(); err != nil {
		return nil, err
	}
	for name, lines := range map[string][]string{"wanted.in": w.Requirements, "constraints.txt": w.Constraints} {
		if err := os.WriteFile(e.scratch(name), []byte(strings.Join(lines, "\n")), 0o600); err != nil {
			return nil, err
		}
	}
	defer b.Working("Resolving its packages")()
	err = e.resolveWheels(ctx, w.Python)
	if newer := neededPython(err); newer != "" && w.Python == "" {
		err = e.resolveWheels(ctx, ">="+newer)
	}
	if err != nil && !e.AsOf.IsZero() { // an index may not say when; the digest then decides alone
		e.AsOf = time.Time{}
		err = e.resolveWheels(ctx, w.Python)
	}
	if failed, ok := errors.AsType[*toolError](err); ok && strings.Contains(failed.said, "--no-build") {
		err = e.build(ctx)
	}
	return e, err
}

// neededPython returns the lowest version that uv's complaint names, or "".
func neededPython(err error) (lowest string) {
	if failed, ok := errors.AsType[*toolError](err); ok {
		for _, match := range regexp.MustCompile(`does\s+not\s+satisfy\s+Python>=(3\.\d+)`).FindAllStringSubmatch(failed.said, -1) {
			if lowest == "" || semver.Compare("v"+match[1], "v"+lowest) < 0 {
				lowest = match[1]
			}
		}
	}
	return lowest
}

var (
	compileArgs = []string{"pip", "compile", "--quiet", "--generate-hashes", "--no-header", "--no-annotate", "--constraints=constraints.txt", "wanted.in"}
	installArgs = []string{"pip", "install", "--quiet", "--require-hashes", "--no-deps", "--link-mode=copy", "--no-compile-bytecode", "--requirements=lock.txt"}
)

func (e *environment) resolveWheels(ctx context.Context, version string) (err error) {
	if err := os.RemoveAll(e.draft); err != nil {
		return err
	}
	args := []string{"venv", "--quiet", "--relocatable", "--no-project", e.draft}
	if version != "" {
		args = append(args, "--python="+version)
	}
	if _, err := e.run(ctx, args...); err != nil {
		return fmt.Errorf("there is no Python %s to run it with: %w", cmp.Or(version, "3"), err)
	}
	base, err := venvHome(e.draft)
	if err != nil {
		return err
	}
	if e.python, err = askPython(ctx, filepath.Dir(e.draft), base); err != nil {
		return err
	}
	if err := e.python.adopt(e.draft, false); err != nil {
		return err
	}
	args = append(compileArgs, "--no-build", "--python="+e.draft, "--output-file=resolved.txt", "--upgrade")
	if !e.AsOf.IsZero() {
		args = append(args, "--exclude-newer="+e.AsOf.Format(time.RFC3339))
	}
	if _, err = e.run(ctx, args...); err != nil {
		return err
	}
	return e.readLock(e.scratch("resolved.txt"))
}

// readLock keeps the pins of uv's output, and not the user's indexes, which their settings may add.
func (e *environment) readLock(file string) error {
	const maxLock = 16 << 20
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return errors.New("uv wrote no list of packages")
	}
	text, err := pack.ReadFile(file, maxLock)
	e.lock = "# Python " + e.python.Version + "\n"
	for line := range strings.Lines(strings.ReplaceAll(string(text), "\r\n", "\n")) {
		if !strings.HasPrefix(line, "-") && line != "\n" {
			e.lock += line
		}
	}
	return err
}

// pins returns each package's version, by its name.
func (e *environment) pins() map[string]string {
	pins := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^([\w.-]+)(?:\[.*\])?==([\w.!+-]+)`).FindAllStringSubmatch(e.lock, -1) {
		pins[normalName(match[1])] = match[2]
	}
	return pins
}

// A Locked is the files that a lock allows for one package, and the indexes that may list them.
type Locked struct {
	Name            string
	Hashes, Indexes []string
}

func (e *environment) locked(ctx context.Context, name string) Locked {
	l := Locked{Name: name}
	for line := range strings.Lines(strings.ReplaceAll(e.lock, "\\\n", "")) {
		if match := regexp.MustCompile(`^[\w.-]+`).FindString(line); normalName(match) == name {
			for _, sum := range regexp.MustCompile(`--hash=sha256:(\w+)`).FindAllStringSubmatch(line, -1) {
				l.Hashes = append(l.Hashes, sum[1])
			}
		}
	}
	options, _, _, _ := e.indexes(ctx) // with none, no provenance is found
	for _, option := range options {
		if flag, address, _ := strings.Cut(option, "="); flag != "--find-links" {
			l.Indexes = append(l.Indexes, address)
		}
	}
	return l
}

// install unpacks the wheels, which runs nothing of theirs. uv's own compiling would: it reads their .pth files.
func (e *environment) install(ctx context.Context) error {
	if e.built || len(e.pins()) == 0 {
		return nil
	}
	defer e.Working("Fetching its packages")()
	if err := os.WriteFile(e.scratch("lock.txt"), []byte(e.lock), 0o600); err != nil {
		return err
	}
	_, err := e.run(ctx, append(installArgs, "--no-build", "--python="+e.draft)...)
	return err
}

// build resolves and installs in the sandbox, since even asking a source distribution
// what it needs runs its code. It can read from the user's indexes, without their passwords.
func (e *environment) build(ctx context.Context) error {
	defer e.Working("Building its packages in the sandbox")()
	if Available(false) != nil {
		return errors.New("one of its packages has no wheel, and this system has no sandbox to build it in. To let uv build it with all of your rights, install: exec:uvx --unconfined -- PACKAGE")
	}
	p, home := e.python.process(), e.scratch("job")
	show(&p, append(ownLibraries(e.uv), e.uv, filepath.Join(e.python.Prefix, "include"))...)
	options, rules, folders, err := e.indexes(ctx)
	if err != nil {
		return err
	}
	show(&p, folders...)
	if err := os.Mkdir(home, 0o700); err != nil {
		return err
	}
	for _, name := range []string{"app", "wanted.in", "constraints.txt"} {
		if err := os.Rename(e.scratch(name), filepath.Join(home, name)); err != nil {
			return err
		}
	}
	p.Env["UV_CACHE_DIR"], p.Env["UV_PYTHON"] = jobHome+"/cache", jobHome+"/app"
	p.Command = slices.Concat([]string{e.uv}, compileArgs, options, []string{"--output-file=lock.txt"})
	if err = e.job(ctx, p, home, rules); err == nil {
		err = e.readLock(filepath.Join(home, "lock.txt"))
	}
	if p.Command = slices.Concat([]string{e.uv}, installArgs, options); err == nil {
		err = e.job(ctx, p, home, rules)
	}
	if err != nil {
		return fmt.Errorf("one of its packages has no wheel, and could not be built in the sandbox: %w", err)
	}
	if info, err := os.Lstat(filepath.Join(home, "app")); err != nil || !info.IsDir() {
		return errors.New("the build of one of its packages removed the environment")
	}
	e.built = true
	return os.Rename(filepath.Join(home, "app"), e.draft)
}

// indexes returns the user's indexes as options of uv, and the rules and folders that reach them.
func (e *environment) indexes(ctx context.Context) (options, rules, folders []string, _ error) {
	if err := os.WriteFile(e.scratch("none.in"), nil, 0o600); err != nil {
		return nil, nil, nil, err
	}
	listed, err := e.run(ctx, "pip", "compile", "--no-header", "--emit-index-url", "--emit-find-links", "--python="+e.draft, "none.in")
	for _, match := range regexp.MustCompile(`(?m)^(--(?:index-url|extra-index-url|find-links)) (.+)$`).FindAllStringSubmatch(listed, -1) {
		u, err := url.Parse(match[2])
		if err != nil {
			continue
		}
		u.User = nil
		switch options = append(options, match[1]+"="+u.String()); u.Host {
		case "":
			folders = append(folders, u.Path)
		case "pypi.org":
			rules = append(rules, "GET https://pypi.org", "GET https://files.pythonhosted.org")
		default:
			rules = append(rules, "GET "+u.Scheme+"://"+u.Host)
		}
	}
	return options, lists.Union(rules, e.HTTP), folders, err
}
