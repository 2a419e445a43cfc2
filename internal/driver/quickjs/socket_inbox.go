package quickjs

import (
	"errors"
	"io"
	"sync"
)

// readSize is what one read of a socket takes at most.
const readSize = 32 << 10

// An inbox reads a socket up to maxPiece ahead of the script, between calls too.
// So the end of a connection is known although last words came before it.
type inbox struct {
	mu      sync.Mutex
	room    sync.Cond
	unread  []byte
	err     error
	waiting func([]byte, error)
	// abandoned is set once the script has no more use for what arrives.
	abandoned bool
	done      chan struct{}
}

func newInbox(source io.Reader) *inbox {
	b := &inbox{done: make(chan struct{})}
	b.room.L = &b.mu
	go func() {
		defer close(b.done)
		for buffer := make([]byte, readSize); ; {
			n, err := source.Read(buffer)
			if !b.add(buffer[:n], err) {
				return
			}
		}
	}()
	return b
}

// add keeps what a read gave, and reports, once there is room, whether to read on.
func (b *inbox) add(piece []byte, err error) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unread, b.err = append(b.unread, piece...), err
	b.answer()
	for len(b.unread) > maxPiece-readSize && !b.abandoned {
		b.room.Wait()
	}
	return err == nil && !b.abandoned
}

// ask has then called once, with data, an error, or neither at the end. It must not block.
func (b *inbox) ask(then func([]byte, error)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = then
	b.answer()
}

func (b *inbox) answer() {
	switch {
	case b.waiting == nil:
		return
	case b.abandoned:
		b.waiting(nil, &jsError{"ECANCELED", "the read was cancelled"})
	case len(b.unread) > 0:
		b.waiting(b.unread, nil)
		b.unread = nil
		b.room.Signal()
	case errors.Is(b.err, io.EOF), errors.Is(b.err, io.ErrUnexpectedEOF):
		b.waiting(nil, nil)
	case b.err != nil:
		b.waiting(nil, b.err)
	default:
		return
	}
	b.waiting = nil
}

// abandon cancels the script's read. The inbox's own ends when its source does.
func (b *inbox) abandon() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.abandoned = true
	b.answer()
	b.room.Signal()
}

// wait returns, once an abandoned inbox's source has failed, how many bytes the
// script never got.
func (b *inbox) wait() int {
	<-b.done
	return len(b.unread)
}
