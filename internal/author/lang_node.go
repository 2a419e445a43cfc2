package author

import (
	"context"
	"fmt"
	"os"

	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/manifest"
)

func init() {
	for name, markers := range map[string][]string{
		"ts": {"tsconfig.json", "*.ts", "src/*.ts"},
		"js": {jsbuild.PackageFile, "*.js", "*.mjs", "*.cjs", "src/*.js"},
	} {
		Register(name, &Language{
			Markers: markers, Templates: templates, Source: "src/index." + name, Ignore: []string{"node_modules/"},
			Generated: func(*manifest.Manifest) []string { return []string{"package-lock.json"} },
			Compile:   compileJS,
		})
	}
}

func compileJS(ctx context.Context, job *Job) error {
	if !job.Manifest.ABI.Traits().Script {
		return fmt.Errorf(`%s: JavaScript needs abi = "quickjs", not %q`, manifest.FileName, job.Manifest.ABI)
	}
	server, err := nodeServer(ctx, job.Dir, job.Manifest.Build.Entry)
	if err != nil {
		return err
	}
	built, err := jsbuild.Build(ctx, server, job.CacheDir)
	if err != nil {
		return err
	}
	for _, sentence := range built.Unavailable {
		fmt.Fprintf(job.Log, "warning: the server will throw if it uses %s\n", sentence)
	}
	for _, file := range built.LeftOut {
		fmt.Fprintf(job.Log, "warning: left out %s\n", file)
	}
	return os.WriteFile(job.Output, built.Module, 0o600)
}

// nodeServer returns the server in dir, with its dependencies in place.
func nodeServer(ctx context.Context, dir, entry string) (server jsbuild.Server, err error) {
	if entry == "" {
		if entry, err = jsbuild.FindEntry(dir); err != nil {
			return server, err
		}
	}
	return jsbuild.Server{Dir: dir, Entry: entry}, jsbuild.InstallMissing(ctx, dir)
}
