//go:build windows

// Probe does what another Windows program might. "hold FILE" keeps a file open
// for reading until its input ends, and "short FILE" prints the file's short name.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"syscall"
)

func main() {
	switch name := os.Args[2]; os.Args[1] {
	case "hold":
		file, err := os.Open(name)
		if err != nil {
			log.Fatal(err)
		}
		defer file.Close()
		fmt.Println("held")
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "short":
		short := make([]uint16, syscall.MAX_PATH)
		if _, err := syscall.GetShortPathName(syscall.StringToUTF16Ptr(name), &short[0], syscall.MAX_PATH); err != nil {
			log.Fatal(err)
		}
		fmt.Print(filepath.Base(syscall.UTF16ToString(short)))
	}
}
