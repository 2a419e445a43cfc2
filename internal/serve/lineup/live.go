package lineup

import (
	"context"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/runtime"
)

// pollInterval has clients hear of a change well within a second. Polling costs
// a few system calls, and unlike a file watcher it works on any file system and
// before the home exists.
const pollInterval = 250 * time.Millisecond

// A Live is the lineup over time. It is safe for concurrent use.
type Live struct {
	options Options
	changed chan struct{}

	mu      sync.Mutex
	current *Lineup
	stamp   string
	quick   *store.QuickStamp
	token   store.QuickToken
}

// Open reads the first lineup. Only a wrong config.toml is an error: to serve
// without the guards that it may ask for would not be safe.
func Open(options Options) (*Live, error) {
	v := &Live{options: options, changed: make(chan struct{}, 1), current: &Lineup{}, quick: options.Store.QuickStamp()}
	v.stamp = v.readStamp()
	config, err := v.readConfig()
	if err != nil {
		return nil, err
	}
	v.current = assemble(options, config, v.current)
	return v, nil
}

func (v *Live) readStamp() string {
	stamp := v.options.Store.Stamp()
	if v.options.Project != "" {
		stamp += v.options.Store.Project(v.options.Project).Stamp() + project.Stamp(v.options.Project, v.current.projectGrants...)
	}
	return stamp
}

func (v *Live) readConfig() (*store.Config, error) {
	config, err := v.options.Store.Config()
	if err == nil && v.options.MaxOutput != nil {
		config.MaxOutput = *v.options.MaxOutput
	}
	if err != nil || v.options.Project == "" {
		return config, err
	}
	return project.Tighten(v.options.Store.Project(v.options.Project), config)
}

// Use returns the lineup as the store has it now, so that a revoked grant holds
// from the very next call. Its runners stay open until release is called.
func (v *Live) Use() (l *Lineup, release func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	// A checkout changes a project's folders without mcprun's knowledge.
	if token := v.quick.Read(); token != v.token || len(v.current.projectGrants) > 0 {
		v.token = token
		v.refresh()
	}
	v.current.users.Add(1)
	return v.current, v.current.users.Done
}

// Current returns the lineup to a caller that runs no plugin.
func (v *Live) Current() *Lineup {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.quick.Release()
	v.refresh()
	return v.current
}

func (v *Live) refresh() {
	if v.options.Project == "" && v.options.FindProject != nil {
		v.joinProject(v.options.FindProject())
	}
	if v.readStamp() != v.stamp {
		v.reload()
	}
}

// joinProject serves the project in dir, if any, unless its guards cannot be read.
func (v *Live) joinProject(dir string) {
	if v.options.Project = dir; dir == "" {
		return
	}
	if _, err := v.readConfig(); err != nil {
		v.options.Project = ""
	}
}

// Reload reads the lineup again, whether or not the store has changed.
func (v *Live) Reload() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.reload()
}

func (v *Live) reload() {
	v.stamp = v.readStamp()
	config, err := v.readConfig()
	if err != nil {
		config = v.current.Config
	}
	next := assemble(v.options, config, v.current)
	if err != nil {
		next.Skipped = append(next.Skipped, Skipped{Name: "config.toml", Reason: "the earlier settings stay in force: " + err.Error()})
	}
	v.publish(next)
}

// publish makes next the current lineup. The runners that it no longer has are
// closed once no call can reach them, under this or any earlier lineup.
func (v *Live) publish(next *Lineup) {
	old := v.current
	v.current = next
	kept := map[*runtime.Plugin]bool{}
	for _, p := range next.Plugins {
		kept[p.Runner] = true
	}
	next.users.Add(1) // on behalf of old's users, who share runners with it
	go func() {
		old.users.Wait()
		next.users.Done()
		for _, p := range old.Plugins {
			if !kept[p.Runner] {
				p.Runner.Close()
			}
		}
	}()
	select {
	case v.changed <- struct{}{}:
	default:
	}
}

// Watch calls changed whenever the lineup is no longer the one it last saw,
// starting from since, until ctx is done. There may be one watcher.
func (v *Live) Watch(ctx context.Context, since *Lineup, changed func(before, after *Lineup)) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-v.changed:
		}
		if now := v.Current(); now != since {
			changed(since, now)
			since = now
		}
	}
}
