package lineup

import (
	"time"
)

// farewellTime is the most that a silent server may delay this process's exit.
const farewellTime = time.Second

// EndSessions closes the remote plugins, whose servers would otherwise keep a
// session for a process that has gone. All else ends with the process.
func (v *Live) EndSessions() {
	v.mu.Lock()
	plugins := v.current.Plugins
	v.mu.Unlock()
	var pending []chan struct{}
	for _, p := range plugins {
		if p.Manifest.ABI.Traits().Remote {
			closed := make(chan struct{})
			pending = append(pending, closed)
			go func() {
				defer close(closed)
				p.Runner.Close()
			}()
		}
	}
	deadline := time.After(farewellTime)
	for _, closed := range pending {
		select {
		case <-closed:
		case <-deadline:
			return
		}
	}
}
