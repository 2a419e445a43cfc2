package stdio

import (
	"bufio"
	"io"
	"sync"
)

const (
	// maxBacklog is how far the client may fall behind before we stop reading
	// its requests and drop notifications.
	maxBacklog = 16 << 20
	// writeBuffer joins small messages into one write. Larger parts pass it by.
	writeBuffer = 64 << 10
)

// An outbox writes whole lines in the order in which they were added. Adding
// never waits for the client, so one that stops reading stalls no plugin.
type outbox struct {
	out    *bufio.Writer
	broken func() // called when a write fails

	mu       sync.Mutex
	progress sync.Cond // the backlog has shrunk
	queue    []frame
	backlog  int // bytes queued or being written
	flushing bool
}

func newOutbox(out io.Writer, broken func()) *outbox {
	o := &outbox{out: bufio.NewWriterSize(out, writeBuffer), broken: broken}
	o.progress.L = &o.mu
	return o
}

// add queues a message. If it reports true, nobody is writing, and the caller
// must see that flush runs.
func (o *outbox) add(f frame) (mustFlush bool) {
	if f == nil {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = append(o.queue, f)
	o.backlog += f.size()
	mustFlush, o.flushing = !o.flushing, true
	return mustFlush
}

// post queues a message and has it written in the background.
func (o *outbox) post(f frame) {
	if o.add(f) {
		go o.flush()
	}
}

// flush writes until the queue is empty.
func (o *outbox) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) > 0 {
		frames, size := o.queue, o.backlog
		o.queue = nil
		o.mu.Unlock()
		o.write(frames)
		o.mu.Lock()
		o.backlog -= size
		o.progress.Broadcast()
	}
	o.flushing = false
}

func (o *outbox) write(frames []frame) {
	for _, f := range frames {
		for _, part := range f {
			_, _ = o.out.Write(part) // Flush reports the first error.
		}
		_ = o.out.WriteByte('\n')
	}
	if o.out.Flush() != nil {
		o.broken()
	}
}

func (o *outbox) full() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.backlog > maxBacklog
}

// await returns once at most backlog bytes are unwritten.
func (o *outbox) await(backlog int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.backlog > backlog {
		o.progress.Wait()
	}
}
