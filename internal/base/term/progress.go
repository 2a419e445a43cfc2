package term

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// redrawEvery is also the delay before the first drawing, so that quick work
// does not flicker.
const redrawEvery = 120 * time.Millisecond

// Working shows label with a spinner until done is called. Off a terminal it
// shows nothing.
func (u *UI) Working(label string) (done func()) {
	return u.animate(func(elapsed time.Duration) string {
		const frames = `-\|/`
		return fmt.Sprintf("%c %s (%ds)", frames[int(elapsed/redrawEvery)%len(frames)], label, int(elapsed.Seconds()))
	})
}

// Transfer shows a bar that advances as the returned reader is read, until done
// is called. A size that is not positive is unknown. Off a terminal it shows
// nothing.
func (u *UI) Transfer(label string, size int64, r io.Reader) (_ io.Reader, done func()) {
	counted := &countingReader{r: r}
	return counted, u.animate(func(time.Duration) string {
		const cells, mib = 24, 1 << 20
		n := counted.n.Load()
		if size <= 0 {
			return fmt.Sprintf("%s %.1f MiB", label, float64(n)/mib)
		}
		bar := strings.Repeat("=", int(min(n, size)*cells/size))
		return fmt.Sprintf("%s [%-*s] %.1f of %.1f MiB", label, cells, bar, float64(n)/mib, float64(size)/mib)
	})
}

type countingReader struct {
	r io.Reader
	n atomic.Int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n.Add(int64(n))
	return n, err
}

func (u *UI) animate(frame func(elapsed time.Duration) string) (done func()) {
	if !u.animated() {
		return func() {}
	}
	const width = 79 // a line that wraps cannot be redrawn
	stop := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		start, erase := time.Now(), ""
		for {
			select {
			case <-stop:
				u.Printf("%s", erase)
				return
			case <-time.After(redrawEvery):
				line, _ := cut(Clean(frame(time.Since(start))), width)
				u.Printf("\r%-*s", width, line)
				erase = "\r" + strings.Repeat(" ", width) + "\r"
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
	})
}
