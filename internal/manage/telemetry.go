package manage

import (
	"fmt"
	"sync"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/state/audit"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/internal/state/telemetry"
)

// recheckTime is how soon a running server follows a change of collector in config.toml.
const recheckTime = 2 * time.Second

// A forwarder hands the log's entries to the collector that is in force, if there is one.
type forwarder struct {
	st      *store.Store
	version string
	warn    func(error)

	mu      sync.Mutex
	checked time.Time
	stamp   managed.Stamp
	target  string
	sender  *telemetry.Sender
}

// SendEntries sends what this process logs from now on to any collector, until stop.
// It reads nothing before the first entry.
func SendEntries(st *store.Store, version string, warn func(error)) (stop func()) {
	f := &forwarder{st: st, version: version, warn: warn}
	audit.Observe = func(e *audit.Entry) {
		if sender := f.current(); sender != nil {
			sender.Send(e)
		}
	}
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.sender != nil {
			f.sender.Close()
		}
	}
}

func (f *forwarder) current() *telemetry.Sender {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.checked) < recheckTime && f.stamp == managed.LastStamp() {
		return f.sender
	}
	f.checked, f.stamp = time.Now(), managed.LastStamp()
	settings, err := policy.Scope{User: f.st}.Settings()
	config, from := settings.Collector()
	target := fmt.Sprint(config)
	if target == f.target || err != nil && config.Endpoint == "" { // a damaged file switches nothing off
		return f.sender
	}
	if f.sender != nil {
		go f.sender.Close()
	}
	if f.target, f.sender = target, nil; config.Endpoint != "" {
		network := new(hostfuncs.Network)
		if from == policy.User {
			network.Refuse = managed.RefuseHost
		}
		if settings.User != nil {
			network.Proxy, network.CAFile = settings.User.HTTP.Proxy, settings.User.HTTP.CAFile
		}
		f.sender = telemetry.Start(config, network.RoundTripper(true), f.version, f.warn)
	}
	return f.sender
}
