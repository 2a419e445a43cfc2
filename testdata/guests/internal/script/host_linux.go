package script

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// ownOperations are those of one kind of guest alone.
var ownOperations = map[string]func(a, b string) (string, error){
	"sh": func(a, _ string) (string, error) {
		output, err := exec.Command("sh", "-c", a).CombinedOutput()
		if err != nil {
			err = fmt.Errorf("%s: %s", err.Error(), output)
		}
		return string(output), err
	},
	// syscall takes a number and a first argument.
	"syscall": func(a, b string) (string, error) {
		result, _, errno := syscall.RawSyscall(uintptr(number(a)), uintptr(number(b)), 1, 0)
		if errno != 0 {
			return "", errno
		}
		return fmt.Sprint(result), nil
	},
	// tcp sends a line, and returns the one that comes back.
	"tcp": func(a, b string) (line string, err error) {
		conn, err := net.Dial("tcp", a)
		if err != nil {
			return "", err
		}
		defer conn.Close()
		_, _ = fmt.Fprintln(conn, b)
		_, err = fmt.Fscanln(conn, &line)
		return line, err
	},
	"print": func(a, _ string) (string, error) { _, err := fmt.Println(a); return "", err },
	"exit":  func(a, _ string) (string, error) { os.Exit(int(number(a))); return "", nil },
}

// request takes the gate's own answers for failures.
func request(method, url string, header map[string][]string) (status int, body []byte, err error) {
	req, err := http.NewRequest(method, url, nil)
	if err != nil {
		return 0, nil, err
	}
	req.Header = header
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, nil, err
	}
	defer resp.Body.Close()
	if body, err = io.ReadAll(resp.Body); strings.HasPrefix(string(body), "mcprun: ") {
		err = errors.New(string(body))
	}
	return resp.StatusCode, body, err
}

func setFlags(int32, int32) int32 { return int32(syscall.ENOSYS) }

// callHost does with ordinary calls what a Wasm guest has host functions for.
func callHost(op, a, b string) (string, error) {
	switch op {
	case "file_replace":
		return onFiles("write", a, b)
	case "file_move":
		return onFiles("rename", a, b)
	case "file_mode":
		info, err := os.Stat(a)
		if err != nil {
			return "", err
		}
		return strconv.FormatInt(int64(info.Mode().Perm()), 8), nil
	}
	return onFiles(strings.TrimPrefix(op, "file_"), a, b)
}
