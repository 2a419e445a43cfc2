package jail

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// While the root is built, the process stands in a scratch file system that has these.
const (
	hostDir  = "/host"
	newDir   = "/new"
	tempDir  = "/temp"
	gatedDir = "/gated"
	filesDir = "/files"
)

const plain = unix.MS_NOSUID | unix.MS_NODEV

// buildRoot replaces the process's root, and returns its /proc and its temporary file system.
func buildRoot(plan *Plan) (proc, temp int, err error) {
	mounts := plan.all()
	for i, m := range mounts {
		if m.Source != "" { // while links still lead where they did
			if mounts[i].Source, err = filepath.EvalSymlinks(m.Source); err != nil {
				return 0, 0, err
			}
		}
	}
	if err := enterScratch(plan.TempSize); err != nil {
		return 0, 0, blockedError{err}
	}
	if plan.gated() {
		if err := mountFUSE(); err != nil {
			return 0, 0, fmt.Errorf("mounting its folders with FUSE: %w", err)
		}
	}
	if err := addDevices(); err != nil {
		return 0, 0, err
	}
	for i, m := range mounts {
		if err := place(m, strconv.Itoa(i), plan.Files[m.Target]); err != nil {
			return 0, 0, fmt.Errorf("giving it %s: %w", m.Target, err)
		}
	}
	limitTasks(newDir + "/proc")
	// Root's user id alone, with no capability, is enough to write parts of /proc.
	if err := errors.Join(restrict(newDir+"/proc", unix.MOUNT_ATTR_RDONLY, 0), restrict(newDir, unix.MOUNT_ATTR_RDONLY, 0)); err != nil {
		return 0, 0, err
	}
	proc, errProc := unix.Open(newDir+"/proc", unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	temp, errTemp := unix.Open(tempDir, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	return proc, temp, inTurn(
		func() error { return errors.Join(errProc, errTemp, os.Chdir(newDir)) },
		func() error { return unix.PivotRoot(".", ".") },
		func() error { return unix.Unmount(".", unix.MNT_DETACH) },
		func() error { return os.Chdir("/") },
	)
}

func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func enterScratch(tempSize int64) error {
	const scratch = "/tmp" // any folder will do, and it is uncovered again below hostDir
	mountAt := func(dir, kind, options string) func() error {
		return func() error { return errors.Join(os.Mkdir(dir, 0o755), unix.Mount(kind, dir, kind, plain, options)) }
	}
	return inTurn(
		func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") },
		func() error { return unix.Mount("tmpfs", scratch, "tmpfs", plain, "mode=755") },
		func() error { return errors.Join(os.Mkdir(scratch+hostDir, 0o755), os.Mkdir(scratch+filesDir, 0o755)) },
		func() error { return unix.PivotRoot(scratch, scratch+hostDir) },
		func() error { return os.Chdir("/") },
		mountAt(newDir, "tmpfs", "mode=755"),
		mountAt(tempDir, "tmpfs", fmt.Sprintf("size=%d,nr_inodes=%d", tempSize, tempSize/4096)),
		mountAt(newDir+"/proc", "proc", "hidepid=invisible"),
	)
}

func mountFUSE() error {
	device, err := unix.Open(hostDir+"/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	options := fmt.Sprintf("fd=%d,rootmode=40000,user_id=%d,group_id=%d", device, os.Getuid(), os.Getgid())
	if err := errors.Join(os.Mkdir(gatedDir, 0o755), unix.Mount("mcprun", gatedDir, "fuse", plain, options)); err != nil {
		return err
	}
	return say(saysFUSE, device)
}

func addDevices() error {
	errs := []error{os.Mkdir(newDir+"/dev", 0o755)}
	for _, name := range []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"} {
		errs = append(errs, os.WriteFile(newDir+name, nil, 0o644), unix.Mount(hostDir+name, newDir+name, "", unix.MS_BIND, ""),
			restrict(newDir+name, unix.MOUNT_ATTR_RDONLY, 0)) // which still lets it be written, but not its mode
	}
	for name, target := range map[string]string{"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"} {
		errs = append(errs, os.Symlink("/proc/self/fd"+target, newDir+"/dev/"+name))
	}
	// Terminals of its own, for the programs that it drives. Most servers can do without, where the kernel has none.
	const terminals = newDir + "/dev/pts"
	if os.Mkdir(terminals, 0o755) == nil && unix.Mount("devpts", terminals, "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,max=32") == nil {
		errs = append(errs, os.Symlink("pts/ptmx", newDir+"/dev/ptmx"))
	}
	return errors.Join(errs...)
}

// place makes one mount. id is unique to it, and data is an inline file's.
func place(m Mount, id string, data []byte) (err error) {
	source, attributes := hostDir+m.Source, uint64(unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
	switch m.Kind {
	case ReadOnly:
		attributes |= unix.MOUNT_ATTR_RDONLY
	case Temporary:
		source = path.Join(tempDir, id)
		err = os.Mkdir(source, 0o777)
	case Gated:
		source = gatedDir + m.Target
	case inline:
		source, attributes = path.Join(filesDir, id), attributes|unix.MOUNT_ATTR_RDONLY
		err = os.WriteFile(source, data, 0o555)
	}
	target := newDir + m.Target
	if _, missing := os.Lstat(target); err == nil && missing != nil && m.File {
		err = errors.Join(os.MkdirAll(path.Dir(target), 0o755), os.WriteFile(target, nil, 0o644))
	} else if err == nil && missing != nil {
		err = os.MkdirAll(target, 0o755)
	}
	if err == nil {
		err = unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
	}
	if err != nil {
		return err
	}
	return restrict(target, attributes, unix.AT_RECURSIVE)
}

func restrict(target string, attributes uint64, flags uint) error {
	return unix.MountSetattr(unix.AT_FDCWD, target, flags, &unix.MountAttr{Attr_set: attributes})
}
