package migrate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/state/pack"
)

// scriptRunners are the programs that run a file of JavaScript or TypeScript.
var scriptRunners = []string{"node", "nodejs", "bun", "deno", "tsx", "ts-node", "ts-node-esm", "vite-node"}

var (
	// A harmless option makes no difference in the sandbox. Deno's permissions give way to the grant.
	harmlessOption = lazy.Regexp(`^(-[AqT]|--(allow-[\w-]+|experimental-(strip-types|transform-types|modules|json-modules|vm-modules|detect-module|require-module|fetch)|` +
		`(no|trace)-(warnings|deprecation)|disable-warning|enable-source-maps|max[-_]old[-_]space[-_]size|unstable[\w-]*|no-(check|prompt|lock|cache)|` +
		`node-modules-dir|quiet|silent|bun|smol|esm|transpile-only|watch|hot|dns-result-order)(=.*)?|--)$`)
	typeScriptLoader = lazy.Regexp(`^(--import|--loader|--experimental-loader|--require|-r)[= ](tsx|ts-node)(/[\w/-]+)?$`)
)

// script reads what follows a runner's name. spec becomes the file, as written.
func (l launch) script(runner string, rest []string) (launch, error) {
	for len(rest) > 0 {
		switch option, _, _ := strings.Cut(rest[0], "="); {
		case harmlessOption().MatchString(rest[0]), typeScriptLoader().MatchString(rest[0]),
			rest[0] == "run" && (runner == "bun" || runner == "deno"), rest[0] == "watch" && runner == "tsx":
			rest = rest[1:]
		case len(rest) > 1 && typeScriptLoader().MatchString(rest[0]+" "+rest[1]):
			rest = rest[2:]
		case strings.HasPrefix(option, "-"):
			return l, fmt.Errorf("it gives %s the option %s, which mcprun cannot follow", runner, option)
		case runner == "deno" && strings.HasPrefix(rest[0], "npm:"):
			return l.fromRegistry("npm", strings.TrimPrefix(rest[0], "npm:"), rest[1:])
		case !jsbuild.IsScript(rest[0]) || strings.Contains(rest[0], "://") || strings.HasPrefix(rest[0], "jsr:"):
			return l, fmt.Errorf("what it gives %s to run is not a .js or .ts file on this machine", runner)
		default:
			l.registry, l.name, l.spec, l.args = "script", runner, rest[0], rest[1:]
			return l, nil
		}
	}
	return l, fmt.Errorf("its command names no file for %s", runner)
}

// moveScript keeps a server of the user's own, as npm keeps a package.
func (l launch) moveScript() (Move, error) {
	file, err := l.path(l.spec)
	if err != nil {
		return Move{}, fmt.Errorf("its script %q depends on where the host starts it", l.spec)
	}
	code, err := pack.ReadFile(file, pack.MaxSize)
	if err != nil {
		return Move{}, fmt.Errorf("its script cannot be read: %w", err)
	}
	// A built server's .env is one folder up from its main file.
	folders := []string{filepath.Dir(file), filepath.Dir(filepath.Dir(file)), l.dir, l.file.Project}
	inFolders := func(test func(dir string) bool) bool {
		return slices.ContainsFunc(folders, func(dir string) bool { return dir != "" && test(dir) })
	}
	loadsEnv := l.name == "bun" || regexp.MustCompile(`dotenv|loadEnvFile`).Match(code) || inFolders(func(dir string) bool {
		p, err := jsbuild.ReadPackage(dir)
		return err == nil && p.Dependencies["dotenv"] != ""
	})
	if loadsEnv && inFolders(func(dir string) bool { _, err := os.Stat(filepath.Join(dir, ".env")); return err == nil }) {
		return Move{}, errors.New("it has settings in a .env file, which would be lost; `mcprun install FILE` takes them as --env and --secret")
	}
	m, err := l.keepServer(file)
	m.Package = filepath.Base(file)
	m.addNote("runs from a copy, which `mcprun update` renews")
	return m, err
}
