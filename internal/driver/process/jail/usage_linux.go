package jail

import (
	"bytes"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// tick is the unit of CPU time in /proc, on every architecture that a jail runs on.
const tick = 10 * time.Millisecond

// Usage is what a jail holds at one moment, and the CPU time that it has had.
type Usage struct {
	Tasks int
	// Memory is that of its processes and its temporary folders, in bytes.
	Memory int64
	CPU    time.Duration
}

// Usage looks at the jail, from outside, where nothing in it can interfere. Pages that
// processes share count for each of them, unless that makes Memory pass limit.
func (j *Jail) Usage(limit int64) (use Usage) {
	control(j.temp, func(temp int) {
		var stat unix.Statfs_t
		if unix.Fstatfs(temp, &stat) == nil {
			use.Memory = int64(stat.Blocks-stat.Bfree) * int64(stat.Frsize) //nolint:unconvert // Its type differs by architecture.
		}
	})
	control(j.proc, func(proc int) {
		resident := map[string]int64{}
		for _, pid := range processes(proc) {
			// The name comes second, and may hold anything.
			stat := read(proc, pid+"/stat")
			fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
			if len(fields) < 18 || pid == "1" {
				continue
			}
			use.Tasks += int(number(fields[17]))
			use.CPU += time.Duration(number(fields[11])+number(fields[12])+number(fields[13])+number(fields[14])) * tick
			resident[pid] = kilobytes(read(proc, pid+"/status"), "RssAnon:", "RssShmem:", "VmSwap:")
			use.Memory += resident[pid]
		}
		for pid, whole := range resident {
			if use.Memory <= limit || use.Tasks > MaxTasks {
				break
			}
			if share := kilobytes(read(proc, pid+"/smaps_rollup"), "Pss_Anon:", "Pss_Shmem:", "SwapPss:"); share > 0 {
				use.Memory += share - whole
			}
		}
	})
	return use
}

func control(file *os.File, use func(fd int)) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) }) // it fails once the jail has ended
	}
}

func processes(proc int) (pids []string) {
	dir := open(proc, ".")
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	for _, name := range names {
		if name[0] >= '0' && name[0] <= '9' {
			pids = append(pids, name)
		}
	}
	return pids
}

// open returns nil, whose methods fail, for a process that has just ended.
func open(dir int, name string) *os.File {
	fd, _ := unix.Openat(dir, name, unix.O_CLOEXEC, 0)
	return os.NewFile(uintptr(fd), name)
}

func read(dir int, name string) []byte {
	file, data := open(dir, name), make([]byte, 4<<10)
	defer file.Close()
	n, _ := file.Read(data)
	return data[:n]
}

func number(field []byte) int64 {
	n, _ := strconv.ParseInt(string(field), 10, 64)
	return n
}

// kilobytes adds up lines such as "RssAnon:  120 kB", in bytes.
func kilobytes(text []byte, keys ...string) (sum int64) {
	for _, key := range keys {
		_, rest, _ := bytes.Cut(text, []byte("\n"+key))
		value, _, _ := bytes.Cut(rest, []byte("kB"))
		sum += number(bytes.TrimSpace(value)) << 10
	}
	return sum
}
