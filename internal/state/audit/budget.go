package audit

import (
	"encoding/json"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A plugin chooses the names in its entries. It may spend namesBurst bytes on
	// them at once, which is over a thousand searches' lists of files, and
	// namesPerSecond after that.
	namesBurst     = 8 << 20
	namesPerSecond = 2 << 10
	// shortName keeps an entry that is past the budget under a kilobyte.
	shortName = 120
)

// A Budget counts what each plugin adds to the log. The zero value is ready,
// and safe for concurrent use.
type Budget struct{ plugins sync.Map }

// Fit cuts an entry down to its first file, host and denial if its plugin has
// used up its bytes. No entry is ever dropped.
func (b *Budget) Fit(e *Entry) {
	limiter, ok := b.plugins.Load(e.Plugin)
	if !ok {
		limiter, _ = b.plugins.LoadOrStore(e.Plugin, rate.NewLimiter(namesPerSecond, namesBurst))
	}
	if limiter.(*rate.Limiter).AllowN(time.Now(), encodedSize([]any{e.Files, e.Hosts, e.Denials})) {
		return
	}
	e.Files, e.Hosts = first(e, e.Files, clip), first(e, e.Hosts, clip)
	e.Denials = first(e, e.Denials, func(d Denial) Denial {
		return Denial{Action: d.Action, Resource: clip(d.Resource), Reason: clip(d.Reason)}
	})
}

func first[T any](e *Entry, list []T, shorten func(T) T) []T {
	if len(list) == 0 {
		return nil
	}
	e.Omitted += len(list) - 1
	return []T{shorten(list[0])}
}

// clip goes by the encoded size, since a control character takes six bytes.
func clip(name string) string {
	short := name
	for keep := shortName; encodedSize(short) > shortName; keep = keep * 3 / 4 {
		short = strings.ToValidUTF8(name[:min(keep, len(name))], "") + "…"
	}
	return short
}

func encodedSize(v any) int {
	data, _ := json.Marshal(v) // Strings always encode.
	return len(data)
}
