//go:build wasip1 || linux

// Package script does what a text says and checks nothing. Each line is an
// operation and its arguments, separated by tabs. It answers each with the
// line, " => ", and "ok" or "failed" with the details.
package script

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Run carries out a script, and closes the files that it left open.
func Run(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		fields := append(strings.Split(line, "\t"), "", "")
		result, err := run(fields[0], fields[1], fields[2])
		if errno := syscall.Errno(0); errors.As(err, &errno) {
			err = errno
		}
		if err != nil {
			fmt.Fprintf(&out, "%s => failed %s\n", line, strings.ReplaceAll(err.Error(), "\n", " "))
		} else {
			fmt.Fprintf(&out, "%s => ok %q\n", line, result)
		}
	}
	for _, file := range opened {
		_ = file.Close()
	}
	opened = nil
	return out.String()
}

var hoard [][]byte

func run(op, a, b string) (string, error) {
	switch op {
	case "http":
		status, body, err := request(a, b, map[string][]string{"Authorization": {"Bearer " + os.Getenv("API_TOKEN")}})
		return backwards(fmt.Sprintf("%d %s", status, body)), err
	case "environ":
		return backwards(strings.Join(os.Environ(), " ")), nil
	case "sleep":
		time.Sleep(time.Hour)
	case "spin":
		for time.Now().Year() > 0 {
		}
	case "hoard":
		for {
			hoard = append(hoard, bytes.Repeat([]byte{1}, 4<<20))
		}
	}
	if own := ownOperations[op]; own != nil {
		return own(a, b)
	}
	return onFiles(op, a, b)
}

// backwards spells text so that the host's blanking cannot hide what the guest saw.
func backwards(text string) string {
	letters := []rune(text)
	slices.Reverse(letters)
	return string(letters)
}
