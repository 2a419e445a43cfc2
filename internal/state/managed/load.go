package managed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/mcprun/mcprun/internal/state/pack"
)

// Variable names a further policy file.
const Variable = "MCPRUN_POLICY"

// maxSize is some ten thousand rules.
const maxSize = 1 << 20

// A Policy is the rules of each file, the system's first. The zero value allows everything.
type Policy []*Rules

var locate = sync.OnceValues(func() ([]string, error) {
	dir, err := systemDir()
	files := []string{filepath.Join(dir, "policy.toml")}
	if named := os.Getenv(Variable); named != "" && err == nil {
		named, err = filepath.Abs(named)
		files = append(files, named)
	}
	return files, err
})

// Files returns where a policy can be: the system's file, and then any that Variable names.
func Files() []string {
	files, _ := locate()
	return slices.Clone(files)
}

// A Stamp is comparable, and differs once a file has changed.
type Stamp [2]struct {
	time, size int64
	mode       fs.FileMode
	failed     bool
}

// ReadStamp takes one system call for each file.
func ReadStamp() (s Stamp) {
	files, _ := locate()
	for i, file := range files {
		if info, err := os.Stat(file); err == nil {
			s[i].time, s[i].size, s[i].mode = info.ModTime().UnixNano(), info.Size(), info.Mode()
		} else {
			s[i].failed = !errors.Is(err, fs.ErrNotExist)
		}
	}
	return s
}

// A BrokenError says why the policy cannot be read. Nothing may run while it cannot.
type BrokenError struct{ error }

func (e BrokenError) Error() string {
	return "the managed policy cannot be used, so nothing runs until whoever manages this machine mends it: " + e.error.Error()
}

var last struct {
	sync.Mutex
	read   bool
	stamp  Stamp
	policy Policy
}

// Current returns the policy as its files now have it.
func Current() (Policy, error) {
	stamp := ReadStamp()
	last.Lock()
	defer last.Unlock()
	if last.read && stamp == last.stamp {
		return last.policy, nil
	}
	files, err := locate()
	var policy Policy
	if err == nil {
		policy, err = load(files)
	}
	if last.read, last.stamp, last.policy = err == nil, stamp, policy; err != nil {
		return nil, BrokenError{err}
	}
	return policy, nil
}

// LastStamp is the stamp of what Current last read. It takes no system call.
func LastStamp() Stamp {
	last.Lock()
	defer last.Unlock()
	return last.stamp
}

// load reads the files. Only the first may be absent, and not by a link that leads nowhere.
func load(files []string) (p Policy, _ error) {
	for i, file := range files {
		if _, err := os.Lstat(file); i == 0 && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		data, err := pack.ReadFile(file, maxSize)
		if err != nil {
			return nil, err
		}
		rules, err := Parse(file, data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		p = append(p, rules)
	}
	return p, nil
}
