package lineup

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/runtime"
)

// pollInterval has clients hear of a change well within a second. Polling costs
// a few system calls, and unlike a file watcher it works on any file system and
// before the home exists.
const pollInterval = 250 * time.Millisecond

// Options say what to serve.
type Options struct {
	Scope   policy.Scope
	Flags   policy.Flags
	Runtime *runtime.Runtime
	// FindProject, if set, is asked for a project for as long as there is none:
	// a project's first install makes its file while the host is running.
	FindProject func() string
	// DevSecrets are those of the plugin under development, in place of the store's.
	DevSecrets map[string]string
	// Lasting is set in a process that will outlive its first call, and can compile after it.
	Lasting bool
}

// A Live is the lineup over time. It is safe for concurrent use.
type Live struct {
	changed chan struct{}

	mu       sync.Mutex
	options  Options
	settings policy.Settings // the last that could be read
	current  *Lineup
	stamp    string
	quick    *store.QuickStamp
	token    store.QuickToken
	managed  managed.Stamp
}

// Open reads the first lineup. Only wrong settings are an error: to serve
// without the guards that they may ask for would not be safe.
func Open(options Options) (*Live, error) {
	v := &Live{options: options, changed: make(chan struct{}, 1), current: &Lineup{}, quick: options.Scope.User.QuickStamp()}
	stamp := v.readStamp()
	settings, err := options.Scope.Settings()
	if err != nil {
		return nil, err
	}
	v.stamp, v.settings = stamp, settings
	v.current = v.assemble()
	return v, nil
}

func (v *Live) readStamp() string {
	v.managed = managed.ReadStamp()
	stamp := v.options.Scope.User.Stamp() + fmt.Sprint(v.managed)
	if st := v.options.Scope.Project; st != nil {
		stamp += st.Stamp() + project.Stamp(st.ProjectDir(), v.current.projectGrants...)
	}
	return stamp
}

// Use returns the lineup as the store has it now, so that a revoked grant holds
// from the very next call. Its runners stay open until release is called.
func (v *Live) Use() (l *Lineup, release func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	// A checkout changes a project's folders without mcprun's knowledge.
	if token := v.quick.Read(); token != v.token || len(v.current.projectGrants) > 0 || managed.ReadStamp() != v.managed {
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
	if v.joinProject(); v.readStamp() != v.stamp {
		v.reload()
	}
}

// joinProject serves a project that has appeared, unless its guards cannot be read.
func (v *Live) joinProject() {
	if o := &v.options; o.Scope.Project == nil && o.FindProject != nil {
		if scope := policy.NewScope(o.Scope.User, o.FindProject()); scope.Project != nil {
			if _, err := scope.Settings(); err == nil {
				o.Scope = scope
			}
		}
	}
}

// LogForbidden logs a call of the tool name, if the managed policy keeps its plugin out of l.
func (v *Live) LogForbidden(l *Lineup, name string) {
	plugin, _, _ := strings.Cut(name, "_")
	if i := slices.IndexFunc(l.Skipped, func(s Skipped) bool { return s.Name == plugin && s.Forbidden }); i >= 0 {
		v.mu.Lock()
		st := v.options.Scope.StoreOf(plugin)
		v.mu.Unlock()
		st.Log("refusal", plugin, fmt.Sprintf("call %.80s", name), l.Skipped[i].Reason)
	}
}

// Develop serves a new build of the plugin under development.
func (v *Live) Develop(p *store.Plugin) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.options.Flags.Dev = p
	v.reload()
}

func (v *Live) reload() {
	v.stamp = v.readStamp()
	settings, err := v.options.Scope.Settings()
	if v.settings.Managed, v.settings.Broken = settings.Managed, settings.Broken; err == nil {
		v.settings = settings
	}
	next := v.assemble()
	if err != nil && settings.Broken == nil {
		next.Skipped = append(next.Skipped, Skipped{Name: "config.toml", Reason: "the earlier settings stay in force: " + err.Error()})
	}
	v.publish(next)
}

// assemble gives each plugin in force a runner: the one that it has now, with its
// warm instances, unless something that they depend on has changed.
func (v *Live) assemble() *Lineup {
	inForce := policy.Resolve(v.options.Scope, v.settings, v.options.Flags)
	l := &Lineup{Guards: inForce.Guards, Managed: inForce.Managed, Skipped: slices.Clip(inForce.Skipped), projectGrants: inForce.ProjectGrants}
	for _, served := range inForce.Plugins {
		p, spec := &Plugin{Served: served, deniedHosts: inForce.Managed.DeniedHosts(), flags: v.options.Flags}, sandbox.Spec(served.Plugin, served.Access)
		spec.Interpret = v.interprets(p)
		if p.Origin == policy.InDev {
			spec.Secrets = sandbox.GivenSecrets(p.Access, v.options.DevSecrets)
		} else if len(p.Manifest.Secrets) > 0 {
			p.secretsStamp = p.Store.Secrets(p.Plugin).Stamp()
		}
		if before := v.current.Plugin(p.Name); before != nil && before.runnerInputs() == p.runnerInputs() {
			p.Runner, p.Results, p.view = before.Runner, before.Results, before.view
		} else {
			p.Runner = v.options.Runtime.Plugin(spec)
			p.Results = make(chan struct{}, policy.LimitsOf(p.Plugin).Concurrency+1)
		}
		l.Plugins = append(l.Plugins, p)
	}
	l.name(v.options.Flags)
	return l
}

// runnerInputs is all that a runner is made from. As JSON, nil and empty are alike.
func (p *Plugin) runnerInputs() string {
	data, err := json.Marshal([]any{p.Store.Dir(), p.Owner(), p.Digest, p.ModuleDigest, p.Manifest, p.AssetsDir, p.Grant, p.Limits, p.secretsStamp, p.deniedHosts})
	if err != nil {
		return fmt.Sprintf("%p", p) // Never equal, so the runner is made anew.
	}
	return string(data)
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
