//go:build wasip1

// Command fileopsfn runs scripts as fileops does, as an Extism function.
package main

import (
	"github.com/mcprun/mcprun/testdata/guests/internal/extism"
	"github.com/mcprun/mcprun/testdata/guests/internal/script"
)

//go:wasmexport read
func read() int32 { return extism.Output(script.Run(extism.Input())) }

//go:wasmexport write
func write() int32 { return read() }

func main() {}
