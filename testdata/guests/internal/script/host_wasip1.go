package script

import (
	"context"
	"errors"
	"strconv"

	"github.com/mcprun/mcprun/sdk-guest/go/hosthttp/lite"
)

// ownOperations are those of one kind of guest alone.
var ownOperations map[string]func(a, b string) (string, error)

func request(method, url string, header map[string][]string) (status int, body []byte, err error) {
	resp, err := lite.Do(context.Background(), lite.Request{Method: method, URL: url, Header: header})
	if err != nil {
		return 0, nil, err
	}
	return resp.Status, resp.Body, nil
}

//go:wasmimport mcprun:v1 file_replace
func fileReplace(name, data string) int32

//go:wasmimport mcprun:v1 file_move
func fileMove(from, to string) int32

//go:wasmimport mcprun:v1 file_mode
func fileMode(name string) int32

//go:wasmimport mcprun:v1 file_list
func fileList(name string) int32

//go:wasmimport mcprun:v1 file_read
func fileRead(name string, buf *byte, size int32) int32

//go:wasmimport mcprun:v1 reply
func reply(buf *byte, size int32) int32

//go:wasmimport wasi_snapshot_preview1 fd_fdstat_set_flags
func setFlags(fd, flags int32) int32

func callHost(op, a, b string) (string, error) {
	buf := make([]byte, 4096)
	var n int32
	switch op {
	case "file_replace":
		n = fileReplace(a, b)
	case "file_move":
		n = fileMove(a, b)
	case "file_mode":
		if n = fileMode(a); n >= 0 {
			return strconv.FormatInt(int64(n), 8), nil
		}
	case "file_read":
		if n = fileRead(a, &buf[0], int32(len(buf))); n >= 0 {
			return string(buf[:n]), nil
		}
	case "file_list":
		n = fileList(a)
	}
	if n == 0 {
		return "", nil
	}
	answer := string(buf[:reply(&buf[0], int32(len(buf)))])
	if n < 0 {
		return "", errors.New(answer)
	}
	return answer, nil
}
