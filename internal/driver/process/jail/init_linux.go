package jail

import (
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The descriptors that the first process has after stdin, stdout and stderr.
const (
	controlFD = 3 + iota
	planFD
)

// Go runs this on the main thread, and stays on it. That matters, since a
// thread's capabilities and filter are its own, and pass to what it starts.
func init() {
	if len(os.Args) != 1 || os.Args[0] != initName || os.Getpid() != 1 {
		return
	}
	pid, err := startProgram()
	if err != nil {
		said := byte(saysFailed)
		if errors.As(err, new(blockedError)) {
			said = saysBlocked
		}
		_, _ = unix.Write(controlFD, fmt.Appendf([]byte{said}, "%.1000s", err))
		os.Exit(1)
	}
	go obey()
	for {
		var status syscall.WaitStatus
		ended, err := syscall.Wait4(-1, &status, 0, nil)
		if ended == pid && status.Signaled() {
			os.Exit(128 + int(status.Signal()))
		} else if ended == pid || errors.Is(err, syscall.ECHILD) {
			os.Exit(status.ExitStatus())
		}
	}
}

// A blockedError comes from a step that only the system's settings make fail.
type blockedError struct{ error }

func startProgram() (pid int, err error) {
	syscall.CloseOnExec(controlFD)
	var plan Plan
	planIn := os.NewFile(planFD, "plan")
	if err := errors.Join(gob.NewDecoder(planIn).Decode(&plan), planIn.Close()); err != nil {
		return 0, err
	}
	// Whatever mcprun's own parent left open must not reach the program.
	if err := unix.CloseRange(planFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return 0, err
	}
	if err := unix.Sethostname([]byte(Hostname)); err != nil {
		return 0, blockedError{err}
	}
	resets, dns, err := buildNetwork(plan.Ports)
	if err != nil {
		return 0, fmt.Errorf("making its network: %w", err)
	}
	proc, temp, err := buildRoot(&plan)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(limit(&plan), dropPrivileges(), filterSystemCalls()); err != nil {
		return 0, fmt.Errorf("taking its privileges: %w", err)
	}
	if len(plan.Command) > 0 {
		if pid, err = execute(&plan); err != nil {
			return 0, fmt.Errorf("its program did not start: %w", err)
		}
	}
	return pid, say(saysStarted, proc, temp, resets, dns)
}

// say hands descriptors to the parent.
func say(what byte, fds ...int) error {
	err := unix.Sendmsg(controlFD, []byte{what}, unix.UnixRights(fds...), nil, 0)
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
	return err
}

func limit(plan *Plan) error {
	var errs []error
	for resource, most := range map[int]uint64{unix.RLIMIT_CORE: 0, unix.RLIMIT_NPROC: hardMaxTasks, unix.RLIMIT_FSIZE: uint64(plan.FileSize)} {
		var now syscall.Rlimit
		errs = append(errs, syscall.Getrlimit(resource, &now))
		errs = append(errs, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: min(most, now.Max), Max: min(most, now.Max)}))
	}
	signal.Ignore(syscall.SIGXFSZ) // so that a write past the limit fails, and does not kill
	return errors.Join(errs...)
}

// limitTasks bounds the jail's processes for root too, whom RLIMIT_NPROC spares.
// Before Linux 6.14 this setting is the whole machine's.
func limitTasks(proc string) {
	if kernelIs(6, 14) {
		_ = os.WriteFile(proc+"/sys/kernel/pid_max", []byte(strconv.Itoa(hardMaxTasks)), 0) // the parent counts them as well
	}
	_ = os.WriteFile(proc+"/self/oom_score_adj", []byte("1000"), 0) // if the machine runs out, this goes first
}

func dropPrivileges() error {
	// The program is the same user, and must not look into this process.
	errs := []error{unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)}
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) {
			break
		} else if err != nil {
			return err
		}
	}
	var none [2]unix.CapUserData
	return errors.Join(append(errs, unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))...)
}

func execute(plan *Plan) (int, error) {
	for _, variable := range plan.Env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			_ = os.Setenv("PATH", value)
		}
	}
	// A folder that has gone is for the call that needs it to report.
	if os.Chdir(plan.Dir) != nil {
		_ = os.Chdir("/")
	}
	program, err := exec.LookPath(plan.Command[0])
	if err != nil {
		return 0, err
	}
	pid, err := syscall.ForkExec(program, plan.Command, &syscall.ProcAttr{Env: plan.Env, Files: []uintptr{0, 1, 2}})
	if errors.Is(err, syscall.ENOENT) {
		return 0, fmt.Errorf("%s needs an interpreter or a loader that is not in the sandbox", program)
	} else if err != nil {
		return 0, fmt.Errorf("%s: %w", program, err)
	}
	return pid, errors.Join(os.Stdin.Close(), os.Stdout.Close())
}

// obey follows the parent's orders, and ends the jail when the parent has gone.
func obey() {
	signals := map[byte]syscall.Signal{orderFreeze: syscall.SIGSTOP, orderThaw: syscall.SIGCONT}
	for order := []byte{0}; ; {
		if n, err := unix.Read(controlFD, order); n > 0 {
			_ = syscall.Kill(-1, signals[order[0]])
		} else if !errors.Is(err, unix.EINTR) {
			os.Exit(1)
		}
	}
}
