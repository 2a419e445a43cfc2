//go:build unix

package files_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/mcprun/mcprun/internal/testkit"
)

const ordinaryWork = `mkdirall a/b/c
mkdir a
write a/f 0123456789
open a/f +
get
seek -3 2
get
putat XY 1
getat 0
put tail
seek -99 1
resize 12
size
sync
flags 1
seek 0 0
put !
flags 0
seek 0 0
put ?
close
open a/f wa
put more
get
close
open a/f
put no
close
read a/f
open a/f wcx
open a/f d
open a w
read a
read a/f/
read a/f/x
write missing/f x
symlink f a/l
symlink ../../f a/b/c/up
symlink b a/dir
symlink gone a/dangling
symlink loop a/loop
symlink /etc a/abs
read a/l
read a/dir/c/up
readlink a/dir/c/up
readlink a/f
lstat a/l
lstat a/dir/
open a/l n
read a/loop
stat a/dangling
write a/dangling made
read a/gone
link a/f a/hard
link a/f a/hard
write a/hard shared
read a/f
touch a/l 1234567890123456
mtime a/f
touch a/b 1000000
mtime a/b
rename a/hard a/b/moved
rename a/gone a/f
rename a/b a/e
rename a/e a/e/c/inside
rename a/f a/e
rename a/e a/f
rename nothing a/x
rmdir a
rmdir a/f
unlink a/e
unlink a/l
truncate a/f 2
read a/f
list a
list a/f
open a d
names
seek 0 0
names
sync
close
open a/f +
unlink a/f
put unlinked
getat 0
close
removeall a
list .`

// plainWazero runs the guest on a folder, with nothing of mcprun.
func plainWazero(t *testing.T, dir, script string) string {
	cache, err := wazero.NewCompilationCacheWithDir(testkit.CompileCache() + "-plain")
	must(t, err)
	r := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfig().WithCompilationCache(cache))
	defer r.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), r)
	code, err := r.CompileModule(t.Context(), testkit.GuestModule(t, "fileops"))
	must(t, err)
	unused := r.NewHostModuleBuilder("mcprun:v1")
	for _, f := range code.ImportedFunctions() {
		if module, name, _ := f.Import(); module == "mcprun:v1" {
			unused.NewFunctionBuilder().WithGoFunction(api.GoFunc(nil), f.ParamTypes(), f.ResultTypes()).Export(name)
		}
	}
	_, err = unused.Instantiate(t.Context())
	must(t, err)
	var out strings.Builder
	_, err = r.InstantiateModule(t.Context(), code,
		wazero.NewModuleConfig().WithArgs("fileops").WithStdin(strings.NewReader(script)).WithStdout(&out).WithFSConfig(wazero.NewFSConfig().WithDirMount(dir, "/")))
	must(t, err)
	return out.String()
}

// randomWork mixes operations on a few names, with links that stay in their folder.
func randomWork(r *rand.Rand, steps int) (script []string) {
	name := func() string {
		return []string{"a", "b", "c", "a/a", "a/b", "b/a", "a/a/a"}[r.IntN(7)]
	}
	for range steps {
		switch op := []string{"mkdir", "write", "read", "list", "stat", "lstat", "unlink", "rmdir", "rename", "symlink", "readlink", "truncate"}[r.IntN(12)]; op {
		case "rename", "symlink":
			if from, to := name(), name(); from != to { // wazero lets a missing file be renamed to itself
				script = append(script, op+" "+from+" "+to)
			}
		default:
			script = append(script, fmt.Sprint(op, " ", name(), " ", r.IntN(9)))
		}
	}
	return script
}

func TestOrdinaryProgramsWorkAsOnPlainWazero(t *testing.T) {
	t.Parallel()
	steps := strings.Split(ordinaryWork, "\n")
	exact := len(steps)
	steps = append(steps, "mkdir many")
	for i := range 400 { // more names than one fd_readdir returns
		steps = append(steps, fmt.Sprintf("write many/a-name-of-some-length-%d x", i))
	}
	steps = append(append(steps, "list many", "removeall many"), randomWork(rand.New(rand.NewPCG(7, 8)), 3000)...)
	script := strings.ReplaceAll(strings.Join(steps, "\n"), " ", "\t")

	h := testkit.NewHome(t)
	h.Install("fileops", "--write", h.Work+"::/")
	got := strings.Split(h.Connect(testkit.ClientOptions{}, "--max-output", "0").MustCall("fileops_write", map[string]any{"script": script}), "\n")
	want := strings.Split(plainWazero(t, t.TempDir(), script), "\n")
	for i := range steps {
		// Where a step has two faults, either may be the one that is reported.
		bothFail := i >= exact && !strings.Contains(got[i]+want[i], " => ok ")
		if got[i] != want[i] && !bothFail {
			t.Errorf("step %d\n got %.300s\nwant %.300s", i, got[i], want[i])
			if i >= exact {
				return // the folders differ from here on
			}
		}
	}
}
