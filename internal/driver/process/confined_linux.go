package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/driver/process/gatefs"
	"github.com/mcprun/mcprun/internal/driver/process/gatenet"
	"github.com/mcprun/mcprun/internal/driver/process/jail"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

const (
	// A jail is looked at this often during a call, and after it until it is frozen.
	watchInterval = 50 * time.Millisecond
	// freezeDelay lets a program finish what it was doing, and spares quick
	// successive calls the cost of waking it.
	freezeDelay = time.Second
	// slowInterval is for what costs more, or can wait: the size of its storage, and a frozen jail.
	slowInterval = 2 * time.Second
	// maxStolenTime is the CPU time that a frozen jail may get by waking itself.
	maxStolenTime = time.Second
	// maxStorage is the same as the file gate's.
	maxStorage = 1 << 30
)

// Available reports why native programs cannot be confined here, or with
// folders, why they cannot be given any. The error holds the fix.
func Available(folders bool) error {
	if err := jail.CheckFUSE(); folders && err != nil {
		return err
	}
	return jail.Check()
}

// A confined program is one in a jail.
type confined struct {
	box   *sandbox.Sandbox
	jail  *jail.Jail
	files *gatefs.FS
	net   *gatenet.Net
	// entered wakes watch.
	entered chan struct{}
	// stored is the size of its storage when it was last measured.
	stored int64

	mu sync.Mutex
	// idleSince is zero during a call.
	idleSince time.Time
	frozen    bool
	// breach is the limit that the program was killed for.
	breach error
}

func startConfined(ctx context.Context, s start) (_ child, err error) {
	box := s.box
	errFUSE := jail.CheckFUSE()
	if errFUSE != nil && len(box.Access.Paths()) > 0 {
		return nil, errFUSE
	}
	config := box.Files
	config.Descriptors, config.Storage, config.Assets = hostfuncs.NewDescriptors(sandbox.MaxDescriptors), "", ""
	gate, err := hostfuncs.NewFiles(config)
	if err != nil {
		return nil, err
	}
	c := &confined{box: box, entered: make(chan struct{}, 1), stored: sizeOf(box.Files.Storage)}
	if c.net, err = gatenet.New(box, config.Descriptors); err != nil {
		return nil, err
	}
	plan, err := s.plan(gate, c.net, errFUSE == nil)
	if err != nil {
		return nil, err
	}
	c.files = gatefs.New(gate, plan.MountPoints(), jail.Owner())
	c.net.Enter(ctx)
	c.files.Enter(hostfuncs.CallFrom(ctx))
	if c.jail, err = jail.Start(ctx, plan, s.stdio, c.files.Serve); err != nil {
		c.files.Close()
		return nil, err
	}
	c.net.Serve(c.jail.Listeners, c.jail.DNS)
	return c, nil
}

func (c *confined) enter(ctx context.Context) {
	call := hostfuncs.CallFrom(ctx)
	c.jail.Refused() // between calls, they are nobody's
	c.files.Enter(call)
	if c.net.Enter(ctx); c.box.Files.Storage != "" && c.hasStored() {
		call.ReadPrivate()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idleSince = (time.Time{}); c.frozen {
		c.frozen = false
		c.jail.Thaw()
	}
	select {
	case c.entered <- struct{}{}:
	default:
	}
}

// hasStored reports whether the program's HOME holds anything. No gate sees it read that.
func (c *confined) hasStored() bool {
	dir, err := os.Open(c.box.Files.Storage)
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(1)
	return len(names) > 0
}

func (c *confined) leave() {
	for _, address := range c.jail.Refused() {
		c.net.Refused(address)
	}
	c.files.Enter(nil)
	c.net.Enter(context.Background())
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idleSince = time.Now()
}

func (c *confined) kill() { c.jail.Kill() }

func (c *confined) wait() error {
	ended, watched := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(watched)
		if c.breach = c.watch(ended); c.breach != nil {
			c.kill()
		}
	}()
	status, err := c.jail.Wait()
	close(ended)
	<-watched
	c.net.Close()
	c.files.Close()
	return cmp.Or(c.breach, err, error(exitStatus(status)))
}

// watch returns the first limit that the jail passes, and freezes it between calls.
func (c *confined) watch(ended <-chan struct{}) error {
	var atRest time.Duration // the CPU time that it had used when it was frozen
	measured := time.Now()
	for pause := watchInterval; ; {
		wake := c.entered
		if pause == watchInterval {
			wake = nil
		}
		select {
		case <-ended:
			return nil
		case <-wake:
		case <-time.After(pause):
		}
		use := c.jail.Usage(int64(c.box.Limits.Memory))
		frozen, newly := c.freezeIfIdle()
		if pause = watchInterval; frozen {
			pause = slowInterval
		}
		if newly {
			atRest = use.CPU
		}
		switch {
		case use.Tasks > jail.MaxTasks:
			return &sandbox.LimitError{Limit: "process and thread", Value: fmt.Sprint(jail.MaxTasks)}
		case use.Memory > int64(c.box.Limits.Memory):
			return sandbox.MemoryLimit(c.box.Limits.Memory)
		case frozen && use.CPU > atRest+maxStolenTime:
			return errors.New("the program went on running between calls")
		case c.box.Files.Storage != "" && !frozen && time.Since(measured) > slowInterval:
			before := c.stored
			// One that is over the limit already may still run, to clear up.
			if c.stored, measured = sizeOf(c.box.Files.Storage), time.Now(); c.stored > max(before, maxStorage) {
				return &sandbox.LimitError{Limit: "storage", Value: "1GiB"}
			}
		}
	}
}

func (c *confined) freezeIfIdle() (frozen, newly bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if newly = !c.frozen && !c.idleSince.IsZero() && time.Since(c.idleSince) > freezeDelay; newly {
		c.frozen = true
		c.jail.Freeze()
	}
	return c.frozen, newly
}

// sizeOf counts a block for each entry, and a folder that it cannot read as over the limit.
func sizeOf(dir string) (size int64) {
	const block = 4 << 10
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrPermission) {
			size += maxStorage
		} else if err == nil {
			if info, err := entry.Info(); err == nil {
				size += max(info.Size(), block)
			}
		}
		return nil
	})
	return size
}
