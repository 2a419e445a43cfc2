package compile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

// The limits on compiling. A Python interpreter takes under a tenth of the
// time and a quarter of the memory.
const (
	maxCompileTime   = 5 * time.Minute
	maxCompileMemory = 4 << 30
)

// A child's exit codes. With the first two, its stderr is the error.
const (
	exitRefused = 3
	exitStorage = 4
	exitMemory  = 5
)

// partArgument tells a child that its module is part of a component.
const partArgument = "part"

type limits struct {
	time   time.Duration
	memory uint64
}

// children holds a token for each child that is running. After an upgrade
// every plugin needs compiling, and each child already uses every core.
var children = make(chan struct{}, 4)

func runChild(ctx context.Context, command []string, draft entry, wasm []byte) error {
	select {
	case children <- struct{}{}:
		defer func() { <-children }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return limits{maxCompileTime, maxCompileMemory}.run(ctx, command, draft, wasm)
}

func (l limits) run(ctx context.Context, command []string, draft entry, wasm []byte) error {
	limited, cancel := context.WithTimeout(ctx, l.time)
	defer cancel()
	cmd := exec.CommandContext(limited, command[0], command[1:]...)
	cmd.Args = append(cmd.Args, string(draft), strconv.Itoa(len(wasm)), strconv.FormatUint(l.memory, 10))
	cmd.Env = childEnvironment()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("cannot start the compiler: %w; if mcprun was moved or updated, restart it", err)
	}
	_, _ = stdin.Write(wasm) // if this fails, the child's exit says why
	err = cmd.Wait()

	switch code := cmd.ProcessState.ExitCode(); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fmt.Errorf("compiling the module took longer than the limit of %v; build a smaller or optimised module", l.time)
	case code == exitMemory:
		return fmt.Errorf("compiling the module took more memory than the limit of %d MiB; build a smaller or optimised module", l.memory>>20)
	case code == exitRefused:
		return errors.New(stderr.String())
	case code == exitStorage:
		return storageError(errors.New(stderr.String()))
	}
	reason, _, _ := strings.Cut(stderr.String(), "\n")
	return fmt.Errorf("the compiler failed on the module (%w): %.300s", err, reason)
}

// childEnvironment leaves out the user's secrets.
func childEnvironment() []string {
	env := []string{}
	for _, name := range []string{"GOMAXPROCS", "GOCOVERDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Child is the whole life of a process that [Compiler.Command] started: it
// compiles the module on its standard input, and exits. It returns only if
// args are not those that a Compiler appends.
func Child(args []string) error {
	part := len(args) > 0 && args[0] == partArgument
	if part {
		args = args[1:]
	}
	if len(args) != 3 {
		return errors.New("want a folder, the module's size and a memory limit")
	}
	size, sizeErr := strconv.ParseUint(args[1], 10, 63)
	memory, memoryErr := strconv.ParseUint(args[2], 10, 63)
	if err := errors.Join(sizeErr, memoryErr); err != nil {
		return err
	}
	limitMemory(memory)

	wasm := make([]byte, min(size, admit.MaxSize+1))
	_, err := io.ReadFull(os.Stdin, wasm)
	if err == nil {
		go exitWithParent()
		err = entry(args[0]).write(inParallel(context.Background()), wasm, part)
	}
	if err == nil {
		os.Exit(0)
	}
	fmt.Fprintf(os.Stderr, "%.2000s", strings.TrimPrefix(err.Error(), errStorage.Error()+": "))
	if errors.Is(err, errStorage) {
		os.Exit(exitStorage)
	}
	os.Exit(exitRefused)
	return nil
}

// exitWithParent ends the process when its standard input closes, which the
// parent holds open for as long as it waits.
func exitWithParent() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}

// limitMemory ends the process when it holds more than limit bytes. Watching
// the Go runtime's own count works on every platform, unlike a resource limit.
func limitMemory(limit uint64) {
	// The compiler makes much garbage: collect seldom while memory is plentiful.
	debug.SetGCPercent(300)
	debug.SetMemoryLimit(int64(limit / 2))
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	go func() {
		for range time.Tick(10 * time.Millisecond) {
			metrics.Read(samples)
			if samples[0].Value.Uint64()-samples[1].Value.Uint64() > limit {
				os.Exit(exitMemory)
			}
		}
	}()
}
