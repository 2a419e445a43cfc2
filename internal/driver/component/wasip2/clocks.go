package wasip2

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"time"
)

const (
	// clockStart is where an instance's monotonic clock begins. A guest that was
	// initialised as it was built remembers a reading from then, which must be earlier.
	clockStart = uint64(24 * time.Hour)
	// maxRandom is far more than any key, and takes tens of milliseconds.
	maxRandom = 16 << 20
)

func (s *State) monotonic() uint64 { return clockStart + uint64(time.Since(s.started)) }

// duration reads nanoseconds. Past a century, all are alike.
func duration(ns uint64) time.Duration { return time.Duration(min(ns, math.MaxInt64/3)) }

func datetime(ns int64) value {
	ns = max(ns, 0)
	return []value{uint64(ns / 1e9), uint32(ns % 1e9)}
}

func randomBytes(s *State, args []value) value {
	size := args[0].(uint64)
	if size > maxRandom {
		panic(fmt.Errorf("it asked for more than %d MiB of random bytes at once", maxRandom>>20))
	}
	data := make([]byte, size)
	_, _ = io.ReadFull(s.Random(), data) // crypto/rand never fails
	return data
}

func randomNumber(s *State, _ []value) value {
	return binary.LittleEndian.Uint64(randomBytes(s, []value{uint64(8)}).([]byte))
}

func clockInterfaces() map[string]funcs {
	const resolution = 1000 // nanoseconds, which every system has
	return map[string]funcs{
		"wasi:clocks/monotonic-clock@0.2": {
			"now":        func(s *State, _ []value) value { return s.monotonic() },
			"resolution": func(*State, []value) value { return uint64(resolution) },
			"subscribe-duration": func(_ *State, args []value) value {
				return subscription{timer(time.Now().Add(duration(args[0].(uint64))))}
			},
			"subscribe-instant": func(s *State, args []value) value {
				return subscription{timer(s.started.Add(duration(max(args[0].(uint64), clockStart) - clockStart)))}
			},
		},
		"wasi:clocks/wall-clock@0.2": {
			"now":        func(*State, []value) value { return datetime(time.Now().UnixNano()) },
			"resolution": func(*State, []value) value { return datetime(resolution) },
		},
		// Where the user lives is for a grant of TZ to tell.
		"wasi:clocks/timezone@0.2": {
			"display":    func(*State, []value) value { return []value{int32(0), "UTC", false} },
			"utc-offset": func(*State, []value) value { return int32(0) },
		},
		"wasi:random/random@0.2":   {"get-random-bytes": randomBytes, "get-random-u64": randomNumber},
		"wasi:random/insecure@0.2": {"get-insecure-random-bytes": randomBytes, "get-insecure-random-u64": randomNumber},
		"wasi:random/insecure-seed@0.2": {"insecure-seed": func(s *State, _ []value) value {
			return []value{randomNumber(s, nil), randomNumber(s, nil)}
		}},
	}
}
