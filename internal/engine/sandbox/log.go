package sandbox

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxLogBytes is what one plugin may log in a logPeriod: plenty for
	// debugging, and no threat to the disk that a host keeps its logs on.
	maxLogBytes = 256 << 10
	logPeriod   = 10 * time.Second
	// logLineCost is charged for a line besides its text, as the log adds to it.
	logLineCost = 32
	// maxLogWait is how long a guest waits for a log that nobody reads.
	maxLogWait = 250 * time.Millisecond
)

// A logBudget counts what a plugin has logged in the current period.
type logBudget struct {
	mu    sync.Mutex
	since time.Time
	used  int
}

// spend counts n bytes, and returns the count before and after.
func (b *logBudget) spend(n int) (before, after int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Since(b.since) > logPeriod {
		b.since, b.used = time.Now(), 0
	}
	if before = b.used; before <= maxLogBytes {
		b.used += n
	}
	return before, b.used
}

// logging reports whether a line from the guest would be logged now.
func (s *Sandbox) logging() bool {
	used, _ := s.logged.spend(0)
	return s.Sink != nil && used <= maxLogBytes
}

// Log records a line of the guest's, within the plugin's budget.
func (s *Sandbox) Log(level, message string) {
	before, after := s.logged.spend(logLineCost + min(len(message), MaxLogLine))
	switch logs := s.Sink; {
	case logs == nil, before > maxLogBytes:
	case after > maxLogBytes:
		logs.write(s.Name, "warn", fmt.Sprintf("it passed its log limit of %d KiB in %v, so the rest is dropped", maxLogBytes>>10, logPeriod))
	case message != "":
		// Twice the length is scrubbed, so that the cut cannot expose part of a secret.
		message = s.Secrets.Scrub(message[:min(len(message), 2*MaxLogLine)])
		logs.write(s.Name, level, message[:min(len(message), MaxLogLine)])
	}
}

// A LogSink calls a function, which may block for ever on a full pipe. A call
// must end on time even so, so lines are dropped while the log is stuck.
type LogSink struct {
	log   func(plugin, level, message string)
	stuck atomic.Int32
}

// NewLogSink returns nil for a nil log.
func NewLogSink(log func(plugin, level, message string)) *LogSink {
	if log == nil {
		return nil
	}
	return &LogSink{log: log}
}

func (s *LogSink) write(plugin, level, message string) {
	if s.stuck.Load() > 0 {
		return
	}
	written := make(chan struct{})
	go func() {
		defer close(written)
		s.log(plugin, level, message)
	}()
	select {
	case <-written:
	case <-time.After(maxLogWait):
		s.stuck.Add(1)
		go func() {
			<-written
			s.stuck.Add(-1)
		}()
	}
}
