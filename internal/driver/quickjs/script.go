// Package quickjs drives an MCP server written in JavaScript, on the QuickJS engine
// that its module carries. It is the host of the platform in sdk-guest/js.
package quickjs

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/base/clock"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/quickjs/jspack"
	"github.com/mcprun/mcprun/internal/driver/stream"
	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/compile"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

const (
	// jsStackSize makes deep recursion a RangeError. The engine's stack is 1 MiB,
	// and throwing takes some of it.
	jsStackSize = 832 << 10
	// firstCollection spares a server the cycle collector while it loads.
	firstCollection = 32 << 20
	// parseTimeFactor is how many times a call's limit parsing may take. It needs
	// a bound, since the engine and the platform come with the package.
	parseTimeFactor = 4
)

// The engine comes with the package. So it gets nothing through WASI, and none
// of the mcprun:v1 functions: all that it learns passes operate, and the journal.
var linker = &engine.Linker{Funcs: append([]engine.Func{engine.Meter}, engineFuncs...), Extract: extractEngine}

// New returns the driver of a JavaScript server.
func New(c driver.Config) driver.Driver {
	b := &bundle{Config: c, stored: &storedModule{read: c.Source.Read}}
	b.Module = c.Engine.Module(compile.Source{Digest: c.Source.Digest, Read: b.stored.bytes}, linker)
	return b
}

// A bundle is an engine with a script.
type bundle struct {
	*engine.Module
	driver.Config
	stored *storedModule
}

func (b *bundle) Open(context.Context) (driver.Session, error) {
	return stream.NewSession(b.Sandbox, b.launch), nil
}

// A script is a JavaScript server. The host is its event loop: it hands the
// platform (sdk-guest/js/src/main.ts) one event at a time.
type script struct {
	jsEngine
	bundle  *bundle
	loader  jsLoader
	lines   *jspack.Lines // read when a stack trace first needs it
	conn    *stream.Conn
	launch  jsLaunch
	files   jsFiles
	network jsNetwork
	// journal is all that the instance has seen of the world, until it has started.
	journal *jsJournal

	// entries holds the platform's functions by name.
	entries           map[string]jsValue
	starting, started bool
	// born is when the script's own clock read 0, and due is its next timer's
	// time on that clock in milliseconds, or negative.
	born time.Time
	due  float64
	// rejections is set when a promise has been rejected with no handler.
	rejections bool
	// followsJobs is set once the platform has asked to hear of each promise job.
	followsJobs bool
}

// launch returns a script as far along as a stored image has it.
func (b *bundle) launch(ctx context.Context, conn *stream.Conn) (stream.Server, error) {
	environ, err := b.Sandbox.Environ(ctx)
	if err != nil {
		return nil, err
	}
	launch := jsLaunch{Args: b.Sandbox.Args(), Env: conn.StandIns()}
	for name, value := range environ {
		launch.Env[name] = b.Sandbox.GuestSpelling(value)
	}
	for _, from := range []jsStage{stageStarted, stageCompiled, stageSource} {
		s := &script{bundle: b, conn: conn, launch: launch, journal: new(jsJournal), born: time.Now(), due: -1, entries: map[string]jsValue{}}
		s.files = jsFiles{script: s, listingOnly: conn.ListingOnly}
		s.loader.script = s
		if !s.canResume(from) {
			continue
		}
		if _, err = b.Instantiate(ctx, b.Sandbox, s.configure); err != nil {
			return nil, err
		}
		conn.Stderr, conn.Rewrite = s.Stderr, s.toSourceLines
		if err = s.prepare(ctx, from); err == nil {
			return s, nil
		}
		if s.Close(); !errors.Is(err, errStaleImage) {
			break
		}
	}
	return nil, err
}

// configure notes when the server's top level reads the time of day.
func (s *script) configure(in *engine.Instance, config wazero.ModuleConfig) (wazero.ModuleConfig, error) {
	s.Instance = in
	return config.WithWalltime(func() (int64, int32) {
		if s.starting {
			s.journal.spoil()
		}
		now := time.Now()
		return now.Unix(), int32(now.Nanosecond())
	}, 1000), nil
}

func (s *script) prepare(ctx context.Context, from jsStage) error {
	if s.State = s; from == stageSource {
		// Parsing is a script's compiling, which takes none of a call's time.
		defer clock.Pause(ctx)()
		limit := s.Sandbox.Limits.Timeout
		var stop func()
		ctx, stop = clock.Start(ctx, parseTimeFactor*time.Duration(limit), func() error { return sandbox.TimeLimit(limit) })
		defer stop()
	}
	s.Enter(ctx)
	defer s.Instance.Leave()
	err := catch(func() {
		if from == stageSource {
			s.compile()
		} else {
			s.restore(from)
		}
	})
	if err == nil || errors.Is(err, errStaleImage) {
		return err
	}
	return s.Explain(s.report(err))
}

