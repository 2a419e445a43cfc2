package main

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

//go:embed testdata/metering/main.go
var meteringGuest []byte

const meteringRounds = 21

func init() { suites["metering"] = benchMetering }

func benchMetering(b *bench) {
	ratios, err := measureMetering(context.Background())
	b.check(err)
	product := 1.0
	for _, work := range slices.Sorted(maps.Keys(ratios)) {
		b.row("metered against unmetered: "+work, nil, nil, ratios[work], noTarget)
		product *= ratios[work]
	}
	b.row("geometric mean", nil, nil, math.Pow(product, 1/float64(len(ratios))), 1.3)
}

// measureMetering returns, for each kind of work, the time that a Go guest takes
// after admission over the time that it takes as built. Each is the median of
// rounds that run the two in turn.
func measureMetering(ctx context.Context) (ratios map[string]float64, err error) {
	plain, err := buildMeteringGuest(ctx)
	if err != nil {
		return nil, err
	}
	admitted, err := admit.Admit(plain)
	if err != nil {
		return nil, err
	}
	r, err := newMeteringRuntime(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close(ctx)
	var guests [2]api.Module
	for i, wasm := range [][]byte{plain, admitted.Wasm} {
		config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize")
		if guests[i], err = r.InstantiateWithConfig(ctx, wasm, config); err != nil {
			return nil, err
		}
	}
	ratios = map[string]float64{}
	for _, work := range []string{"hash", "regex", "count", "json"} {
		if ratios[work], err = meteringRatio(ctx, guests, work); err != nil {
			return nil, fmt.Errorf("%s: %w", work, err)
		}
	}
	return ratios, nil
}

func meteringRatio(ctx context.Context, guests [2]api.Module, work string) (float64, error) {
	var ratios []float64
	for range meteringRounds {
		var took [2]time.Duration
		var answers [2]uint32
		for i, guest := range guests {
			start := time.Now()
			results, err := guest.ExportedFunction(work).Call(ctx)
			if err != nil {
				return 0, err
			}
			took[i], answers[i] = time.Since(start), api.DecodeU32(results[0])
		}
		if answers[0] != answers[1] {
			return 0, fmt.Errorf("the metered guest answers %d, and the plain one %d", answers[1], answers[0])
		}
		ratios = append(ratios, float64(took[1])/float64(took[0]))
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/2], nil
}

func newMeteringRuntime(ctx context.Context) (wazero.Runtime, error) {
	r := wazero.NewRuntime(ctx)
	wasi_snapshot_preview1.MustInstantiate(ctx, r)
	tick := api.GoFunc(func(ctx context.Context, stack []uint64) {
		err := ctx.Err()
		if err == nil {
			stack[0], err = admit.Tick(stack[0])
		}
		if err != nil {
			panic(err)
		}
	})
	i64 := []api.ValueType{api.ValueTypeI64}
	_, err := r.NewHostModuleBuilder(admit.MeterModule).
		NewFunctionBuilder().WithGoFunction(tick, i64, i64).Export(admit.MeterFunc).Instantiate(ctx)
	return r, err
}

func buildMeteringGuest(ctx context.Context) ([]byte, error) {
	dir, err := os.MkdirTemp("", "mcprun-metering-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "main.go"), meteringGuest, 0o600); err != nil {
		return nil, err
	}
	build := exec.CommandContext(ctx, "go", "build", "-buildmode=c-shared", "-o", "guest.wasm", "main.go")
	build.Dir, build.Env = dir, append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the guest: %w: %s", err, out)
	}
	return os.ReadFile(filepath.Join(dir, "guest.wasm"))
}
