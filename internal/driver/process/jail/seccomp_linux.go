package jail

import (
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// The namespaces are the wall. The filter takes away what would reach around it, and the
// parts of the kernel in which ways through it have most often been found.

// refused fail with EPERM.
var refused = []uint32{
	unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT, unix.SYS_UNSHARE, unix.SYS_SETNS,
	unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT, unix.SYS_FSOPEN, unix.SYS_FSCONFIG, unix.SYS_FSMOUNT, unix.SYS_FSPICK, unix.SYS_MOUNT_SETATTR,
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, // the user's keyrings have no namespace
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_FANOTIFY_INIT, unix.SYS_OPEN_BY_HANDLE_AT,
	unix.SYS_KEXEC_LOAD, unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE, unix.SYS_DELETE_MODULE,
	unix.SYS_REBOOT, unix.SYS_SWAPON, unix.SYS_SWAPOFF, unix.SYS_SYSLOG, unix.SYS_ACCT, unix.SYS_QUOTACTL,
}

// absent fail with ENOSYS, at which libraries use an older call. A filter cannot
// read clone3's flags, nor see what io_uring is asked to do. Shared memory of
// System V would belong to no process, and so escape the count.
var absent = []uint32{unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER, unix.SYS_SHMGET}

// Offsets in the kernel's seccomp_data. An argument's low half comes first on both architectures.
const (
	atNumber, atArch, atFirst, atSecond, atThird = 0, 4, 16, 24, 32
	// otherABI marks the calls of x32, which have other numbers.
	otherABI = 0x40000000

	newNamespace = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC |
		unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP
)

func filter() []bpf.Instruction {
	load := func(at uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: at, Size: 4} }
	fail := func(errno unix.Errno) bpf.Instruction {
		return bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	allow := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	when := func(test bpf.JumpTest, value uint32, then ...bpf.Instruction) []bpf.Instruction {
		return append([]bpf.Instruction{bpf.JumpIf{Cond: test, Val: value, SkipFalse: uint8(len(then))}}, then...)
	}
	program := append([]bpf.Instruction{load(atArch)}, when(bpf.JumpNotEqual, auditArch, fail(unix.ENOSYS))...)
	program = append(append(program, load(atNumber)), when(bpf.JumpBitsSet, otherABI, fail(unix.ENOSYS))...)
	for _, number := range refused {
		program = append(program, when(bpf.JumpEqual, number, fail(unix.EPERM))...)
	}
	for _, number := range absent {
		program = append(program, when(bpf.JumpEqual, number, fail(unix.ENOSYS))...)
	}
	clone := append(append([]bpf.Instruction{load(atFirst)}, when(bpf.JumpBitsSet, newNamespace, fail(unix.EPERM))...), allow)
	program = append(program, when(bpf.JumpEqual, unix.SYS_CLONE, clone...)...)

	// Choosing a terminal's line discipline would load drivers that are seldom used.
	ioctl := append(append([]bpf.Instruction{load(atSecond)}, when(bpf.JumpEqual, unix.TIOCSETD, fail(unix.EPERM))...), allow)
	program = append(program, when(bpf.JumpEqual, unix.SYS_IOCTL, ioctl...)...)

	// Some families, such as that of a virtual machine's sockets, have no namespace.
	socket := []bpf.Instruction{load(atFirst)}
	for _, family := range []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6} {
		socket = append(socket, when(bpf.JumpEqual, family, allow)...)
	}
	socket = append(socket, when(bpf.JumpNotEqual, unix.AF_NETLINK, fail(unix.EAFNOSUPPORT))...)
	socket = append(append(append(socket, load(atThird)), when(bpf.JumpEqual, unix.NETLINK_ROUTE, allow)...), fail(unix.EPROTONOSUPPORT))
	for _, number := range []uint32{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR} {
		program = append(program, when(bpf.JumpEqual, number, socket...)...)
	}
	return append(program, allow)
}

func filterSystemCalls() error {
	program, err := assemble(filter())
	if err != nil {
		return err
	}
	// On older kernels a filter would otherwise turn on a slow defence that is for the filtered process itself.
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(program)))
	if errno != 0 {
		return errno
	}
	return nil
}

func assemble(instructions []bpf.Instruction) (*unix.SockFprog, error) {
	raw, err := bpf.Assemble(instructions)
	if err != nil {
		return nil, err
	}
	filters := make([]unix.SockFilter, len(raw))
	for i, r := range raw {
		filters[i] = unix.SockFilter{Code: r.Op, Jt: r.Jt, Jf: r.Jf, K: r.K}
	}
	return &unix.SockFprog{Len: uint16(len(filters)), Filter: &filters[0]}, nil
}
