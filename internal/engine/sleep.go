package engine

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/tetratelabs/wazero/api"
)

// A subscription of poll_oneoff, and the offsets in one for a clock.
const (
	subscriptionSize = 48
	tagOffset        = 8
	clockIDOffset    = 16
	timeoutOffset    = 24
	clockFlagsOffset = 40

	tagClock     = 0
	flagAbsolute = 1

	// maxDeadlines bounds the host's work for one poll, which is refused if it has more. Real ones have one.
	maxDeadlines = 64
)

// withDeadlines returns a poll_oneoff that can also wait until a given time, as
// Python's time.sleep and C's clock_nanosleep ask it to. wazero's takes only
// durations, so it is shown one in the deadline's place.
func withDeadlines(poll, readClock api.GoModuleFunction) api.GoModuleFunc {
	return func(ctx context.Context, mod api.Module, stack []uint64) {
		le, start, size := binary.LittleEndian, uint32(stack[0]), uint64(uint32(stack[2]))*subscriptionSize
		subscriptions, _ := mod.Memory().Read(start, uint32(min(size, math.MaxUint32))) // poll reports a bad range
		deadlines := map[int]uint64{}
		for at := 0; at+subscriptionSize <= len(subscriptions) && len(deadlines) < maxDeadlines; at += subscriptionSize {
			s := subscriptions[at:]
			if s[tagOffset] != tagClock || le.Uint16(s[clockFlagsOffset:]) != flagAbsolute {
				continue
			}
			deadline := le.Uint64(s[timeoutOffset:])
			call := []uint64{uint64(le.Uint32(s[clockIDOffset:])), 0, uint64(start) + uint64(at+timeoutOffset)}
			if readClock.Call(ctx, mod, call); call[0] != 0 {
				continue // there is no such clock, so poll refuses it
			}
			now := le.Uint64(s[timeoutOffset:])
			le.PutUint64(s[timeoutOffset:], min(max(deadline, now)-now, math.MaxInt64))
			s[clockFlagsOffset], deadlines[at] = 0, deadline
		}
		poll.Call(ctx, mod, stack)
		for at, deadline := range deadlines {
			le.PutUint64(subscriptions[at+timeoutOffset:], deadline)
			subscriptions[at+clockFlagsOffset] = flagAbsolute
		}
	}
}
