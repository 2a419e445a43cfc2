package server

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// headroom is how much garbage may gather before the collector runs. A server's own
	// heap is so small that it would else run after every hundred calls.
	headroom = 12 << 20
	// A server is at rest when it allocates under restless bytes in a restTime.
	restTime = 150 * time.Millisecond
	restless = 32 << 10
	// worthFreeing is the least garbage for which a server at rest runs the collector.
	worthFreeing = 1 << 20
)

// PaceCollector lets garbage gather while the process starts and while calls come, and
// returns it to the system when they stop, as Go would only do minutes later. It lasts until ctx ends.
func PaceCollector(ctx context.Context) {
	go freeAtRest(ctx, make([]byte, headroom)) // never touched, so it takes no memory
}

func freeAtRest(ctx context.Context, ballast []byte) {
	defer runtime.KeepAlive(ballast)
	ticker := time.NewTicker(restTime)
	defer ticker.Stop()
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	for before, freed := uint64(headroom), uint64(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		metrics.Read(sample)
		allocated := sample[0].Value.Uint64()
		if allocated-before < restless && allocated-freed > worthFreeing {
			runtime.GC() // what a sync.Pool holds outlives one collection
			debug.FreeOSMemory()
			freed = allocated
		}
		before = allocated
	}
}
