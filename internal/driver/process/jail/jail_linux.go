package jail

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// initName is the name under which this binary is a jail's first process.
const initName = "mcprun-jail"

// The first byte of a message on the control socket. Those from the jail carry descriptors.
const (
	saysFUSE    = 'f'
	saysSocket  = 's'
	saysStarted = 'r'
	saysFailed  = 'e'
	saysBlocked = 'b' // failed, at what the system forbids to ordinary users

	orderFreeze = 'z'
	orderThaw   = 't'
)

// A Jail is a running program, and the outer ends of its ways out.
type Jail struct {
	Listeners []net.Listener
	DNS       net.PacketConn

	cmd     *exec.Cmd
	control *net.UnixConn
	// proc is the jail's /proc, temp its temporary folders, and resets a raw socket.
	proc, temp, resets *os.File
	closing            sync.Once
}

// Start returns once the program is running. If the plan has Gated mounts, it calls
// serve with the FUSE device, which is then serve's to answer and to close.
func Start(ctx context.Context, plan *Plan, stdio [3]*os.File, serve func(device int) error) (_ *Jail, err error) {
	if !kernelIs(5, 14) || auditArch == 0 {
		return nil, errors.New("confining a native program needs Linux 5.14 or later, on amd64 or arm64")
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "control")
	defer ours.Close()
	defer theirs.Close()
	planIn, planOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer planIn.Close()
	go func() {
		defer planOut.Close()
		_ = gob.NewEncoder(planOut).Encode(plan) // the jail says so if it got none
	}()
	control, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	j := &Jail{cmd: initCommand(), control: control.(*net.UnixConn)}
	j.cmd.Stdin, j.cmd.Stdout, j.cmd.Stderr, j.cmd.ExtraFiles = stdio[0], stdio[1], stdio[2], []*os.File{theirs, planIn}
	if err := j.cmd.Start(); err != nil {
		j.close()
		return nil, blocked(err)
	}
	_ = theirs.Close()
	stop := context.AfterFunc(ctx, j.Kill)
	if err = j.receive(serve); !stop() {
		err = context.Cause(ctx)
	}
	if err != nil {
		j.Kill()
		_, _ = j.Wait()
		for _, listener := range j.Listeners {
			_ = listener.Close()
		}
		return nil, err
	}
	return j, nil
}

func initCommand() *exec.Cmd {
	owner := Owner()
	return &exec.Cmd{Path: "/proc/self/exe", Args: []string{initName}, Env: []string{"GOMAXPROCS=2"}, Dir: "/", SysProcAttr: &syscall.SysProcAttr{
		Setsid: true,
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC |
			unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: owner.UID, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: owner.GID, HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_RAW, unix.CAP_NET_BIND_SERVICE, unix.CAP_SETPCAP},
	}}
}

// receive takes the jail's descriptors, until it says that the program has started.
func (j *Jail) receive(serve func(int) error) error {
	text, rights := make([]byte, 4<<10), make([]byte, unix.CmsgSpace(4*4))
	for {
		n, rightsSize, _, _, err := j.control.ReadMsgUnix(text, rights)
		if err != nil || n == 0 {
			return errors.New("the sandbox ended as it started")
		}
		var fds []int
		if messages, _ := unix.ParseSocketControlMessage(rights[:rightsSize]); len(messages) > 0 {
			fds, _ = unix.ParseUnixRights(&messages[0])
		}
		file := func(i int) *os.File { return os.NewFile(uintptr(fds[i]), "jail") }
		switch said := text[0]; {
		case said == saysFUSE && len(fds) == 1:
			err = serve(fds[0])
		case said == saysSocket && len(fds) == 1:
			err = j.addListener(file(0))
		case said == saysStarted && len(fds) == 4:
			dns := file(3)
			defer dns.Close()
			j.proc, j.temp, j.resets = file(0), file(1), file(2)
			j.DNS, err = net.FilePacketConn(dns)
			return err
		case said == saysBlocked:
			return blocked(errors.New(string(text[1:n])))
		case said == saysFailed:
			return errors.New(string(text[1:n]))
		default:
			return errors.New("mcprun has too many files open to start a sandbox")
		}
		if err != nil {
			return err
		}
	}
}

func (j *Jail) addListener(socket *os.File) error {
	defer socket.Close()
	listener, err := net.FileListener(socket)
	if err == nil {
		j.Listeners = append(j.Listeners, listener)
	}
	return err
}

// Freeze stops every process in the jail until Thaw.
func (j *Jail) Freeze() { _, _ = j.control.Write([]byte{orderFreeze}) }

// Thaw lets the jail run again.
func (j *Jail) Thaw() { _, _ = j.control.Write([]byte{orderThaw}) }

// Kill ends all that is in the jail.
func (j *Jail) Kill() { _ = j.cmd.Process.Kill() }

// Wait returns the program's exit status, once nothing in the jail is left.
func (j *Jail) Wait() (status int, err error) {
	defer j.close()
	if err = j.cmd.Wait(); j.cmd.ProcessState == nil || j.cmd.ProcessState.ExitCode() < 0 {
		return 0, fmt.Errorf("its sandbox ended: %w", err)
	}
	return j.cmd.ProcessState.ExitCode(), nil
}

func (j *Jail) close() {
	j.closing.Do(func() { _ = errors.Join(j.control.Close(), j.proc.Close(), j.temp.Close(), j.resets.Close()) })
}

// Check makes an empty jail, to learn whether this system allows one.
var Check = sync.OnceValue(func() error {
	j, err := Start(context.Background(), &Plan{TempSize: 1 << 20}, [3]*os.File{os.Stderr, os.Stderr, os.Stderr}, nil)
	if err == nil {
		_ = j.DNS.Close()
		_, err = j.Wait()
	}
	return err
})

// CheckFUSE reports why a jail can have no Gated mounts.
func CheckFUSE() error {
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err != nil {
		return fmt.Errorf("a native program gets its folders through FUSE, which is not open to you (%w).\n"+
			"To mend that: install the package fuse3, or run: sudo modprobe fuse && sudo chmod 666 /dev/fuse. A container needs --device /dev/fuse", err)
	}
	return device.Close()
}

// blocked explains a system that does not let its users make namespaces.
func blocked(cause error) error {
	setting := func(name string) string {
		value, _ := os.ReadFile("/proc/sys/" + name)
		return strings.TrimSpace(string(value))
	}
	fix := "if this is a container, start it with a seccomp and an AppArmor profile that allow user namespaces, and with /proc unmasked"
	switch {
	case setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
		self, _ := os.Executable()
		fix = fmt.Sprintf("install mcprun's .deb, which has an AppArmor profile. Or save this line as /etc/apparmor.d/mcprun, and run: sudo apparmor_parser -r /etc/apparmor.d/mcprun\n"+
			"  abi <abi/4.0>, profile mcprun %q flags=(unconfined) { userns, }", self)
	case setting("kernel/unprivileged_userns_clone") == "0":
		fix = "sudo sysctl kernel.unprivileged_userns_clone=1"
	case setting("user/max_user_namespaces") == "0":
		fix = "sudo sysctl user.max_user_namespaces=10000"
	}
	return fmt.Errorf("this system does not allow the user namespaces that confine a native program (%w).\nTo mend that: %s", cause, fix)
}

func kernelIs(major, minor int) bool {
	var about unix.Utsname
	var have [2]int
	if unix.Uname(&about) == nil {
		_, _ = fmt.Sscanf(unix.ByteSliceToString(about.Release[:]), "%d.%d", &have[0], &have[1])
	}
	return have[0] > major || have[0] == major && have[1] >= minor
}

var auditArch = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