// compile loads the platform and parses what the server starts with, without running the server.
func (s *script) compile() {
	s.call("_initialize")
	if uint32(s.call("qjs_init")) != 0 {
		panic(jsStop{errors.New("its engine did not start")})
	}
	s.attach()
	s.call("qjs_set_max_stack_size", jsStackSize)
	s.call("qjs_set_gc_threshold", min(firstCollection, uint64(s.Sandbox.Limits.Memory)/4))
	s.call("qjs_set_promise_rejection_handler", 1)
	const door = "mcprunHost"
	s.call("qjs_set_prop_string", s.call("qjs_get_global"), s.store([]byte(door)), s.with("qjs_new_host_function", []byte(door), 0))

	s.loader.prepare()
	if !s.journal.touched && len(s.files.open) == 0 {
		s.save(stageCompiled)
	}
}

// start runs the server's top-level code.
func (s *script) start() {
	s.starting, s.born = true, time.Now()
	s.dispatch("start")
	s.starting, s.started = false, true
	if !s.journal.spoiled && len(s.files.open) == 0 && !s.conn.MidLine() {
		s.save(stageStarted)
	}
	s.journal = nil
}

func (s *script) Run(ctx context.Context, done func() bool) error {
	var ended error
	err := catch(func() {
		if !s.started {
			s.start()
		}
		s.catchUp(ctx)
		for ended == nil && !done() {
			ended = s.turn(ctx)
		}
		s.linger(ctx)
	})
	if err != nil {
		return s.report(err)
	}
	return ended
}

// turn waits for one event, and hands it over.
func (s *script) turn(ctx context.Context) error {
	if s.conn.HasInput() {
		s.dispatch("input", s.conn.Take(math.MaxInt))
		return nil
	}
	var alarm <-chan time.Time
	if s.due >= 0 {
		timer := time.NewTimer(time.Duration(min(s.due-s.now(), math.MaxInt32) * float64(time.Millisecond)))
		defer timer.Stop()
		alarm = timer.C
	} else if !s.network.awaited() {
		return stream.ErrSilent
	}
	select {
	case <-ctx.Done():
		return stream.ErrInterrupted
	case <-alarm:
		s.dispatch("fire")
	case step := <-s.network.steps:
		s.deliver(step)
	}
	return nil
}

// now is the script's own clock, in milliseconds.
func (s *script) now() float64 { return float64(time.Since(s.born).Microseconds()) / 1000 }

// dispatch calls one of the platform's functions, and runs all that it sets off.
func (s *script) dispatch(name string, args ...any) {
	values := make([]jsValue, len(args))
	for i, arg := range args {
		values[i] = s.value(arg)
	}
	s.free(s.enter(name, values...))
	for again := true; again; again = s.rejections {
		s.runJobs()
		s.rejections = false
		due := s.enter("idle")
		s.due = api.DecodeF64(s.call("qjs_get_float64", due))
		s.free(due)
		// A handler of unhandled rejections may have queued jobs of its own.
		s.rejections = s.rejections || uint32(s.call("qjs_is_job_pending")) != 0
	}
}

// enter calls one of the platform's functions. What that throws is an uncaught
// exception of the server's.
func (s *script) enter(name string, args ...jsValue) jsValue {
	result, threw := s.apply(s.entry(name), args...)
	if threw && name != "uncaught" {
		return s.enter("uncaught", result)
	} else if threw {
		panic(jsStop{s.describe(result)})
	}
	return result
}

func (s *script) entry(name string) jsValue {
	if s.entries[name] == 0 {
		s.entries[name] = s.property(s.property(s.call("qjs_get_global"), "mcprunGuest"), name)
	}
	return s.entries[name]
}

// report puts the stack of an exception on stderr, where Explain finds it.
func (s *script) report(err error) error {
	if thrown, ok := errors.AsType[*jsThrow](err); ok {
		_, _ = s.Stderr.Write(s.toSourceLines(thrown.stack))
	}
	return err
}

// toSourceLines rewrites the stack traces in text to the author's files and lines.
func (s *script) toSourceLines(text []byte) []byte {
	if !jspack.HasPosition(text) {
		return text
	}
	if s.lines == nil {
		s.lines = s.loader.lines()
	}
	return s.lines.Rewrite(text)
}

// Leave ends the requests that the script made during its call.
func (s *script) Leave() {
	s.abandonSteps()
	s.Instance.Leave()
}

func (s *script) Close() {
	s.closeNetwork()
	s.files.close()
	if s.conn.ListingOnly && !s.conn.Ready() {
		s.forget(stageCompiled) // a server that never started will not be installed
	}
	s.Instance.Close()
}
