package process

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// startGroup starts cmd in a job, which Windows ends when mcprun lets go of it.
func startGroup(cmd *exec.Cmd) (killAll func(), err error) {
	special := func(arg string) bool { return strings.ContainsAny(arg, "\"%^&|<>!\r\n") }
	if ext := strings.ToLower(filepath.Ext(cmd.Path)); (ext == ".cmd" || ext == ".bat") && slices.ContainsFunc(cmd.Args[1:], special) {
		return nil, errors.New("it is a batch file, and cmd.exe would act on a character in its arguments")
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	killAll = func() { _ = windows.CloseHandle(job) }
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		killAll()
		return nil, err
	}
	// This fails only for a program that has ended already.
	_ = cmd.Process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return killAll, nil
}
