package author

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/author/pybuild"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/manifest"
)

func init() {
	Register("python", &Language{
		Markers: []string{pybuild.ProjectFile, "*.py"}, Templates: templates, SDK: "python",
		Source: "server.py", UnitTest: "uv run pytest", Ignore: []string{"__pycache__/", "/.venv/"},
		Setup: []string{"pipx install uv"}, Interpreted: true, Compile: compilePython,
		Generated: func(*manifest.Manifest) []string { return []string{"uv.lock"} },
	})
}

func compilePython(ctx context.Context, job *Job) error {
	if job.Manifest.ABI != manifest.ABIComponent {
		return fmt.Errorf(`%s: Python needs abi = "component", not %q`, manifest.FileName, job.Manifest.ABI)
	}
	build, err := pythonBuild(job)
	if err != nil {
		return err
	}
	component, err := build.Run(ctx)
	if err != nil {
		return err
	}
	return os.WriteFile(job.Output, component, 0o600)
}

// pythonBuild takes the folder's copy of the SDK, or else this binary's.
func pythonBuild(job *Job) (b *pybuild.Build, err error) {
	m := job.Manifest
	b = &pybuild.Build{Dir: job.Dir, Entry: m.Build.Entry, Skip: []string{SDKFolder, m.Assets, m.Module}, CacheDir: job.CacheDir, Log: job.Log}
	if exists(job.Dir, SDKFolder, "mcprun") {
		b.SDK = os.DirFS(filepath.Join(job.Dir, SDKFolder))
	} else if b.SDK, err = fs.Sub(job.SDK, "python"); err != nil {
		return nil, err
	}
	b.World, err = fs.ReadFile(job.SDK, "wit/plugin.wit")
	return b, err
}

// isPythonServer leaves to JavaScript a project that merely has a Python script.
func isPythonServer(dir, entry string) bool {
	if entry != "" {
		return filepath.Ext(entry) == ".py"
	}
	return !exists(dir, jsbuild.PackageFile) && len(matching(dir, pybuild.ProjectFile, "*.py", "src/*.py", "src/*/*.py")) > 0
}

// describePythonServer fails, with the other route, for a server that cannot be WebAssembly.
func describePythonServer(ctx context.Context, job *Job) (changes []string, err error) {
	build, err := pythonBuild(job)
	if err != nil {
		return nil, err
	}
	survey, err := build.Survey(ctx)
	if err != nil {
		return nil, err
	}
	if survey.Obstacles != nil {
		return nil, fmt.Errorf("this Python server cannot be built as WebAssembly:\n  - %s\n"+
			"It needs no %s to run unchanged as a native process, in mcprun's jail:\n\n  %s",
			strings.Join(survey.Obstacles, "\n  - "), manifest.FileName, term.Command(survey.Native...))
	}
	m := job.Manifest
	(&jsbuild.Package{Name: cmp.Or(survey.Name, m.Name), Version: survey.Version, Description: survey.Description}).Describe(m)
	m.ABI, m.Build = manifest.ABIComponent, manifest.Build{Lang: "python", Entry: survey.Entry}
	mentions := jsbuild.SurveyText(survey.Code, nil, m.Name)
	mentions.Files, mentions.Network = survey.Files, survey.Network
	mentions.Variables, mentions.Origins = slices.Sorted(maps.Keys(survey.Variables)), append(mentions.Origins, survey.Wildcards...)
	declare(m, &mentions)
	for name, required := range survey.Variables {
		if secret, isSecret := m.Secrets[name]; isSecret {
			secret.Optional = !required
			m.Secrets[name] = secret
		} else if setting := m.Config[name]; required {
			setting.Optional = false
			m.Config[name] = setting
		}
	}
	if survey.Network && len(m.Capabilities.HTTP) == 0 {
		survey.Changes = append(survey.Changes, manifest.FileName+": it seems to make requests, but names no host: list them as http under [capabilities]")
	}
	if survey.Changes == nil {
		return nil, nil
	}
	return append(survey.Changes, "or leave it as it is, and run it as a native process: "+term.Command(survey.Native...)), nil
}
